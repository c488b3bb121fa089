// What a computer's owner decides, and what its node does about engines that misbehave.

import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readStatus } from '../../src/node/status.ts';
import { homeAt } from '../../src/system/home.ts';
import { createRepository, git, writeFiles } from '../support/repository.ts';
import { createGate, processesWith, startTeam, until } from '../support/team.ts';

let team, laptop;
const general = () => team.api.call('channel', { channel: 'general' });
const activity = async (computer) => (await computer.json('node', 'log')).map(({ text }) => text).join('\n');

beforeAll(async () => {
  team = await startTeam({ node: false });
  laptop = await team.addComputer('build', 'laptop');
});
afterAll(() => team?.close());

it("shows a session with no tag none of the owner's files, and none of the node's environment", async () => {
  writeFiles(laptop.userHome, { 'diary.txt': 'the owner wrote this' });
  const look = `cat ${laptop.userHome}/diary.txt ${laptop.home}/sign-in.json; ls ${team.scratch.dir}; env`;
  const { result } = await team.reaches(await team.ask(`@build\n!sh ${look}`), 'done');
  expect(result.match(/No such file/g)).toHaveLength(3);
  expect(result).toContain('PATH=');
  expect(result).not.toContain('MUSTER_HOME');
  expect(readFileSync(`/proc/${laptop.node.child.pid}/environ`, 'utf8')).toContain('MUSTER_HOME');
});

it('waits while a folder is not granted, says so everywhere, and starts once it is', async () => {
  const dir = writeFiles(path.join(laptop.userHome, 'notes'), { 'a.txt': 'a note\n' });
  await team.api.call('addProject', {
    channel: 'general',
    tag: 'notes',
    dirs: ['~/notes'],
    setup: 'echo set up > b.txt',
  });
  const id = await team.ask('@build [notes]\n!sh cat a.txt b.txt');
  await team.reaches(id, ({ reason }) => /build\/laptop cannot take it now.*muster node grant/.test(reason));
  await until('the project to say so', async () =>
    /grant/.test((await general()).projects[0].agents[0].folderProblem),
  );
  expect(await activity(laptop)).toMatch(/Cannot work on \[notes\]/);
  await laptop.json('node', 'grant', dir);
  expect((await team.reaches(id, 'done')).result).toBe('puppet: a note\nset up');
});

it('lets go of running work when its folder is revoked or its channel is no longer served', async () => {
  const inFolder = await team.ask('@build [notes]\n!sh sleep 611.0417');
  const talk = await team.ask('@build\n!sh sleep 612.0417');
  await until(
    'both',
    () => processesWith('sleep 611.0417').length > 0 && processesWith('sleep 612.0417').length > 0,
  );
  await laptop.json('node', 'revoke', path.join(laptop.userHome, 'notes'));
  await team.reaches(inFolder, 'waiting');
  expect([processesWith('sleep 611.0417').length, processesWith('sleep 612.0417').length > 0]).toEqual([
    0,
    true,
  ]);
  await laptop.json('node', 'unserve', 'general');
  await team.reaches(talk, ({ reason }) => /no longer serves/.test(reason));
  await until('its processes to end', () => processesWith('sleep 612.0417').length === 0);
  for (const task of [inFolder, talk]) await team.api.call('stop', { task });
  await laptop.json('node', 'serve', 'general');
});

it('ends the whole process tree at a stop, and keeps the commits', async () => {
  const checkout = createRepository(path.join(laptop.userHome, 'core'));
  await team.api.call('addProject', { channel: 'general', tag: 'core', dirs: [checkout] });
  await laptop.json('node', 'grant', checkout);
  const id = await team.ask(
    '@build [core]\n!sh test -e draft || { echo draft > draft; setsid nohup sleep 613.0417 & sleep 613.0417; }',
  );
  await until('both commands', () => processesWith('sleep 613.0417').length > 2);
  await team.api.call('stop', { task: id });
  await team.reaches(id, ({ cards }) => /kept its commits on the branch/.test(cards[0].notes.join()));
  expect(processesWith('sleep 613.0417')).toEqual([]);
  expect(git(checkout, 'show', `muster/${id}:draft`)).toBe('draft');

  await team.api.call('retry', { task: id });
  expect((await team.reaches(id, 'done')).cards[0].changedFiles).toMatchObject([{ path: 'draft' }]);
  await until(
    'its workspace to go',
    () => readdirSync(path.join(laptop.home, 'node/workspaces/tasks')).length === 0,
  );
});

