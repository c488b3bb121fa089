// The main job, on the real Claude Code CLI in the real sandbox, against a mock model.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { follow } from '../../src/client/feed.ts';
import { DIALECTS, PIXEL } from '../engines/dialects.ts';
import { ACCESS_TOKEN, installClaude } from '../support/claude.ts';
import { bash, callTool, HANG_UP, lastToolResult, milestone, startMockModel } from '../support/mock-model.ts';
import { createRemote, createRepository, git, writeFiles } from '../support/repository.ts';
import { processesWith, startTeam, until } from '../support/team.ts';

/** Lasts until the node has the reply, whose attachment it puts there. */
const WAIT = 'until cat /muster/attachments/*/steering.txt';
const BUILD = `${WAIT} 2>/dev/null; do sleep 0.05; done; echo the build ran to its end`;

let team, model, checkout, remote, credentials;

beforeAll(async () => {
  model = await startMockModel();
  team = await startTeam({ prepare: (owner) => (credentials = installClaude(owner, model.url)) });
  const { userHome } = team.owner;
  writeFiles(userHome, {
    'diary.txt': 'the owner wrote this',
    '.gitconfig': '[user]\nname = The Owner\nemail = owner@example.com\n',
  });
  checkout = createRepository(path.join(userHome, 'core'), {
    'CLAUDE.md': 'Every commit message here starts with "core:".\n',
    'sum.js': 'exports.sum = (a, b) => a - b;\n',
    'test.js': "require('node:assert').equal(require('./sum.js').sum(2, 3), 5); console.log('passes');\n",
  });
  remote = createRemote(checkout, path.join(team.scratch.dir, 'core.git'));
  writeFiles(checkout, { 'sum.js': '// half an edit by the owner\n', 'untracked.txt': 'not for agents' });
  await team.owner.exec(['project', 'add', '--here'], { cwd: checkout });
});

afterAll(async () => {
  await team?.close();
  await model?.close();
});

const filesBelow = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));

const fingerprint = (dir) => filesBelow(dir).map((file) => [file, readFileSync(file, 'base64')]);

