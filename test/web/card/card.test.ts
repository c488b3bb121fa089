/* oxlint-disable vitest/expect-expect -- `expectText` and `eventually` assert. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import {
  cardOf,
  composerOf,
  eventually,
  expectText,
  press,
  rowsOf,
  send,
  seriousFindings,
} from '../../support/browser.ts';
import { createRemote, createRepository, git, writeFiles } from '../../support/repository.ts';
import { addPuppet } from '../../support/team.ts';
import { expectSound, MARKUP } from '../settings/support.ts';
import { goTo, useVisits } from '../visits.ts';

const visits = useVisits({});

const FILE = '<img src=x>';

/** A project's folder without git. Sessions work in it in place, so they see what a test puts there. */
let folder: string;
const holdUntil = (file: string) => `!sh until [ -e ${file} ]; do sleep 0.1; done`;
const release = (file: string) => writeFiles(folder, { [file]: '' });

beforeAll(async () => {
  const { owner } = visits.team;
  folder = writeFiles(path.join(owner.userHome, 'notes'), {});
  await addPuppet(owner);
  await owner.json('node', 'grant', folder);
  await owner.json('project', 'add', 'general', 'notes', '--dir', folder);
});

it('shows live activity, and a reply as pending until the engine has it', async () => {
  const page = await visits.open();
  await send(
    page,
    `@agent [notes] tidy up\n!think Where to start\n!milestone Read it all\n${holdUntil('tidy')}`,
  );
  const card = cardOf(page, 'tidy up');
  await expectText(card.getByLabel('Live activity'), /Where to start[^]*until \[ -e tidy \]/);
  await expectText(card.getByLabel('Milestones'), 'Read it all');
  await expectText(page.getByRole('region', { name: 'Agents' }), 'Working on 1 of 2');

  await press(card, 'Reply to steer');
  await expectText(page.locator('#forecast'), 'Steers this task');
  await page.keyboard.type('@');
  await page.getByRole('listbox').waitFor();
  await expectSound(page, ['dark']);
  await send(page, 'and be brief !sh echo briefly');
  const reply = rowsOf(page, 'and be brief');
  await expectText(reply, /tidy up[^]*Pending/);

  release('tidy');
  await expectText(reply, 'Delivered');
  await expectText(card, /Done[^]*puppet: briefly[^]*\d+ tokens/);
  expect(await card.getByLabel('Live activity').count()).toBe(0);
});

it('stops a task, marks the reply that it missed, and retries it', async () => {
  const page = await visits.open();
  await send(page, `@agent [notes] sort\n${holdUntil('sort')}`);
  const card = cardOf(page, 'sort');
  await expectText(card, 'Working');
  await press(card, 'Reply to steer');
  await send(page, 'by date');

  await press(card, 'Stop');
  await expectText(card, 'Stopped');
  await expectText(rowsOf(page, 'by date'), 'Missed');

  release('sort');
  await press(card, 'Retry');
  await expectText(card, 'Done');
});

it('shows a session as planning until it uses a tool', async () => {
  const page = await visits.open();
  // A last letter that the session's random token starts with would be held back, as the start of a secret.
  await send(page, '@agent ponder\n!think On the one hand.\n!hang');
  const card = cardOf(page, 'ponder');
  await expectText(card.getByLabel('Live activity'), 'On the one hand');
  await expectText(card, 'Planning');
  await press(card, 'Stop');
  await expectText(card, 'Stopped');
});

it('runs a talk-only task again in a project', async () => {
  const page = await visits.open();
  await send(page, '@agent where are you\n!sh pwd');
  const card = cardOf(page, 'where are you');
  await expectText(card, /Done[^]*Talk only/);
  await press(card, 'Run again in notes');
  await expectText(card, `puppet: ${folder}`);
});

