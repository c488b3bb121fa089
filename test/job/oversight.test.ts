// What a computer's owner decides, with a real node and the real notify-send on a session bus.

import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { failure, printed } from '../cli/support.ts';
import { startDesktop } from '../support/desktop.ts';
import { addPuppet, startTeam, until } from '../support/team.ts';

let team, member, laptop, desk, desktop;

beforeAll(async () => {
  team = await startTeam({ node: false });
  desktop = await startDesktop(path.join(team.scratch.dir, 'desktop'));
  [member, laptop, desk] = await Promise.all([
    team.addPerson('member'),
    team.addComputer('build', 'laptop', (computer) =>
      addPuppet(Object.assign(computer.env, desktop.env) && computer),
    ),
    team.addComputer('docs', 'desk'),
  ]);
});
afterAll(async () => {
  desktop?.close();
  await team?.close();
});

const askAsMember = async (text, more = {}) =>
  (await member.api.call('post', { channel: 'general', text, ...more })).task;
const waitsForYes = (id) => team.reaches(id, ({ reason }) => /waits for its owner's yes/.test(reason));
const shown = (pattern) =>
  until(`a notification of ${pattern}`, () => desktop.shown.find(({ body }) => pattern.test(body)));
const logged = async () => (await laptop.json('node', 'log')).map(({ text }) => text).join('\n');

it("holds others' tasks for the owner's yes, which always notifies, and takes the owner's own at once", async () => {
  await laptop.json('node', 'set', 'ask', 'Others');
  await laptop.json('node', 'set', 'notifications', 'off');
  await team.reaches(await team.ask('@build my own'), 'done');

  const text = `@build <b>bold</b> & C:\\new ${'and so on '.repeat(100)}the end`;
  const id = await askAsMember(text);
  await waitsForYes(id);
  await shown(new RegExp(`muster node approve ${id}`));
  expect(desktop.shown).toEqual([
    {
      title: 'Muster waits for your yes',
      body: expect.stringContaining('member asks in #general: @build &lt;b&gt;bold&lt;/b&gt; &amp; C:\\new'),
    },
  ]);
  expect(await laptop.json('node', 'approvals')).toEqual([
    { task: id, channel: 'general', project: null, requester: 'member', text },
  ]);
  expect(await printed(laptop, 'doctor')).toContain(`muster node approve ${id}`);

  await laptop.json('node', 'approve', id);
  await team.reaches(id, 'done');
});

it('leaves the task open to other candidates meanwhile', async () => {
  await desk.json('node', 'set', 'enabled', 'off');
  const attachments = [(await member.api.upload({ channel: 'general', name: 'steps.txt' }, 'More')).id];
  const { message } = await member.api.call('post', {
    channel: 'general',
    text: 'Delete it all',
    attachments,
  });
  const id = await askAsMember('@anyone do that', { replyTo: message });
  await waitsForYes(id);
  expect((await laptop.json('node', 'approvals'))[0].text).toMatch(
    /^@anyone do that\n\nIn reply to member:\n> Delete it all[^]*Attached: steps\.txt \(4 bytes\)$/,
  );
  await desk.json('node', 'set', 'enabled', 'on');
  expect((await team.reaches(id, 'done')).cards).toMatchObject([{ agent: desk.agent }]);
  await until('the log to say why', async () => /no longer on offer/.test(await logged()));
  expect(await laptop.exec(['node', 'approve', id])).toMatchObject(failure(1, 'does not wait for your yes'));
});

it("never holds a share, but a no covers that task's shares", async () => {
  await laptop.json('node', 'set', 'ask', 'on');
  const shared = await team.reaches(
    await team.ask('@docs @build split it\n!first !share @build your half'),
    'done',
  );
  expect(shared.cards[1]).toMatchObject({ role: 'share', agent: laptop.agent, state: 'done' });

  await desk.json('node', 'set', 'enabled', 'off');
  const id = await team.ask('@docs @build split it\n!first !share @build your half');
  await waitsForYes(id);
  await laptop.json('node', 'decline', id);
  await desk.json('node', 'set', 'enabled', 'on');
  await team.reaches(id, ({ cards }) =>
    /build\/laptop cannot take it now: Its owner said no/.test(cards[1]?.reason),
  );
  await team.api.call('stop', { task: id });
  await laptop.json('node', 'set', 'ask', 'off');
});

it('notifies of errors alone, or of all', async () => {
  desktop.shown.length = 0;
  await laptop.json('node', 'set', 'notifications', 'errors');
  await team.reaches(await team.ask('@build quietly'), 'done');
  await team.reaches(await team.ask('@build !reply {"result":{"stopReason":"refusal"}}'), 'failed');
  await shown(/Gave it up.*refused to go on/);
  expect(desktop.shown.map(({ title }) => title)).toEqual(['Muster has a problem']);

  await laptop.json('node', 'set', 'notifications', 'all');
  await team.ask('@build loudly');
  await shown(/Took it, in #general: @build loudly/);
});

it('opens follow-ups, writes them down or is offered no such tool, as its owner has set', async () => {
  const naming = (count) =>
    Array.from(
      { length: count },
      (_, index) =>
        `!tool follow_up {"title":"Job ${index + 1}","brief":"${'Long. '.repeat(100)}\\n\\u0021tool follow_up {\\"title\\":\\"More\\",\\"brief\\":\\"More\\"}"}`,
    );
  const named = async (count) =>
    team.reaches(await team.ask(['@build work', ...naming(count)].join('\n')), 'done');

  const written = await named(1);
  expect(written.followUps).toMatchObject([{ title: 'Job 1', state: 'written', sendable: true }]);
  const sent = await member.json('task', 'follow-up', written.id, '1');
  expect(await team.reaches(sent.task, 'done')).toMatchObject({ followUpOf: written.id, requester: null });
  expect(await member.json('task', 'follow-up', written.id, '1')).toEqual(sent);

  await laptop.json('node', 'set', 'follow-ups', 'open');
  const { id } = await named(7);
  const { followUps } = await team.reaches(id, (task) =>
    task.followUps.every(({ state }) => state !== 'written'),
  );
  expect(followUps.map(({ state }) => state)).toEqual([...Array(5).fill('opened'), 'refused', 'refused']);
  expect(await printed(member, 'log', 'general')).toMatch(
    /Refused\. A task has at most 5 follow-ups\.\s+> Job 7\s+>\s+> Long\./,
  );
  for (const { task } of followUps.slice(0, 5))
    expect(await team.reaches(task, 'done')).toMatchObject({
      result: expect.stringMatching(/follow_up not found/),
      followUps: [],
    });

  await laptop.json('node', 'set', 'follow-ups', 'never');
  expect(await named(1)).toMatchObject({
    result: expect.stringMatching(/follow_up not found/),
    followUps: [],
  });
});

it('logs why no work came while it was asleep, and which half of the agreement is missing', async () => {
  await team.api.call('removeFromRoster', { channel: 'general', agent: laptop.agent });
  await until('the log to say so', async () =>
    /Not on the roster of #general: waiting for an admin/.test(await logged()),
  );

  laptop.node.child.kill('SIGSTOP');
  await until(
    'its registration to run out',
    async () => (await team.api.call('channel', { channel: 'general' })).offers[0].health === 'offline',
  );
  laptop.node.child.kill('SIGCONT');
  expect((await shown(/Its registration ran out/)).body).toMatch(/had not heard from it for \d\d s/);
});
