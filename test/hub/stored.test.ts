// What users have stored must open in every later release. `stored/<format>` holds a whole home, a backup of it, and
// what its hub answered. A released folder never changes. `WRITE_FORMAT=<format> npm test -- hub/stored` writes a new one.

import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { addRepository, addTarget } from '../job/project.ts';
import { history } from '../support/cluster.ts';
import { createScratch } from '../support/processes.ts';
import { signInOf, startTeam } from '../support/team.ts';

const DIR = fileURLToPath(new URL('stored/', import.meta.url));
const channel = 'general';

/** All that the passing of time leaves as it is. */
async function answersOf(api, tasks: string[]) {
  const texts = (await history(api)).filter(({ kind }) => kind === 'text');
  const { instruction, members, projects, notify } = await api.call('channel', { channel });
  const read = async ({ id }) => Buffer.from(await api.download({ attachment: id })).toString();
  return {
    texts: texts.map(({ order: _, revision: __, ...message }) => message),
    files: await Promise.all(texts.flatMap(({ attachments }) => attachments).map(read)),
    tasks: await Promise.all(tasks.map((task) => api.call('task', { task }))),
    diffs: await Promise.all(tasks.map((task) => api.call('diff', { task }))),
    channel: { instruction, members, notify, projects: projects.map(({ agents: _, ...project }) => project) },
    schedules: await api.call('schedules', { channel }),
    accounts: await api.call('accounts', {}),
    merges: (await api.call('audit', { limit: 500 })).entries
      .filter(({ act }) => /^(merged|deploy)/.test(act))
      .map(({ position: _, ...entry }) => entry),
  };
}

async function writeFormat(dir: string): Promise<void> {
  const team = await startTeam({ prepare: (owner) => owner.json('node', 'set', 'name', 'desk') });
  const { api, owner } = team;
  const { checkOut } = await addRepository(team);
  const engine = path.join(team.scratch.dir, 'engine.mjs');
  copyFileSync(new URL('../support/puppet-agent.js', import.meta.url), engine);
  const prepare = (computer) =>
    computer
      .json('node', 'engine', 'add', 'puppet', '--', process.execPath, engine)
      .then(() => checkOut(computer));
  await prepare(owner);
  const reviewer = await team.addComputer('review', 'server', prepare);
  await reviewer.json('node', 'set', 'pull-requests', 'merge');
  await addTarget(team, reviewer);
  await api.call('setProject', { channel, tag: 'core', check: 'true', prefix: 'A prefix' });
  await api.call('setChannel', {
    channel,
    instruction: 'An instruction. '.repeat(100),
    notify: [team.handle],
  });
  await api.call('addSchedule', {
    channel,
    name: 'weekly',
    every: 'week',
    at: '9',
    zone: 'Europe/Copenhagen',
    from: '2099-01-01',
    text: 'Tidy up',
  });
  await team.addPerson('leaver');
  await api.call('revokeAccount', { handle: 'leaver' });
  const member = await team.addPerson('member');
  const { id } = await member.api.upload({ channel, name: 'build.log' }, 'Step 7 failed');
  const { message } = await member.api.call('post', { channel, text: 'It is broken', attachments: [id] });
  await member.api.call('editMessage', { message, text: 'It is broken 😀' });
  const tasks = [
    await team.ask(
      '@agent [core] mend it\n!sh echo mended > file\n!milestone Mended\n!tool request_deploy {"target":"staging"}',
    ),
    await team.ask(
      '@agent @review talk\n!first !share @review half\n!tool follow_up {"title":"More","brief":"More"}',
    ),
  ];
  for (const task of tasks) await team.reaches(task, 'done');
  await team.reaches(await team.ask('@agent\n!tool ask {"question":"Which?"}'), 'needs-input');

  mkdirSync(dir, { recursive: true });
  writeFileSync(
    path.join(dir, 'answers.json'),
    `${JSON.stringify({ tasks, answers: await answersOf(api, tasks) })}\n`,
  );
  await owner.json('backup', path.join(dir, 'backup.gz'));
  await team.hub.end();
  const disposable = ['views.db*', '*.log', 'scratch', 'page', 'status.*', '*lock*'].map(
    (name) => `--exclude=${name}`,
  );
  execFileSync('tar', ['-czf', path.join(dir, 'home.tar.gz'), ...disposable, '-C', owner.home, '.']);
  await team.close();
}

if (/^\d+$/.test(process.env.WRITE_FORMAT ?? '')) await writeFormat(path.join(DIR, process.env.WRITE_FORMAT));

describe.each(readdirSync(DIR))('format %s', (format) => {
  const file = (name: string) => path.join(DIR, format, name);
  const { tasks, answers } = JSON.parse(readFileSync(file('answers.json'), 'utf8'));

  it.for([
    [
      'a home',
      ({ home }) => (
        mkdirSync(home),
        execFileSync('tar', ['-xzf', file('home.tar.gz'), '--no-same-owner', '-C', home])
      ),
      [],
    ],
    ['a backup', (installation) => installation.json('restore', file('backup.gz')), ['--no-node']],
  ])('opens whole from %s', async ([, fill, options], { onTestFinished }) => {
    const scratch = createScratch();
    onTestFinished(() => scratch.close());
    const installation = scratch.installation('owner');
    await fill(installation);
    await installation
      .start('up', '--no-open', '--port', '0', ...Array.from(options))
      .says(/Muster is ready/);
    const { url, person } = signInOf(installation);
    const api = createClient({ url, token: person.token });
    expect(await answersOf(api, tasks)).toMatchObject(answers);
    expect(answers.merges.map(({ act }) => act)).toEqual(['deploy-done', 'deploy-started', 'merged']);
    expect((await api.call('post', { channel, text: '@agent more' })).task).not.toBeNull();
    expect(await api.call('parked', {})).toEqual([]);
  });
});
