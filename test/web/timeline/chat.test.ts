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
  await api.call('createChannel', { name: 'side' });
  const secret = new URL(await visits.link('member', { channels: ['side'] })).hash.slice(1);
  const member = createClient({ url, token: (await api.call('signIn', { secret, device: 'test' })).token });
  const say = (text: string) => member.call('post', { channel: 'side', text });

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
  const side = page.getByRole('navigation', { name: 'Channels' }).getByRole('link', { name: /^side/ });
  await say('```ts\nconst marmalade = 1;\n```');
  await say('no news');
  await expectText(side, /2\s+unread/);
  await say(`@${handle} look`);
  await expectText(side, /1\s+mentioning you/);
  await eventually(() => page.title()).toMatch(/^\(1\) /);
  expect(await page.evaluate(() => window.notified)).toEqual([`member in #side: @${handle} look`]);

  await keyboard.type('half a thought');
  await keyboard.press('Control+k');
  await keyboard.type('marmal');
  await expectAccessible(page);
  await keyboard.press('Enter');
  await expectText(page.getByRole('list', { name: 'Hits' }), 'const marmalade');
  await expectAccessible(page);
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await expectText(page.locator('.row:focus .hljs-keyword'), 'const');
  await eventually(async () => (await api.call('me', {})).channels.map(({ unread }) => unread)).toEqual([
    0, 0,
  ]);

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
  await expectAccessible(page);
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
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expectText(once, 'opened by you');
  expect(await once.isDisabled()).toBe(true);
});
