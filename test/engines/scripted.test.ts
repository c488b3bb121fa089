import { readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { SAMPLE, SAMPLE_FILES } from '../../src/demo/sample-files.ts';
import { createSampleRepository } from '../../src/demo/sample.ts';
import { scriptedEngine } from '../../src/engines/scripted.ts';
import { commitFiles, createRepository, git } from '../support/repository.ts';
import { folder, idle, until, useSandbox } from './harness.ts';

const sandbox = useSandbox();
const scripted = () => scriptedEngine({ home: folder(), env: {} });

it("fixes the sample's test, commits, and acknowledges steering", async () => {
  const project = folder();
  await createSampleRepository(project);
  const session = await sandbox.start(scripted(), { project });
  session.send('Fix the failing test');
  await until(() => session.of('step-done')[0]);
  session.send('Hurry', 'Hurry');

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

const FIXED = { ...SAMPLE_FILES, [SAMPLE.file]: SAMPLE_FILES[SAMPLE.file].replace(SAMPLE.fault, SAMPLE.fix) };

it.each([
  ['approves its own fix of the sample', createSampleRepository, FIXED, [true]],
  ['gives no verdict on any other change to it', createSampleRepository, { ...FIXED, 'more.js': '' }, []],
  ['gives none where the sample takes the place of a real project', createRepository, FIXED, []],
])('%s', async (_, create, files, expected) => {
  const project = folder();
  await create(project);
  commitFiles(project, files);
  const verdicts = [];
  const handlers = { review: (approves) => void verdicts.push(approves) };
  const outcome = await (await sandbox.start(scripted(), { project, handlers })).ask('Approve this');
  expect([verdicts, outcome.type]).toEqual([expected, expected.length > 0 ? 'idle' : 'failed']);
});