it('gives two tasks in one repository a workspace and a branch each', async () => {
  const gates = { x: createGate(), y: createGate() };
  const ids = await Promise.all(
    Object.entries(gates).map(([file, { command }]) =>
      team.ask(`@build [core]\n!sh touch ${file}; ${command}; ls`),
    ),
  );
  await Promise.all([gates.x.reached(), gates.y.reached()]);
  await Promise.all([gates.x.open(), gates.y.open()]);
  const tasks = await Promise.all(ids.map((id) => team.reaches(id, 'done')));
  expect(tasks.map(({ result }) => result)).toEqual(['puppet: README.md\nx', 'puppet: README.md\ny']);
  expect(new Set(tasks.map(({ branch }) => branch.name)).size).toBe(2);
});

it('carries a long brief, a long reply and a long result whole', async () => {
  const long = (letter) => `${letter}é`.repeat(7000);
  await team.api.call('setChannel', { channel: 'general', instruction: long('i') });
  const gate = createGate();
  const id = await team.ask(`@build ${long('t')}\n!sh ${gate.command}`);
  await gate.reached();
  await team.reply(id, `${long('r')}\n!history\n!echo`);
  await gate.open();
  const { result } = await team.reaches(id, 'done');
  await team.api.call('setChannel', { channel: 'general', instruction: '' });
  for (const letter of 'itr') expect(result).toContain(long(letter));
});

it('uses its default for a profile that it lacks, and says so', async () => {
  const { cards } = await team.reaches(await team.ask('@build [@opus] hello'), 'done');
  expect(cards[0]).toMatchObject({
    profile: 'puppet',
    notes: expect.arrayContaining(['build/laptop has no profile opus, so it uses puppet.']),
  });
});

it('tries a crashing engine three times, and then tells a person', async () => {
  const task = await team.reaches(await team.ask('@build\n!crash always'), 'needs-input');
  expect(task.reason).toBe('The engine failed in 3 attempts.');
  expect(task.cards[0].notes.join()).toContain('told to crash');
  const { messages } = await team.api.call('messages', { channel: 'general', limit: 1 });
  expect(messages[0].text).toMatch(new RegExp(`^@${team.handle} This task needs a person`));
});

it('ends an engine that says nothing, but not one whose command is running', async () => {
  await laptop.json('node', 'set', 'max-silence', '3s');
  const [busy, hung] = [await team.ask('@build\n!sh sleep 5; echo built'), await team.ask('@build\n!hang')];
  expect((await team.reaches(hung, ({ cards }) => cards[0].notes.length > 1)).cards[0].notes.at(-1)).toMatch(
    /said nothing/,
  );
  expect((await team.reaches(busy, 'done')).result).toBe('puppet: built');
  await laptop.json('node', 'set', 'max-silence', '10m');
});

it('takes no work at its disk quota, and says why', async () => {
  const file = path.join(laptop.home, 'node/settings.json');
  const before = readFileSync(file, 'utf8');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(before), diskQuotaGib: 1e-7 }));
  await until('the roster to say so', async () => /disk quota/.test((await general()).roster[0].unable));
  const id = await team.ask('@build hello');
  expect((await team.api.call('task', { task: id })).reason).toMatch(/disk quota/);
  writeFileSync(file, before);
  await team.reaches(id, 'done');
});

describe('a copy of its home', () => {
  let copy;
  const warnings = async ({ home }) => (await readStatus(homeAt(home))).warnings;

  it('is another agent, which gets none of its work', async () => {
    copy = team.scratch.installation('copy');
    cpSync(laptop.home, copy.home, {
      recursive: true,
      filter: (file) => !file.includes('scratch') && existsSync(file),
    });
    await copy.start('node', 'start').says(/Node is ready: build\/laptop-2/);
    const { roster, offers } = await general();
    expect([roster.length, offers.length]).toEqual([1, 1]);
  });

  it('with the same driver ID gets no work, and both are warned until one changes it', async () => {
    const { driverId } = await laptop.json('node', 'status');
    await copy.json('node', 'set', 'driver-id', driverId);
    const red = 'Another computer is using this identity.';
    await until(
      'both warnings',
      async () => (await warnings(laptop)).includes(red) && (await warnings(copy)).includes(red),
    );
    expect((await laptop.exec(['doctor'])).stdout).toContain(red);

    const id = await team.ask('@build hello');
    await team.reaches(id, 'done');
    const took = async (computer) => (await computer.json('node', 'log')).some(({ task }) => task === id);
    expect([await took(laptop), await took(copy)]).toEqual([true, false]);
    await copy.json('node', 'set', 'driver-id', 'its-own');
    expect(await warnings(copy)).toEqual([]);
    await until('the first to be alone', async () => (await warnings(laptop)).length === 0);
    expect((await laptop.json('node', 'status')).agent).toBe(laptop.agent);
  });
});
