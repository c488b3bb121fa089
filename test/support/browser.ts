import axe from 'axe-core';
import { type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { expect } from 'vitest';
import { chromiumPath } from './programs.ts';

const PATIENCE = 45_000;

/** Chromium logs each request that the hub refused or never answered. The page handles those. */
const FAILED_CALL = /^Failed to load resource/;

export type Browser = Awaited<ReturnType<typeof startBrowser>>;

/** The system's Chromium, with a profile of its own. Call `close` at the end. */
export async function startBrowser() {
  const browser = await chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu'] });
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
      await page.goto(url);
      return page;
    },

    /** Whether the hub has answered this page's request for its feed. */
    follows: (page: Page): boolean => following.has(page),

    /** Closes every page, and gives their uncaught errors, console errors and breaches of the content policy. */
    async leave(): Promise<string[]> {
      await Promise.all(browser.contexts().map((context) => context.close()));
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

export const composerOf = (page: Page): Locator => page.getByRole('textbox');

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

/** What axe-core finds serious or critical on the page as it is now. */
export async function seriousFindings(page: Page): Promise<string[]> {
  // The page's content policy forbids a script tag, but does not bind the browser's own tools.
  if (!(await page.evaluate(`'axe' in window`))) await page.evaluate(axe.source);
  const violations = await page.evaluate<axe.Result[]>(
    `axe.run({ resultTypes: ['violations'], preload: false }).then(({ violations }) => violations)`,
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

/** Fails on a serious finding in either theme, and leaves the page light. */
export async function expectAccessible(page: Page): Promise<void> {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await seriousFindings(page), `${page.url()}, ${colorScheme}`).toEqual([]);
  }
}
