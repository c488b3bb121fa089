// Makes the pictures in docs/images from a run of `muster demo`.

import path from 'node:path';
import { createInterface } from 'node:readline';
import { execaNode } from 'execa';
import { launchChromium } from './chromium.js';
import { build } from './set-up.js';
import { dist, root } from './sources.js';

/** @param {import('node:stream').Readable} output */
async function linkIn(output) {
  for await (const line of createInterface({ input: output })) {
    const link = /Muster is ready: (\S+)/.exec(line)?.[1];
    if (link) return link;
  }
  throw new Error('The demo ended before it was ready.');
}

/** @param {import('playwright-core').Page} page */
async function photograph(page) {
  const shoot = async (/** @type {string} */ name) => {
    await page.mouse.move(0, 0);
    await page.evaluate('document.fonts.ready');
    await page.screenshot({ path: path.join(root, 'docs/images', `${name}.png`), animations: 'disabled' });
  };
  const card = page.getByRole('region', { name: /^Task:/ });
  await page
    .getByRole('region', { name: /^Deploy:/ })
    .getByText('Done', { exact: true })
    .waitFor();
  await card.locator('header').getByText('Done', { exact: true }).waitFor();
  await page.getByRole('textbox').fill('@anyone [sample] round the total to whole cents');
  await page.getByText('can take it').first().waitFor();
  await page
    .getByText('@app', { exact: true })
    .last()
    .evaluate((mention) => mention.closest('article')?.scrollIntoView());
  await shoot('channel');

  await card.getByRole('link', { name: 'State chart' }).click();
  await page.locator('.state[aria-label="ended.done"][aria-current="true"]').waitFor();
  await shoot('inspector');
}

build();
const browser = await launchChromium();
const demo = execaNode(path.join(dist, 'muster.js'), ['demo', '--no-open'], {
  stderr: 'inherit',
  reject: false,
});
try {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 860 },
    deviceScaleFactor: 1.5,
    locale: 'en-GB',
    reducedMotion: 'reduce',
    permissions: ['notifications'],
  });
  context.setDefaultTimeout(5 * 60_000);
  const page = await context.newPage();
  await page.goto(await linkIn(demo.stdout));
  await photograph(page);
} finally {
  demo.kill('SIGINT');
  await Promise.all([demo, browser.close()]);
}
