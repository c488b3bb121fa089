/* oxlint-disable vitest/expect-expect -- `expectText` and `eventually` assert. */
import { expect, it } from 'vitest';
import { composerOf, expectText, press } from '../../support/browser.ts';
import { dialogOf, expectSound, openTab, panelOf, rowOf } from '../settings/support.ts';
import { goTo, useVisits } from '../visits.ts';

const visits = useVisits({ node: false });

const statusWith = async (token: string) =>
  (await fetch(`${visits.team.url}/api/me`, { headers: { authorization: `Bearer ${token}` } })).status;

it('trades a link for a sign-in, keeps the secret out of the address bar, and tells others how to sign in', async () => {
  const link = await visits.link();
  const page = await visits.browser.visit(link);
  await composerOf(page).waitFor();
  expect(page.url()).toBe(`${visits.team.url}/c/general`);
  expect(await page.context().cookies()).toEqual([]);

  await page.goto(link);
  await composerOf(page).waitFor();

  const stranger = await visits.browser.visit(link);
  await expectText(stranger.getByRole('main'), /has been used[^]*muster open/);
  expect(stranger.url()).not.toContain('#');

  await stranger.goto(`${visits.team.url}/c/general`);
  await expectText(stranger.getByRole('main'), 'muster open');
  await stranger.evaluate(() => localStorage.setItem('muster.token', 'from-an-earlier-hub'));
  await stranger.reload();
  await expectText(stranger.getByRole('main'), /no longer valid[^]*muster open/);
});

it("leaves a computer's link unused, and says where it belongs", async () => {
  const link = await visits.link('build', { machine: true });
  const page = await visits.open();
  await page.goto(link);
  await expectText(page.getByRole('alert'), 'muster join');
  await page.goto(visits.team.url);
  expect(
    await visits.team.scratch.installation('laptop').json('join', link, '--name', 'laptop'),
  ).toMatchObject({
    account: 'build',
  });
});

it('offers a way back from a channel that does not exist', async () => {
  const page = await visits.open();
  await goTo(page, '/c/missing');
  await page.getByRole('link', { name: 'Go to your channels' }).click();
  await expectText(page.getByRole('heading', { level: 1 }), /^general$/);
});

it("lists one's own devices, and lets the hub's owner sign one out and revoke an account", async () => {
  const [owner, tester] = [await visits.open(), await visits.open({ as: 'tester' })];
  await tester.getByRole('link', { name: 'Access' }).click();
  await expectText(rowOf(tester, 'Chrome on Linux'), 'This browser');
  expect(await tester.getByRole('main').innerText()).not.toMatch(/All accounts|Audit trail/);

  await goTo(owner, '/account');
  await press(owner, 'Make a token');
  await owner.keyboard.type('script');
  await owner.keyboard.press('Enter');
  const personal = await dialogOf(owner).locator('.verbatim').innerText();
  await press(owner, 'Done');
  await expectText(rowOf(owner, 'script'), 'Token: read');
  expect(await statusWith(personal.trim())).toBe(200);
  await openTab(owner, 'All accounts');
  await rowOf(owner, 'tester')
    .getByRole('button', { name: /^Sign out/ })
    .click();
  await press(owner, 'Sign it out');
  await expectText(tester.getByRole('main'), 'no longer valid');
  await expectSound(tester);
  await expectSound(owner);

  await press(owner, 'New link for tester');
  await tester.goto(await dialogOf(owner).getByText('/join#').innerText());
  await press(owner, 'Done');
  await composerOf(tester).waitFor();
  const token = await tester.evaluate(() => localStorage.getItem('muster.token'));
  await tester.keyboard.press('Control+/');
  await press(tester, 'Sign out…');
  await press(tester, 'Sign out now');
  await expectText(tester.getByRole('main'), 'Sign in to Muster');
  expect(await statusWith(token)).toBe(401);

  await press(owner, 'Revoke build/laptop');
  await press(dialogOf(owner), 'Revoke');
  await rowOf(owner, 'laptop').waitFor({ state: 'detached' });
  await press(owner, 'Revoke tester');
  await press(dialogOf(owner), 'Revoke');
  await expectText(rowOf(owner, 'tester'), 'Revoked');
  await openTab(owner, 'Audit trail');
  await expectText(panelOf(owner, 'Audit trail'), /revoke account[^]*revoke agent[^]*revoke device/);
});