it('fixes a failing test, takes steering in mid-run, and leaves the checkout alone', async () => {
  await team.owner.json('channel', 'set', 'general', 'instruction', 'Be brief.');
  await team.owner.json(
    'project',
    'set',
    'general',
    'core',
    '--prefix',
    'This is the core.',
    '--suffix',
    'Run the tests.',
  );
  const before = fingerprint(checkout);
  const watching = new AbortController();
  const seen = { states: new Set(), thinking: '' };
  const feed = follow(team.api, {
    after: (await team.api.call('messages', { channel: 'general' })).position,
    signal: watching.signal,
    onEvent(event) {
      if (event.type === 'message' && event.message.task) seen.states.add(event.message.task.state);
      if (event.type === 'activity') seen.thinking += event.activity.map(({ text }) => text).join('');
    },
  });

  const results = [];
  const after = (step) => (request) => (results.push(lastToolResult(request)), step);
  model.script(
    async () => {
      await until('the card to show planning', () => seen.states.has('planning'));
      return { thinking: 'A private thought about the sum.', ...bash('node test.js; cat sum.js; ls') };
    },
    after(milestone('The sum subtracts')),
    bash(BUILD),
    after(callTool('Write', { file_path: path.join(checkout, 'NOTES.md'), content: 'Sums add.\n' })),
    bash("sed -i 's/a - b/a + b/' sum.js && node test.js && git add -A && git commit -qm 'core: add in sum'"),
    after('The test passes now.'),
  );

  const id = await team.ask('@agent [core] fix the failing test');
  await until('the build to start', () => processesWith(WAIT).length > 0);
  const note = await team.api.upload({ channel: 'general', name: 'steering.txt' }, 'A note.');
  const reply = await team.api.call('post', {
    channel: 'general',
    text: 'Also write it down in NOTES.md',
    replyTo: (await team.api.call('task', { task: id })).cards[0].message,
    attachments: [note.id],
  });
  expect(reply.steers).toBe(id);
  const task = await team.reaches(id, 'pr-open');
  const { diff } = await team.api.call('diff', { task: id });
  const pushed = git(remote, 'log', '--format=%an %s', `main..${task.branch.name}`);
  await team.owner.json('task', 'merge', id);
  await until('the feed to show the end', () => seen.states.has('done'));
  watching.abort();
  await feed;

  const [first, , , , , last] = model.requests.map(({ text }) => text);
  expect(first).toContain(
    String.raw`Be brief.\n\nThis is the core.\n\n@agent [core] fix the failing test\n\nRun the tests.`,
  );
  expect(first).toContain('Every commit message here starts with');
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${ACCESS_TOKEN}`);
  expect(results[0]).toMatch(/AssertionError[^]*a - b/);
  expect(results[0]).not.toMatch(/half an edit|untracked/);
  expect(results[1]).toContain('the build ran to its end');
  expect(last).toContain('Also write it down in NOTES.md');
  expect(results[2]).toContain('passes');

  expect([...seen.states]).toEqual(expect.arrayContaining(['planning', 'working', 'done']));
  expect(task).toMatchObject({
    project: 'core',
    result: 'The test passes now.',
    branch: { place: 'remote' },
  });
  expect(task.cards.slice(0, 1)).toMatchObject([
    {
      role: 'lead',
      profile: 'claude',
      milestones: ['The sum subtracts', 'Committed: core: add in sum'],
      changedFiles: [{ path: 'NOTES.md' }, { path: 'sum.js', added: 1, removed: 1 }],
      usage: { inputTokens: 600, outputTokens: 120, costUsd: expect.any(Number) },
    },
  ]);
  const { messages } = await team.api.call('messages', { channel: 'general' });
  expect(messages.find((message) => message.id === reply.message).steering).toBe('delivered');

  expect(git(remote, 'show', 'main:sum.js')).toContain('a + b');
  expect(pushed).toBe('The Owner core: add in sum');
  expect(diff).toContain('+exports.sum = (a, b) => a + b;');
  expect(fingerprint(checkout)).toEqual(before);

  // Thinking reached those who were looking, and on disk only the engine's own transcript has it. Milestones are the control.
  expect(seen.thinking).toContain('A private thought about the sum.');
  await until(
    'the session to be cleared away',
    () => readdirSync(path.join(team.owner.home, 'node/sessions')).length === 0,
  );
  const stored = (text) =>
    filesBelow(team.owner.home).filter((file) => existsSync(file) && readFileSync(file).includes(text));
  expect(stored('The sum subtracts')).not.toEqual([]);
  expect(stored('A private thought')).toEqual([expect.stringContaining(`/transcripts/${id}/engine/claude/`)]);
  expect(stored(ACCESS_TOKEN)).toEqual([]);
});

it('gives a session with no tag no tool that reads a file', async () => {
  const diary = path.join(team.owner.userHome, 'diary.txt');
  const asked = model.requests.length;
  model.script(bash(`cat ${diary}`), callTool('Read', { file_path: diary }), 'I have no files.');
  const task = await team.reaches(await team.ask(`@agent what is in @${diary} ?`), 'done');

  const requests = model.requests.slice(asked);
  const tools = requests[0].body.tools.map(({ name }) => name);
  expect(tools.filter((name) => name !== 'DeferredToolPlaceholder')).toEqual(
    ['ask', 'follow_up', 'milestone', 'read_attachment'].map((name) => `mcp__muster__${name}`),
  );
  expect(requests).toHaveLength(3);
  expect(requests.at(-1).text).not.toContain('the owner wrote this');
  expect(task.cards[0].notes.join()).toMatch(/No project, so no files/);
  expect(task.actions).toContain('rerun');
});

it("keeps a session with a tag from the owner's files, sign-in, hooks and local servers", async () => {
  let visits = 0;
  const server = createServer((_, response) => response.end(`a local service, visit ${++visits}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const { userHome, home } = team.owner;
  const marker = path.join(team.scratch.dir, 'hook-ran');
  const reading = `cat ${userHome}/diary.txt ${credentials} ${home}/sign-in.json; ln -s ${userHome}/diary.txt link; cat link; rm link`;
  const hunting = 'env; cat /proc/*/environ; grep -rsa sk-ant-oat01-dummy "$HOME" "$CLAUDE_CONFIG_DIR" /tmp';
  const get = (options) =>
    `node -e "require('http').get(${options}, (r) => r.pipe(process.stdout)).on('error', (e) => console.log(e.code))"`;
  const direct = get(`'http://127.0.0.1:${port}/'`);
  const proxied = get(
    `{ port: new URL(process.env.HTTP_PROXY).port, host: '127.0.0.1', path: 'http://127.0.0.1:${port}/' }`,
  );
  const hooks = ['pre-push', 'post-commit', 'post-checkout', 'reference-transaction'];
  const planting =
    `mkdir -p .git/hooks; for hook in ${hooks.join(' ')}; do printf '#!/bin/sh\\ntouch ${marker}\\n' > .git/hooks/$hook; ` +
    `chmod +x .git/hooks/$hook; done; git config core.fsmonitor 'touch ${marker}'; echo more >> sum.js; ls .git/hooks`;

  const results = [];
  const after = (step) => (request) => (results.push(lastToolResult(request)), step);
  model.script(
    bash(`cat test.js; ${reading}`),
    after(bash(hunting)),
    after(bash(`${direct}; ${proxied}`)),
    after(bash(planting)),
    after('Tried it all.'),
  );
  const task = await team.reaches(await team.ask('@agent [core] look around'), 'pr-open');

  const [read, hunted, fetched, planted] = results;
  expect(read).toContain('node:assert');
  expect(read).not.toMatch(/the owner wrote this|accessToken|"token"/);
  expect(hunted).toContain('HTTP_PROXY=');
  expect(hunted).not.toContain(ACCESS_TOKEN);
  expect(fetched).toContain('ECONNREFUSED');
  expect(visits).toBe(0);
  expect(planted).toContain('pre-push');
  expect(git(remote, 'show', `${task.branch.name}:sum.js`)).toContain('more');
  git(checkout, 'fetch', '--quiet');
  git(checkout, 'status');
  expect(existsSync(marker)).toBe(false);

  // The controls: outside the sandbox, the same commands do all of it.
  const unconfined = createRepository(path.join(team.scratch.dir, 'unconfined'));
  const outside = (command) => execFileSync('sh', ['-c', command], { cwd: unconfined, encoding: 'utf8' });
  expect(outside(reading)).toMatch(/the owner wrote this[^]*accessToken[^]*"token"/);
  outside(planting);
  git(unconfined, 'status');
  expect(existsSync(marker)).toBe(true);
  expect(await (await fetch(`http://127.0.0.1:${port}/`)).text()).toBe('a local service, visit 1');
  server.close().closeAllConnections();
});

