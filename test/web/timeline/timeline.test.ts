/* oxlint-disable vitest/expect-expect -- `expectText` and `eventually` assert. */
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { composerOf, eventually, expectText, press, rowsOf, send } from '../../support/browser.ts';
import { useVisits } from '../visits.ts';

const visits = useVisits({ node: false });

const post = (channel: string, text: string) => visits.team.api.call('post', { channel, text });
const texts = (page: Page) => page.getByRole('log').locator('.markdown').allInnerTexts();
const timelineOf = (page: Page) => page.getByRole('region', { name: 'Timeline' });
const distanceToBottom = (page: Page) =>
  timelineOf(page).evaluate((box) => Math.round(box.scrollHeight - box.clientHeight - box.scrollTop));

async function openNew(channel: string, earlier: string[] = [], device = {}) {
  await visits.team.api.call('createChannel', { name: channel });
  for (const text of earlier) await post(channel, text);
  return visits.open({ channel, ...device });
}

it('stays at the bottom until the reader scrolls up, and pages back without moving the text', async () => {
  const lines = Array.from({ length: 110 }, (_, index) => `line ${index}`);
  const page = await openNew('long', lines);
  await post('long', 'new\nand\ntall');
  await eventually(() => texts(page)).toHaveLength(51);
  await eventually(() => distanceToBottom(page)).toBe(0);

  const oldest = page.getByText('line 60', { exact: true });
  const topOfOldest = async () => (await oldest.boundingBox()).y;
  const before = await oldest.evaluate((line) => {
    line.closest('section').scrollTop = 0;
    return line.getBoundingClientRect().y;
  });
  await eventually(() => texts(page)).toHaveLength(101);
  await post('long', 'newer');
  await rowsOf(page, 'newer').waitFor();
  expect(await topOfOldest()).toBeCloseTo(before, -1);

  await timelineOf(page).evaluate((box) => box.scrollTo(0, 0));
  await eventually(() => texts(page)).toEqual([...lines, 'new\nand\ntall', 'newer']);
  await press(page, 'Jump to latest');
  await eventually(() => distanceToBottom(page)).toBe(0);
});

it('misses and doubles nothing when the hub is killed, and keeps the draft that it could not send', async () => {
  const { team } = visits;
  const page = await openNew('outage', ['before']);
  await send(page, 'live');
  await rowsOf(page, 'live').waitFor();

  await team.hub.end('SIGKILL');
  await expectText(page.getByRole('main'), 'Reconnecting');
  await composerOf(page).fill('typed in the dark');
  await composerOf(page).press('Enter');
  await expectText(page.getByRole('alert'), 'does not answer');

  // The page may return only after there is something to miss.
  await page.route('**/api/events*', (route) => route.abort());
  await team.restart();
  await post('outage', 'while away');
  await page.unrouteAll();
  await page.getByText('Reconnecting').waitFor({ state: 'detached' });
  await composerOf(page).press('Enter');
  await eventually(() => texts(page)).toEqual(['before', 'live', 'while away', 'typed in the dark']);
});

it('posts once when the answer to a send is lost, also across a reload', async () => {
  const page = await openNew('resend');
  await page.route('**/messages', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await composerOf(page).fill('only once');
  await composerOf(page).press('Enter');
  await page.getByRole('alert').waitFor();

  await page.reload();
  expect(await composerOf(page).inputValue()).toBe('only once');
  await send(page, 'only once');
  await send(page, 'twice on purpose');
  await send(page, 'twice on purpose');
  await eventually(() => texts(page)).toEqual(['only once', 'twice on purpose', 'twice on purpose']);
});

it('sends on Enter, but not with Shift or while an input method composes', async () => {
  const page = await openNew('keys');
  await page.keyboard.type('one');
  await page.keyboard.press('Shift+Enter');
  const input = await page.context().newCDPSession(page);
  await input.send('Input.imeSetComposition', { text: 'に', selectionStart: 1, selectionEnd: 1 });
  await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 });
  await input.send('Input.insertText', { text: '二' });
  await page.keyboard.press('Enter');
  await eventually(() => texts(page)).toEqual(['one\n二']);
});

it('gives up its connection while the tab is hidden, and catches up after', async () => {
  const page = await openNew('tabs');
  await send(page, 'seen');
  await rowsOf(page, 'seen').waitFor();
  // Headless Chromium never hides a tab by itself.
  const setHidden = (value: boolean) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);

  await setHidden(true);
  // One tab of a browser stays connected, for the notifications. Another now takes that duty.
  const hungUp = page.waitForEvent('requestfailed', (request) => request.url().includes('/api/events'));
  const other = await page.context().newPage();
  await other.goto(page.url());
  await hungUp;
  await post('tabs', 'meanwhile');
  await other.close();
  await setHidden(false);
  await eventually(() => texts(page)).toEqual(['seen', 'meanwhile']);
});

it("fits a phone's width, with the sidebar behind a button", async () => {
  const wide = ['x'.repeat(400), `\`\`\`\n${'y'.repeat(400)}\n\`\`\``];
  const page = await openNew('phone', wide, { viewport: { width: 360, height: 700 }, hasTouch: true });
  await eventually(() => texts(page)).toHaveLength(2);
  expect(await timelineOf(page).evaluate((box) => box.scrollWidth)).toBeLessThanOrEqual(360);

  expect(await page.getByRole('navigation', { name: 'Channels' }).isVisible()).toBe(false);
  await press(page, 'Menu');
  await page.getByRole('link', { name: 'general' }).tap();
  await expectText(page.getByRole('heading', { level: 1 }), 'general');
  expect(await page.getByRole('navigation', { name: 'Channels' }).isVisible()).toBe(false);
});
