/* oxlint-disable vitest/expect-expect -- `expectText` and `eventually` assert. */
import { expect, it } from 'vitest';
import { cardOf, composerOf, eventually, expectText, press } from '../../support/browser.ts';
import { git } from '../../support/repository.ts';
import { useVisits } from '../visits.ts';

const visits = useVisits({});

it('takes a newcomer with no engine from the printed link to a commit', async () => {
  const { team, browser } = visits;
  const page = await browser.visit(team.link);
  const guide = page.getByRole('region', { name: 'Getting started' });
  await expectText(guide, 'Install Claude Code');
  await expectText(guide, 'no usable engine');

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
  await expectText(page.getByRole('main'), 'For real work, install Claude Code');
});

it('leads an admin through a new channel: its switch, a computer and a project', async () => {
  const { team } = visits;
  await team.api.call('createChannel', { name: 'fresh' });
  const page = await visits.open({ channel: 'fresh', permissions: ['clipboard-read', 'clipboard-write'] });
  const member = await visits.open({ channel: 'fresh', as: 'member' });
  const guide = page.getByRole('region', { name: 'Getting started' });
  await expectText(guide, 'muster invite NAME --machine --channel fresh');

  await expectText(member.getByRole('main'), 'An admin can switch them on');
  await press(page, 'Switch on');
  await member.getByText('switched off').waitFor({ state: 'detached' });

  const computer = await team.addComputer('build', 'laptop');
  await visits.link('build', { channels: ['fresh'] });
  await computer.json('node', 'serve', 'fresh');
  await expectText(member.getByRole('region', { name: 'Offers to serve' }), 'Waiting for an admin');
  await press(page, 'Add build/laptop');
  await expectText(member.getByRole('region', { name: 'Agents' }), /@build\s+Online/);

  await press(guide, 'Copy muster project add fresh core --here');
  await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toBe(
    'muster project add fresh core --here',
  );
  await team.api.call('addProject', { channel: 'fresh', tag: 'core', dirs: ['~/nowhere'] });
  await page.getByText('Not available to @build/laptop').click();
  await expectText(page.getByRole('region', { name: 'Projects' }), 'nowhere');
  await guide.getByRole('button', { name: '@build [core]' }).click();
  await expectText(page.locator('#forecast'), 'Starts a task for @build in core');
});