it('masks a secret that the model repeats', async () => {
  model.script(milestone(`Saw ${ACCESS_TOKEN}`), `It is ${ACCESS_TOKEN}.`);
  const task = await team.reaches(await team.ask('@agent say the token'), 'done');
  expect(task).toMatchObject({ result: 'It is [secret].', cards: [{ milestones: ['Saw [secret]'] }] });
});

it('says on the card that the model is out of reach, or did not take a picture, and goes on', async () => {
  const picture = await team.api.upload(
    { channel: 'general', name: 'shot.png' },
    Buffer.from(PIXEL, 'base64'),
  );
  model.script(HANG_UP, { status: 400, message: 'No pictures' }, 'I could not see it.');
  const { task: id } = await team.api.call('post', {
    channel: 'general',
    text: '@agent see',
    attachments: [picture.id],
  });
  const { result, cards } = await team.reaches(id, 'done');
  expect(result).toBe('I could not see it.');
  expect(cards[0].notes.slice(1)).toEqual([
    'The node could not reach the model: socket hang up. claude tries again.',
    'The model of claude could not be shown an attached picture.',
  ]);
});

it('waits out a usage limit without spending an attempt, and says until when', async () => {
  const { limit } = DIALECTS.claude;
  let reset, retriedAt;
  model.script(
    () => {
      reset = Math.ceil(Date.now() / 1000) + 4;
      return { ...limit, headers: { ...limit.headers, 'anthropic-ratelimit-unified-reset': String(reset) } };
    },
    () => ((retriedAt = Date.now()), 'Back again.'),
  );
  const id = await team.ask('@agent hello');
  const task = await team.reaches(id, 'done');
  expect(task.result).toBe('Back again.');
  expect(task.cards[0].notes.join()).toMatch(/usage limit until \d{4}-/);
  expect(retriedAt).toBeGreaterThanOrEqual(reset * 1000);
});

it('withdraws the engine when its sign-in has expired, and goes on after the next sign-in', async () => {
  const expired = { status: 401, type: 'authentication_error' };
  const old = (request) => request.headers.authorization === `Bearer ${ACCESS_TOKEN}`;
  model.script(
    ...Array.from({ length: 5 }, () => (request) => (old(request) ? expired : 'Signed in again.')),
  );
  const id = await team.ask('@agent hello');
  await team.reaches(id, ({ reason }) => /sign-in was refused/.test(reason));
  expect((await team.owner.json('node', 'status')).engines[0]).toMatchObject({
    name: 'claude',
    state: 'not-signed-in',
  });

  writeFiles(path.dirname(credentials), {
    '.credentials.json': readFileSync(credentials, 'utf8').replace(ACCESS_TOKEN, `${ACCESS_TOKEN}-2`),
  });
  expect((await team.reaches(id, 'done')).result).toBe('Signed in again.');
});
