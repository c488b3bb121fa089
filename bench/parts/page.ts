import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from 'playwright-core';
import { launchChromium } from '../../scripts/chromium.js';
import { builtFile } from '../../src/system/installation.ts';
import type { Scratch } from '../../test/support/processes.ts';
import { type Figure, median, type Part, percentile, sample } from '../figures.ts';
import { fillLog, storedText } from '../fill.ts';
import { type Muster, startMuster } from '../muster.ts';

const channel = 'general';
const MESSAGES = { small: 100, large: 100_000 };
const MILESTONE_ENGINE = builtFile('../bench/milestone-engine.js');

/**
 * Runs in the page before its own script. For each text that matches and appears, it notes when the frame that
 * shows it has been drawn.
 */
const noteSightings = (pattern: RegExp) => `
  window.sightings = new Map();
  const seen = new Set();
  new MutationObserver((changes) => {
    const added = changes.flatMap(({ addedNodes }) => [...addedNodes]).filter((node) => node.isConnected);
    for (const text of added.flatMap((node) => node.textContent.match(${String(pattern)}) ?? [])) {
      if (seen.has(text)) continue;
      seen.add(text);
      requestAnimationFrame(() => setTimeout(() => sightings.set(text, { afterOpening: performance.now(), at: Date.now() })));
    }
  }).observe(document, { childList: true, subtree: true });`;

async function visit(browser: Browser, { api }: Muster, pattern: RegExp): Promise<Page> {
  const { handle } = (await api.call('me', {})).account;
  const { link } = await api.call('invite', { handle, channels: [channel] });
  // Without a graphics card, one spinner keeps a core busy.
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce' });
  await page.addInitScript(noteSightings(pattern));
  await page.goto(String(link));
  await page.getByRole('log').waitFor({ state: 'attached' });
  return page;
}

/** Asks from outside, since the page's content policy forbids the `eval` of `waitForFunction`. */
async function sightings(page: Page, count: number) {
  for (const end = Date.now() + 120_000; Date.now() < end; await sleep(250)) {
    const all = await page.evaluate<[string, { afterOpening: number; at: number }][]>('[...sightings]');
    if (all.length >= count) return all;
  }
  throw new Error(`The page did not show all ${count} texts.`);
}

async function filled(scratch: Scratch, browser: Browser, count: number) {
  const muster = await startMuster(scratch, `messages-${count}`);
  const { handle } = (await muster.api.call('me', {})).account;
  await muster.stop();
  await fillLog(muster.home, handle, count);
  await muster.start();
  // Indexing would compete with what is measured.
  while (!(await muster.api.call('search', { query: 'green' })).complete) await sleep(500);
  const page = await visit(browser, muster, new RegExp(storedText(count), 'g'));
  async function open(): Promise<number> {
    await page.reload();
    return Number((await sightings(page, 1))[0]?.[1].afterOpening);
  }
  return { muster, page, open };
}

/** The bytes that came over the wire. It must be the page's first visit. */
const scriptBytes = (page: Page) =>
  page.evaluate<number>(`performance.getEntriesByType('resource')
    .filter(({ name }) => name.endsWith('.js'))
    .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0)`);

async function milestoneDelays(browser: Browser, muster: Muster, samples: number): Promise<number[]> {
  await muster.owner.json('node', 'engine', 'add', 'milestones', '--', process.execPath, MILESTONE_ENGINE);
  const page = await visit(browser, muster, /Sent at \d+\./g);
  const warming = Math.ceil(samples / 5);
  const { refused } = await muster.api.call('post', {
    channel,
    text: `@agent [@milestones] ${warming + samples} milestones`,
  });
  if (refused !== null) throw new Error(refused);
  const all = await sightings(page, warming + samples);
  return all.slice(warming).map(([text, { at }]) => at - Number(/\d+/.exec(text)));
}

/** The app in Chromium: opening a short and a long channel, a milestone's way to the screen, and the script's size. */
export const page: Part = async (scratch, { samples }) => {
  const browser = await launchChromium();
  try {
    const small = await filled(scratch, browser, MESSAGES.small);
    const script = await scriptBytes(small.page);
    const large = await filled(scratch, browser, MESSAGES.large);
    // They take turns, so that other load falls on both alike.
    const times = await sample(Math.ceil(samples / 5), async () => ({
      small: await small.open(),
      large: await large.open(),
    }));
    await Promise.all([small.page.close(), large.page.close(), small.muster.stop()]);
    const delays = await milestoneDelays(browser, large.muster, samples);
    return [
      {
        name: 'opening a channel of 100,000 messages',
        value: median(times.map((each) => each.large)),
        unit: 'ms',
        against: { name: 'one of 100', value: median(times.map((each) => each.small)) },
      },
      ...[50, 95].map((rank): Figure => ({
        name: `a milestone, from the engine to the screen, p${rank}`,
        value: percentile(delays, rank),
        unit: 'ms',
      })),
      { name: 'compressed script of the first page', value: script / 1000, unit: 'KB' },
    ];
  } finally {
    await browser.close();
  }
};
