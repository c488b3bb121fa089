import { expect, it } from 'vitest';
import { cardOf, eventually, expectText, press, startBrowser } from '../../support/browser.ts';
import { createScratch } from '../../support/processes.ts';
import { lights, momentOf } from './support.ts';

it(
  'shows a lease expire and go to a new holder, when a click cuts an agent off',
  { timeout: 300_000 },
  async ({ onTestFinished }) => {
    const scratch = createScratch();
    onTestFinished(scratch.close);
    const demo = scratch.installation('visitor', { TMPDIR: scratch.dir }).start('demo', '--no-open');
    const browser = await startBrowser();
    onTestFinished(browser.close);
    const page = await browser.visit((await demo.says(/Muster is ready: (\S+)\n/))[1]);
    // The demo outlasts its own story, which has a test of its own.
    await press(cardOf(page, 'fix the failing test'), 'Stop');
    await demo.says(/was not deployed/);
    await press(page, 'Start a slow task and watch');
    await lights(page, 'held.alone.working');
    const [, first] = /\w+\/(\w+) · epoch 1/.exec(await momentOf(page).innerText());

    // The page notes each state that it lights, so a slow test misses none.
    await page.evaluate(() => {
      window.lit = [];
      new MutationObserver(() => {
        const state = document.querySelector('.state:not(.compound)[aria-current="true"]').ariaLabel;
        if (window.lit.at(-1)?.state !== state) window.lit.push({ state, at: performance.now() });
      }).observe(document.querySelector('.chart'), { subtree: true, attributeFilter: ['aria-current'] });
    });
    await page.getByRole('button', { name: `Cut off ${first}` }).click();
    await expectText(momentOf(page), new RegExp(`working\\s+\\w+/(?!${first})\\w+ · epoch 2`));

    const lit = await page.evaluate(() => window.lit);
    expect(lit.map(({ state }) => state)).toEqual([
      'seeking.lost',
      'held.alone.planning',
      'held.alone.working',
    ]);
    expect(lit[1].at - lit[0].at).toBeGreaterThan(300);

    await page.getByRole('link', { name: '#general' }).click();
    const entry = page.getByRole('region', { name: 'Agents' }).getByRole('button', { name: first });
    await expectText(entry, 'Offline');
    await page.getByRole('button', { name: `Reconnect ${first}` }).click();
    await eventually(() => entry.innerText()).toMatch(/Online|Working/);
    expect(await browser.leave()).toEqual([]);
    expect(await demo.end('SIGINT')).toBe(0);
  },
);
