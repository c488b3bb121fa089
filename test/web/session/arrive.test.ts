/* oxlint-disable vitest/expect-expect -- `expectText` and `eventually` assert. */
import { expect, it } from 'vitest';
import { composerOf, expectText } from '../../support/browser.ts';
import { useVisits } from '../visits.ts';

const visits = useVisits({ node: false });

it('trades a link for a sign-in, and keeps the secret out of the address bar', async () => {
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
});

it('says how to sign in to a visitor with no sign-in, or with one that the hub does not know', async () => {
  const page = await visits.browser.visit(`${visits.team.url}/c/general`);
  await expectText(page.getByRole('main'), 'muster open');
  await page.evaluate(() => localStorage.setItem('muster.token', 'from-an-earlier-hub'));
  await page.reload();
  await expectText(page.getByRole('main'), /no longer valid[^]*muster open/);
});

it("leaves a computer's link unused, and says where it belongs", async () => {
  const link = await visits.link('build', { machine: true });
  const page = await visits.open({ as: 'member' });
  await page.goto(link);
  await expectText(page.getByRole('alert'), 'muster join');
  expect(await visits.team.scratch.installation('laptop').json('join', link)).toMatchObject({
    account: 'build',
  });
});

it('offers a way back from a channel that does not exist', async () => {
  const page = await visits.open();
  await page.goto(`${visits.team.url}/c/missing`);
  await page.getByRole('link', { name: 'Go to your channels' }).click();
  await expectText(page.getByRole('heading', { level: 1 }), /^general$/);
});
