import { readdirSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { createSampleRepository } from '../../src/demo/sample.ts';
import { folder } from '../engines/harness.ts';
import { commitFiles, git } from '../support/repository.ts';

it('makes a repository on main with one failing test', async () => {
  const dir = path.join(folder(), 'new/sample');
  await createSampleRepository(dir);
  expect(git(dir, 'status', '--porcelain', '--branch')).toBe('## main');
  const { stdout } = await execa(process.execPath, ['--test', '--test-reporter=tap'], {
    cwd: dir,
    reject: false,
  });
  expect(stdout).toContain('# pass 1\n# fail 1');
});

it('keeps what is there, however often it is called', async () => {
  const parent = folder();
  const dir = path.join(parent, 'sample');
  await Promise.all([createSampleRepository(dir), createSampleRepository(dir)]);
  const head = commitFiles(dir, { 'total.js': 'changed' });
  await createSampleRepository(dir);
  expect(git(dir, 'rev-parse', 'HEAD')).toBe(head);
  expect(readdirSync(parent)).toEqual(['sample']);
});

it('refuses a folder that holds other files', async () => {
  await expect(createSampleRepository(folder({ 'README.md': 'mine' }))).rejects.toThrow('empty folder');
});
