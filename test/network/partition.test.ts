import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { readStatus } from '../../src/node/status.ts';
import { homeAt } from '../../src/system/home.ts';
import { writeFiles } from '../support/repository.ts';
import { signInOf, until } from '../support/team.ts';
import { createTwoHosts } from './namespaces.ts';
import { machineLink, putToWork, resultOf, scratchFolder, serve } from './tools.ts';

/** The status that a plain HTTP request from that host gets. */
function plainStatus({ within: [program, ...words] }, url: string, token: string): string {
  const script = `fetch(process.argv[1], { headers: { authorization: 'Bearer ${token}' } }).then((r) => console.log(r.status))`;
  return String(execFileSync(program, [...words, process.execPath, '-e', script, url])).trim();
}

it('a node on another host joins over TLS, works, and delivers once after a partition', async () => {
  const scratch = scratchFolder();
  const { server, laptop } = await createTwoHosts();
  const owner = scratch.installation('owner', {}, server.within);
  const computer = scratch.installation('laptop', {}, laptop.within);
  await serve(owner, 'up', '--no-node', '--listen', '0.0.0.0');
  const link = await machineLink(owner);
  expect(link).toMatch(/^https:\/\/192\.0\.2\.1:4600\/join#[\w-]{43}\.[\w-]{43}$/);
  await putToWork(owner, computer, link);
  expect(await resultOf(owner, 'across')).toBe('puppet: across');

  const { token } = signInOf(computer).node;
  expect(plainStatus(laptop, 'http://192.0.2.1:4600/api/me', token)).toBe('400');
  expect(plainStatus(server, 'http://127.0.0.1:4600/api/me', token)).toBe('200');

  const dir = writeFiles(path.join(scratch.dir, 'shared'), {});
  await owner.json('channel', 'set', 'general', 'lease', '15s');
  await owner.json('project', 'add', 'general', 'here', '--dir', dir);
  await computer.json('node', 'grant', dir);
  const work = '!sh echo started >> starts; until test -e go; do sleep 0.2; done; echo finished';
  const { task: id } = await owner.json('say', 'general', `@build [here]\n${work}`);
  const starts = () => readFileSync(path.join(dir, 'starts'), 'utf8');
  await until('the engine', starts);

  const following = owner.start('log', 'general', '--follow', '--json');
  server.ip('link set cable down');
  writeFiles(dir, { go: '' });
  const job = path.join(computer.home, 'node/sessions', `task.${id}`, 'job.json');
  await until('the result to be on disk', () => readFileSync(job, 'utf8').includes('"type": "finished"'));
  await until('the node to notice', async () => !(await readStatus(homeAt(computer.home))).connected);
  const show = () => owner.json('task', 'show', id);
  await following.says(/stopped answering/);
  expect((await show()).result).toBeNull();

  server.ip('link set cable up');
  await following.says(/puppet: finished/);
  expect(await resultOf(owner, 'again')).toBe('puppet: again');
  expect(await show()).toMatchObject({ result: 'puppet: finished', cards: [{ state: 'done' }] });
  expect(starts()).toBe('started\n');
  const kinds = (await owner.json('log', 'general')).map(({ kind }) => kind);
  expect(kinds).toEqual(['text', 'card', 'text', 'card', 'text', 'card']);
}, 180_000);
