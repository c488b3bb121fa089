/* oxlint-disable vitest/expect-expect -- `expectText` and `eventually` assert. */
import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { createClient } from '../../../src/client/client.ts';
import {
  composerOf,
  eventually,
  expectAccessible,
  expectText,
  press,
  rowsOf,
  send,
} from '../../support/browser.ts';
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

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const SCRIPT = '<script>document.title = "ran"</script>';

/** Gives files to the page as the system's clipboard, or a drag from the desktop, would. */
const hand = (page: Page, how: 'paste' | 'drop', files: { name: string; type: string; base64: string }[]) =>
  composerOf(page).evaluate(
    (field, given) => {
      const data = new DataTransfer();
      for (const { name, type, base64 } of given.files)
        data.items.add(
          new File([Uint8Array.from(atob(base64), (each) => each.charCodeAt(0))], name, { type }),
        );
      const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      field.dispatchEvent(
        given.how === 'paste' ? new ClipboardEvent('paste', options) : new DragEvent('drop', options),
      );
    },
    { how, files },
  );

it('counts what is unread, notifies of a mention, and is searched, answered and edited from the keyboard', async () => {
  const { api, handle, url } = visits.team;
  await api.call('createChannel', { name: 'general-2' });
  const secret = new URL(await visits.link('member', { channels: ['general-2'] })).hash.slice(1);
  const member = createClient({ url, token: (await api.call('signIn', { secret, device: 'test' })).token });
  const say = (text: string) => member.call('post', { channel: 'general-2', text });

  const page = await visits.open({ permissions: ['notifications'] });
  const { keyboard } = page;
  // The desktop is out of a test's sight.
  await page.evaluate(() => {
    window.notified = [];
    window.Notification = class extends EventTarget {
      static permission = 'granted';
      constructor(title, { body }) {
        super();
        window.notified.push(`${title}: ${body}`);
      }
    };
  });
  const side = page.getByRole('navigation', { name: 'Channels' }).getByRole('link', { name: /^general-2/ });
  await say('```ts\nconst marmalade = 1;\n```');
  await say('no news');
  await expectText(side, /2\s+unread/);
  await say(`@${handle} look`);
  await expectText(side, /1\s+mentioning you/);
  await eventually(() => page.title()).toMatch(/^\(1\) /);
  expect(await page.evaluate(() => window.notified)).toEqual([`member in #general-2: @${handle} look`]);

  await keyboard.type('half a thought');
  await keyboard.press('Control+k');
  await keyboard.type('marmal');
  await expectAccessible(page, ['dark']);
  await keyboard.press('Enter');
  await expectText(page.getByRole('list', { name: 'Hits' }), 'const marmalade');
  await expectAccessible(page, ['dark']);
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await expectText(page.locator('.row:focus .hljs-keyword'), 'const');
  await eventually(() => page.title()).toBe('#general-2 · Muster');

  await keyboard.press('ArrowDown');
  await keyboard.press('r');
  await send(page, 'good');
  await expectText(rowsOf(page, 'good'), /member no news[^]*good/);
  await keyboard.press('ArrowUp');
  await keyboard.press('e');
  await keyboard.type(' to hear');
  await keyboard.press('Enter');
  await expectText(rowsOf(page, 'good'), /good to hear\s+Edited/);

  await keyboard.press('Alt+ArrowUp');
  await eventually(() => composerOf(page).inputValue()).toBe('half a thought');
  await keyboard.press('Control+/');
  await expectAccessible(page, ['dark']);
  await press(page, 'Dark');
  await page.reload();
  await composerOf(page).waitFor();
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(12, 13, 16)');
});

it('takes files by paste and drop, keeps their markup as text, and shows a view-once file once', async () => {
  const page = await visits.open({ bypassCSP: true });
  const name = '<img src=x>.html';
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg">${SCRIPT}</svg>`;
  await hand(page, 'paste', [{ name: 'pixel.png', type: 'image/png', base64: PIXEL }]);
  await hand(page, 'drop', [
    { name, type: 'text/html', base64: btoa(SCRIPT) },
    { name: 'drawing.svg', type: 'image/svg+xml', base64: btoa(drawing) },
    { name: 'secret.txt', type: 'text/plain', base64: btoa('the code is 1234') },
  ]);
  await press(page, 'View once: secret.txt');
  await eventually(() =>
    page.evaluate(async () => (await (await caches.open('muster.drafts')).keys()).length),
  ).toBe(4);
  await page.reload();
  await press(page, 'Send');

  const files = page.getByRole('list', { name: 'Attachments' });
  await eventually(() => files.locator('img').evaluate((image) => image.naturalWidth)).toBe(1);
  const dialog = page.getByRole('dialog');
  for (const [file, text] of [
    [name, SCRIPT],
    ['drawing.svg', drawing],
  ]) {
    await files.getByText(file).click();
    await expectText(dialog, text);
    const download = page.waitForEvent('download');
    await dialog.getByRole('button', { name: 'Download' }).click();
    expect(readFileSync(await (await download).path(), 'utf8')).toBe(text);
    await press(dialog, 'Close');
  }
  expect(await page.locator('body script, img[src=x]').count()).toBe(0);
  expect(await page.title()).not.toBe('ran');

  const once = files.getByRole('button', { name: 'secret.txt' });
  await once.click();
  await expectText(dialog, /the code is 1234[^]*cannot open it again/);
  await expectAccessible(page, ['dark']);
  await page.keyboard.press('Escape');
  await expectText(once, 'opened by you');
  expect(await once.isDisabled()).toBe(true);
});