it('widens a task whose computer left, and marks the card that was handed over', async () => {
  const computer = await visits.team.addComputer('build', 'laptop');
  const page = await visits.open();
  await send(page, '@build carry on\n!think Starting.\n!hang');
  const card = cardOf(page, 'carry on');
  await expectText(card, 'Starting');
  await computer.node.end();
  await press(card, 'Offer to anyone');

  const earlier = rowsOf(page, '@build/laptop').getByRole('region', { name: 'Task: carry on' });
  await expectText(earlier, 'Handed over');
  await press(card, 'Stop');
  await expectText(card, 'Stopped');
  expect(await earlier.getByRole('button').count()).toBe(0);
});

it('completes agents, projects and profiles from the keyboard', async () => {
  const page = await visits.open();
  const { keyboard } = page;
  await composerOf(page).focus();
  await keyboard.type('@a');
  await expectText(page.getByRole('option', { selected: true }), /agent[^]*Online/);
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await keyboard.type('[n');
  await keyboard.press('Tab');
  await keyboard.press('ArrowLeft');
  await keyboard.press('ArrowLeft');
  await keyboard.type('@');
  await page.getByRole('option', { name: 'puppet' }).click();
  await keyboard.type('ask @');
  await keyboard.press('Escape');

  expect(await composerOf(page).inputValue()).toBe('@anyone [notes@puppet] ask @');
  expect(await page.getByRole('listbox').count()).toBe(0);
  await expectText(
    page.locator('#forecast'),
    /Starts a task for @anyone in notes with puppet[^]*can take it[^]*\/notes/,
  );
  await composerOf(page).clear();
});

it('keeps markup as text and loads no outside image, even with the content policy off', async () => {
  const requested: string[] = [];
  const outside = createServer((request, response) => response.end(String(requested.push(request.url))));
  await once(outside.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void outside.close());
  const url = `http://127.0.0.1:${outside.address().port}`;
  const markup = `<img src="${url}/tag"><script>window.ran = true</script>`;
  const name = '<i>Mac</i> **[office]**';

  await visits.team.owner.json('node', 'set', 'name', name);
  const page = await visits.open({ bypassCSP: true });
  const image = `![chart](${url}/image)`;
  await send(page, `@agent draw\n!milestone **bold** ${markup}\n!sh echo '${image} ${markup}'`);
  const card = cardOf(page, 'draw');
  await expectText(card, 'Done');

  await expectText(rowsOf(page, '@agent draw').first(), '<script>window.ran = true</script>');
  await expectText(card.getByLabel('Milestones'), `**bold** ${markup}`);
  await expectText(card.locator('.markdown'), markup);
  await expectText(rowsOf(page, 'Done').last().locator('.row-author'), name);
  await expectText(page.getByRole('region', { name: 'Agents' }), name);
  expect(await card.getByRole('link', { name: 'chart', exact: true }).getAttribute('href')).toBe(
    `${url}/image`,
  );
  expect(await page.getByRole('main').locator('img, script, i').count()).toBe(0);

  // The control: as markup, the same text does reach the other server.
  await page.evaluate(
    (html) => document.body.insertAdjacentHTML('beforeend', html),
    markup.replace('/tag', '/control'),
  );
  await eventually(async () => requested).toEqual(['/control']);
});

