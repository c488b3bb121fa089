import { readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { createSampleRepository } from '../../src/demo/sample.ts';
import { scriptedEngine } from '../../src/engines/scripted.ts';
import { createRepository, git } from '../support/repository.ts';
import { folder, idle, until, useSandbox } from './harness.ts';

const sandbox = useSandbox();
const scripted = () => scriptedEngine({ home: folder(), env: {} });

it("fixes the sample's test, commits, and acknowledges steering", async () => {
  const project = folder();
  await createSampleRepository(project);
  const session = await sandbox.start(scripted(), { project });
  session.send('Fix the failing test');
  await until(() => session.of('step-done')[0]);
  session.send('Hurry');

  expect(await session.outcome()).toEqual(idle(expect.stringMatching(/got your reply.*Fixed.*scripted/s)));
  expect((await execa(process.execPath, ['--test'], { cwd: project })).exitCode).toBe(0);
  expect(git(project, 'show', '--name-only', '--format=')).toBe('total.js');
  expect(git(project, 'status', '--porcelain')).toBe('');
  expect(session.of('step-done')).toHaveLength(4);
  expect(session.milestones).toEqual([expect.stringContaining('Found the cause'), 'Read your reply']);
  expect(session.activity('thinking').join('')).toContain('I am scripted');
});

it("commits only a note in any other project, without the channel's instructions", async () => {
  const project = createRepository(folder());
  const session = await sandbox.start(scripted(), { project });
  const outcome = await session.ask('A private instruction\n\nAdd a $(login) page', 'Add a $(login) page');

  expect(outcome).toEqual(idle(expect.stringMatching(/cannot do this.*scripted/s)));
  expect(git(project, 'show', '--name-only', '--format=')).toBe('MUSTER-NOTE.md');
  const note = readFileSync(path.join(project, 'MUSTER-NOTE.md'), 'utf8');
  expect(note).toContain('> Add a $(login) page');
  expect(note).not.toContain('private');
});

it('is ready without a key, and only answers when there is no project', async () => {
  expect(await sandbox.detect(scripted())).toEqual({ state: 'ready' });
  const session = await sandbox.start(scripted());
  expect(await session.ask('Hello')).toEqual(idle(expect.stringContaining('scripted')));
  expect(session.activity('tool')).toEqual([]);
});
