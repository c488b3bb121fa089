import { expect, it } from 'vitest';
import { GitError, quietEnv, run } from '../../src/git/run.ts';
import { createRepository } from '../support/repository.ts';
import { scratch } from './scratch.ts';

const env = quietEnv({ PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_DIR: '/nowhere' });
const HANG = ['-c', 'alias.hang=!sleep 1000', 'hang'];

it('ignores a repository that the environment names', async () => {
  const dir = createRepository(scratch());
  expect(await run({ dir, env }, ['rev-parse', '--show-toplevel'])).toBe(dir);
});

// The child holds git's output open, so these settle only once it has ended too.
it('ends git and its children when the time is up', async () => {
  await expect(run({ dir: scratch(), env }, HANG, { timeoutMs: 200 })).rejects.toThrow(
    'no answer within 0.2 s',
  );
});

it('ends git and its children when it is told to', async () => {
  const signal = AbortSignal.timeout(200);
  await expect(run({ dir: scratch(), env, signal }, HANG)).rejects.toMatchObject({ name: 'TimeoutError' });
});

it('says so when there is no git', async () => {
  const failure = run({ dir: '/', env: { PATH: scratch() } }, ['version']);
  await expect(failure).rejects.toThrow(GitError);
  await expect(failure).rejects.toThrow('git could not be started');
});