it('lets an admin read a diff, send a follow-up, merge, and cancel, end and start deploys', async () => {
  const { owner, api, scratch } = visits.team;
  const checkout = createRepository(path.join(owner.userHome, 'core'));
  const remote = createRemote(checkout, path.join(scratch.dir, 'core.git'));
  await owner.json('node', 'grant', checkout);
  await api.call('addProject', { channel: 'general', tag: 'core', dirs: [checkout] });
  const page = await visits.open();
  const projects = page.getByRole('region', { name: 'Projects' });

  for (const target of ['staging', 'live'])
    await owner.json('node', 'target', 'add', 'general', 'core', target, '--', 'sleep', '120');
  const { agent } = (await api.call('channel', { channel: 'general' })).roster[0];
  await api.call('setRole', { channel: 'general', tag: 'core', agent, role: 'allowed', deploy: true });
  await expectText(projects, 'Deploys to staging, live');
  const deploys = ['live', 'staging'].map((target) => `!tool request_deploy {"target":"${target}"}`);
  const task = await visits.team.ask(
    [
      '@agent [core] greet',
      `!sh echo '${MARKUP}' > '${FILE}'`,
      `!tool follow_up ${JSON.stringify({ title: MARKUP, brief: 'Wave too.' })}`,
      ...deploys,
    ].join('\n'),
  );
  const card = cardOf(page, 'greet');
  await expectText(card.getByLabel('Pull request'), /into main[^]*Open/);
  const { head, commands } = (await api.call('task', { task })).pullRequest;
  const merge = `Merge ${head.slice(0, 8)}`;

  await expectText(card.getByLabel('Changed files'), FILE);
  await press(card, 'Show diff');
  await expectText(card.getByRole('region', { name: 'Diff' }), `+${MARKUP}`);
  const download = page.waitForEvent('download');
  await press(card, 'Download the patch');
  expect(readFileSync(await (await download).path(), 'utf8')).toBe((await api.call('diff', { task })).diff);
  await expectText(page.getByRole('region', { name: 'Follow-ups' }), MARKUP);
  await expectSound(page, ['dark', 'light']);
  await press(page, `Send: ${MARKUP}`);
  await page.getByRole('link', { name: 'Opened as a task' }).waitFor();

  const member = await visits.open({ as: 'member' });
  const theirs = cardOf(member, 'greet');
  await expectText(theirs, /PR open[^]*Stop/);
  expect(await member.getByRole('button', { name: merge }).count()).toBe(0);
  const live = member.getByRole('region', { name: 'Deploy: Deploy to live' });
  await press(live, 'Cancel deploy');
  await expectText(live, 'Cancelled by member');
  await visits.link('member', { admin: true, channels: ['general'] });
  await press(theirs, merge);
  await theirs.getByRole('button', { name: `Copy ${commands}` }).waitFor();
  await member.close();

  await page.getByRole('link', { name: 'All tasks' }).click();
  await expectText(page.getByRole('list', { name: 'Tasks' }), /PR open\s+greet/);
  await expectSound(page);
  await page.getByRole('link', { name: /^Needs me 1/ }).click();
  await card.waitFor();
  await expectSound(page);
  const request = page.waitForRequest('**/merge');
  await press(card, merge);
  expect((await request).postDataJSON()).toEqual({ commit: head });
  await expectText(page.getByRole('main'), 'Nothing needs you');
  await goTo(page, '/c/general');
  await expectText(card, /Deploying[^]*Merged/);
  expect(git(remote, 'show', `main:${FILE}`)).toBe(MARKUP);

  const staging = page.getByRole('region', { name: 'Deploy: Deploy to staging' });
  await expectText(staging.locator('.card-state'), 'Deploying');
  await press(staging, 'Stop');
  await expectText(staging.getByRole('alert'), 'half done');
  expect((await api.call('task', { task })).state).toBe('working');
  await press(staging, 'End the deploy');
  await expectText(staging, 'was ended by a person');

  await projects.getByRole('link', { name: 'Deploys to' }).click();
  await press(page, 'Deploy core to live');
  await press(page.getByRole('dialog'), 'Deploy');
  const own = page.getByRole('region', { name: 'Deploy: Deploy to live' }).nth(1);
  await expectText(own.locator('.card-state'), 'Deploying');
  await press(own, 'Stop');
  await press(own, 'End the deploy');
  await expectText(own, 'was ended by a person');
});

it("runs under the hub's content policy, whose breaches these tests would notice, as they would a nameless button", async () => {
  const page = await visits.open();
  const breach = page.waitForEvent('console');
  await page.evaluate(() =>
    document.body.insertAdjacentHTML('beforeend', '<p style="color: red"></p><button></button>'),
  );
  await breach;
  expect(await seriousFindings(page, ['button-name'])).toHaveLength(1);
  expect(await visits.browser.leave()).toEqual([expect.stringContaining('Content Security Policy')]);
});
