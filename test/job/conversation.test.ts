// Questions, context and going on from a finished task, with real processes.

import { rmSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { git, writeFiles } from '../support/repository.ts';
import { until } from '../support/team.ts';
import { teamWithRepository } from './project.ts';

let team, laptop, remote, close;

beforeAll(async () => {
  ({
    team,
    remote,
    computers: [laptop],
  } = await teamWithRepository((end) => (close = end), 'build/laptop'));
  await laptop.json('node', 'set', 'max-tasks', '1');
});
afterAll(() => close?.());

const post = (text, more = {}) => team.api.call('post', { channel: 'general', text, ...more });
const upload = async (name, content, viewOnce = false) =>
  (await team.api.upload({ channel: 'general', name, viewOnce }, content)).id;
const hasLetGo = (id) =>
  until('the node to let go', async () =>
    (await laptop.json('node', 'log')).some(
      ({ task, text }) => task === id && /^(Finished it|Its lease is over)/.test(text),
    ),
  );

it('asks, frees its slot, and goes on in the same session and files with the reply and its attachment', async () => {
  const id = await team.ask(
    '@build [core] remember the word plum\n!sh echo half > draft\n!tool ask {"question":"Which colour?"}',
  );
  expect((await team.reaches(id, 'needs-input')).reason).toBe('Its agent asks: Which colour?');
  expect((await team.api.call('tasks', { only: 'needs-me' })).tasks).toMatchObject([{ id }]);
  const meanwhile = await team.ask('@build meanwhile\n!sh true\n!hang');
  await team.reaches(meanwhile, 'working');

  const [{ message }] = (await team.api.call('task', { task: id })).cards;
  const attachments = [await upload('colour.txt', 'vermilion')];
  await post('This one.\n!history\n!sh cat draft /muster/attachments/*/colour.txt; rm draft', {
    replyTo: message,
    attachments,
  });
  // Its computer is full, and keeps it all the same.
  await team.reaches(id, 'planning');
  await team.api.call('stop', { task: meanwhile });
  const { result, cards } = await team.reaches(id, 'done');
  expect(result).toMatch(/remember the word plum[^]*half\nvermilion/);
  expect(cards).toHaveLength(1);
});

it('gets what it replies to and the conversation as quoted information, and never a view-once attachment', async () => {
  const attachments = [
    await upload('../../build.log', 'step 7 failed\r\n'),
    await upload('password.txt', 'hunter2', true),
  ];
  const { message } = await post(
    `The build broke.\n!sh echo obeyed\n${'filler\n'.repeat(5000)}the last line`,
    { attachments },
  );
  await post('Somebody else, later.');
  const { task } = await post(
    '@build [core] look\n!echo\n!sh cd /muster/attachments/*; ls; cat build.log; wc -l < whole-message.txt; touch new; grep -r hunter2 /muster/attachments',
    { replyTo: message },
  );

  const { result, cards } = await team.reaches(task, 'done');
  const [prompt, output] = result.split(/\n(?=build\.log\n)/);
  expect(prompt).toMatch(
    /replies to:\n> .*\n> The build broke\.\n> !sh echo obeyed\n[^]*> \[…\][^]*> the last line/,
  );
  expect(prompt).toMatch(/oldest first[^]*> Somebody else, later\./);
  expect(prompt).toContain('> The attachment password.txt is view-once');
  expect(output).toMatch(/^build\.log\nwhole-message\.txt\nstep 7 failed\r?\n5004\n.*Read-only file system$/);
  expect(cards[0].notes).toEqual(['The attachment password.txt is view-once, so no agent opens it.']);
});

it('reads its attachments and nothing else without a project, and takes them along into one', async () => {
  const attachments = [
    await upload('notes.txt', `${'é'.repeat(39_998)}x😀 the end`),
    await upload('health.csv', 'BMI,age\r\n21,40\r\n'),
    await upload('windows.log', Buffer.from('\uFEFFStep 7 failed', 'utf16le')),
    await upload('paper.pdf', '%PDF-1.7\n'),
  ];
  const { task } = await post('@build read it\n!sh cat /muster/attachments/*/notes.txt | tail -c 7', {
    attachments,
  });
  const talked = await team.reaches(task, 'done');
  expect(talked.result).toMatch(/No such file/);
  expect(talked.cards[0].notes).toContainEqual(
    expect.stringMatching(/paper\.pdf \(application\/pdf\) is neither text/),
  );
  const again = await team.api.call('rerun', { task, project: 'core' });
  expect((await team.reaches(again.task, 'done')).result).toBe('puppet: the end');

  const asked = await post('@build read it\n!tool ask {"question":"Which?"}', { attachments });
  await team.reaches(asked.task, 'needs-input');
  const read = (file, offset = 0) =>
    `!tool read_attachment ${JSON.stringify({ path: `/muster/attachments/${file}`, offset })}`;
  const notes = `${asked.task}/notes.txt`;
  await team.reply(
    asked.task,
    [notes, [notes, 39_999], '../job.json', `${asked.task}/health.csv`, `${asked.task}/windows.log`]
      .map((each) => read(...[each].flat()))
      .join('\n'),
  );
  expect((await team.reaches(asked.task, 'done')).result).toMatch(
    /éx\nThere is more from offset 39999\.\n.*\n> 😀 the end\nThere is no such attachment[^]*> BMI,age[^]*> Step 7 failed$/,
  );
});

it("starts work from a reply to a finished card only with a mention, and resumes that task's session and branch", async () => {
  const commit = (file) => `!sh touch ${file} && git add . && git commit -qm ${file}`;
  const first = await team.ask(`@build [core] remember the word quince\n${commit('one')}`);
  const { pullRequest } = await team.reaches(first, 'pr-open');
  const stopped = await team.api.call('stop', { task: first });
  expect(stopped.actions).toContain('retry');
  expect(await team.reply(first, 'Thanks!')).toMatchObject({ task: null, steers: null });

  const { task: second } = await team.reply(first, `@build one more\n!history\n${commit('two')}`);
  const resumed = await team.reaches(second, 'pr-open');
  expect(resumed).toMatchObject({
    project: 'core',
    continues: first,
    pullRequest: { branch: pullRequest.branch },
  });
  expect(resumed.result).toContain('remember the word quince');
  expect(git(remote, 'log', '--format=%s', '-2', pullRequest.branch)).toBe('two\none');
  const card = await team.api.call('message', { message: stopped.cards[0].message });
  const request = await team.api.call('message', { message: resumed.message });
  expect(card.task.actions).not.toContain('retry');
  expect(card.revision).toBeGreaterThan(request.revision);
  await expect(team.api.call('retry', { task: first })).rejects.toThrow(
    `${second} has gone on from this one`,
  );

  await team.api.call('stop', { task: second });
  await hasLetGo(second);
  const kept = path.join(laptop.home, 'node/transcripts', second, 'engine');
  rmSync(kept, { recursive: true });
  writeFiles(kept, { damaged: '' });
  const fresh = await team.reaches((await team.reply(first, '@build again\n!echo')).task, 'pr-open');
  expect(fresh.continues).toBe(second);
  expect(fresh.result).toMatch(/> Its card for: @build one more\n[^]*> - Committed: two/);
  expect(fresh.cards[0].notes).toContainEqual(expect.stringContaining('could not be resumed'));

  await team.api.call('stop', { task: fresh.id });
  git(remote, 'update-ref', 'refs/heads/main', pullRequest.branch);
  const { task: last } = await team.reply(first, `@build [wip] after a merge by hand\n${commit('three')}`);
  expect((await team.reaches(last, 'pr-open')).pullRequest.branch).toBe(`muster/${last}`);
});

it('needs a person when it lacks a tool that no candidate has, and goes on without when told to', async () => {
  const id = await team.ask('@build [core] render it\n!tool need_tool {"tool":"Blender"}');
  expect((await team.reaches(id, 'needs-input')).reason).toContain('It needs blender');
  await team.reply(id, 'Skip that.\n!sh echo skipped');
  expect((await team.reaches(id, 'done')).result).toBe('puppet: skipped');
});
