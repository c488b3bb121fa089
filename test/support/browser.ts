import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type axe from 'axe-core';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect } from 'vitest';
import { launchChromium } from '../../scripts/chromium.js';
import { chromiumPath } from './programs.ts';

const PATIENCE = 45_000;
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** Chromium logs each request that the hub refused or never answered. The page handles those. */
const FAILED_CALL = /^Failed to load resource/;

export type Browser = Awaited<ReturnType<typeof startBrowser>>;

/** The system's Chromium, with a profile of its own. Call `close` at the end. */
export async function startBrowser() {
  const browser = await launchChromium(chromiumPath);
  const complaints: string[] = [];
  const following = new WeakSet<Page>();

  return {
    /** Opens `url` as a new visitor, with nothing stored. */
    async visit(url: string, options: BrowserContextOptions = {}): Promise<Page> {
      // Without a graphics card, one spinner keeps a core busy.
      const context = await browser.newContext({
        viewport: { width: 1280, height: 800 },
        reducedMotion: 'reduce',
        ...options,
      });
      context.setDefaultTimeout(PATIENCE);
      context.on('weberror', (thrown) => complaints.push(String(thrown.error())));
      context.on('console', (entry) => {
        const failedCall = FAILED_CALL.test(entry.text()) && entry.location().url.includes('/api/');
        if (entry.type() === 'error' && !failedCall) complaints.push(entry.text());
      });
      const page = await context.newPage();
      page.on('response', (response) => response.url().includes('/api/events') && following.add(page));
      page.on('request', (request) => request.isNavigationRequest() && following.delete(page));
      await page.goto(url);
      return page;
    },

    /** Whether the hub has answered this page's request for its feed. */
    follows: (page: Page): boolean => following.has(page),

    /** Closes every page but `kept`, and gives their uncaught errors, console errors and breaches of the content policy. */
    async leave(kept?: Page): Promise<string[]> {
      await Promise.all(
        browser.contexts().map(async (context) => context === kept?.context() || context.close()),
      );
      return complaints.splice(0);
    },

    close: () => browser.close(),
  };
}

export const eventually = <Value>(read: () => Promise<Value>) =>
  expect.poll(read, { timeout: PATIENCE, interval: 150 });

/** Waits until the element's text holds `expected`. */
export const expectText = (element: Locator, expected: string | RegExp) =>
  eventually(() => element.innerText()).toMatch(expected);

export const composerOf = (page: Page): Locator => page.locator('#composer');

export const cardOf = (page: Page, title: string): Locator =>
  page.getByRole('region', { name: `Task: ${title}` }).last();

export const rowsOf = (page: Page, text: string | RegExp): Locator =>
  page.getByRole('article').filter({ hasText: text });

export const press = (within: Page | Locator, name: string): Promise<void> =>
  within.getByRole('button', { name, exact: true }).click();

/** Sends a message from the composer, and waits until the hub has it. */
export async function send(page: Page, text: string): Promise<void> {
  await composerOf(page).fill(text);
  await composerOf(page).press('Enter');
  await eventually(() => composerOf(page).inputValue()).toBe('');
}

/** What axe-core finds serious or critical on the page as it is now, by all its rules or by `runOnly`. */
export async function seriousFindings(page: Page, runOnly?: string[]): Promise<string[]> {
  // The page's content policy forbids a script tag, but does not bind the browser's own tools.
  if (!(await page.evaluate(`'axe' in window`))) await page.evaluate(AXE);
  const options = JSON.stringify({ resultTypes: ['violations'], preload: false, runOnly });
  const violations = await page.evaluate<axe.Result[]>(
    `axe.run(${options}).then(({ violations }) => violations)`,
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

/** Fails on a serious finding in any of these themes. Only colours differ between them. */
export async function expectAccessible(page: Page, themes: ('light' | 'dark')[] = ['dark', 'light']) {
  for (const colorScheme of themes) {
    await page.emulateMedia({ colorScheme });
    const rules = colorScheme === themes.at(-1) ? undefined : ['color-contrast', 'link-in-text-block'];
    expect(await seriousFindings(page, rules), `${page.url()}, ${colorScheme}`).toEqual([]);
  }
}
