/* oxlint-disable vitest/expect-expect -- `expectText` and `eventually` assert. */
import { expect, it } from 'vitest';
import {
  cardOf,
  composerOf,
  eventually,
  expectAccessible,
  expectText,
  press,
} from '../../support/browser.ts';
import { INSTALLED } from '../../support/processes.ts';
import { git } from '../../support/repository.ts';
import { submit } from '../settings/support.ts';
import { useVisits } from '../visits.ts';

const visits = useVisits({ command: INSTALLED });

it('takes a newcomer with no engine from the printed link to a commit', async () => {
  const { team, browser } = visits;
  const page = await browser.visit(team.link);
  const guide = page.getByRole('region', { name: 'Getting started' });
  await expectText(guide, 'Install Claude Code');
  await expectText(guide, 'no usable engine');

  await expectAccessible(page, ['light']);

  await press(page, 'Try the scripted agent');
  await eventually(() => composerOf(page).inputValue()).toMatch(/^@\S+ \[/);
  await expectText(page.locator('#forecast'), /^\s*Starts a task for @\S+ in /);
  await page.keyboard.press('Enter');

  const card = cardOf(page, '');
  await card.getByText(/^\s*(Planning|Working)$/).waitFor();
  await expectText(card, 'Done');
  await expectText(card, 'Scripted, no model');
  expect(await card.getByLabel('Milestones').getByRole('listitem').count()).toBeGreaterThan(0);
  expect(await card.getByLabel('Live activity').count()).toBe(0);

  const { branch } = (await team.api.call('tasks', {})).tasks[0];
  await expectText(card, `${branch.name} ${git(branch.location, 'rev-parse', branch.name).slice(0, 7)}`);
  const toggle = card.getByRole('button', { name: / diff$/ });
  const place = (await toggle.boundingBox()).y;
  await toggle.click();
  await expectText(card.getByRole('region', { name: 'Diff' }), /^\+/m);
  await page.getByRole('button', { name: 'Jump to latest' }).waitFor();
  expect((await toggle.boundingBox()).y).toBe(place);
  await expectText(page.getByRole('main'), 'For real work, install an engine');
});

it('leads an admin through a new channel: its switch, a computer and a project', async () => {
  const { team } = visits;
  const page = await visits.open({ permissions: ['clipboard-read', 'clipboard-write'] });
  await press(page, 'Create a channel');
  await page.keyboard.type('Fresh');
  await page.keyboard.press('Enter');
  await page.waitForURL('**/c/fresh');
  const member = await visits.open({ channel: 'fresh', as: 'member' });
  const guide = page.getByRole('region', { name: 'Getting started' });

  await expectText(member.getByRole('main'), 'An admin can switch them on');
  await press(page, 'Switch on');
  await member.getByText('switched off').waitFor({ state: 'detached' });

  await press(guide, 'Invite a computer');
  await page.getByLabel('Machine account').waitFor();
  await page.keyboard.press('Escape');
  await team.owner.json('node', 'serve', 'fresh');
  const [{ name }] = (await team.api.call('channel', { channel: 'general' })).roster;
  await expectText(member.getByRole('region', { name: 'Offers to serve' }), 'Waiting for an admin');
  await press(page, `Add ${name}`);
  await expectText(member.getByRole('region', { name: 'Agents' }), /@agent\s+Online/);
  await member.close();

  await press(guide, 'Copy muster project add fresh core --here');
  await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toBe(
    'muster project add fresh core --here',
  );
  await press(guide, 'Add a project');
  await submit(page, { Tag: 'core', Folders: '~/nowhere' }, 'Add');
  await guide.getByRole('button', { name: '@agent [core]' }).click();
  await expectText(page.locator('#forecast'), /Starts a task for @agent in core[^]*will wait[^]*~\/nowhere/);
  await page.getByRole('link', { name: `Not on @${name}` }).click();
  await expectText(page.getByRole('main'), 'There is no folder ~/nowhere');
});
