import { GitError, run } from './run.ts';

/** The first that can be told to ignore the owner's global configuration. */
const OLDEST = { major: 2, minor: 32 };

/** Throws `GitError` if git is missing or too old. */
export async function checkGit(env: NodeJS.ProcessEnv): Promise<void> {
  const version = /\d+\.\d+/.exec(await run({ dir: '/', env }, ['version']))?.[0] ?? '0';
  const [major = 0, minor = 0] = version.split('.').map(Number);
  if (major < OLDEST.major || (major === OLDEST.major && minor < OLDEST.minor)) {
    throw new GitError(
      `this computer has git ${version}, and Muster needs ${OLDEST.major}.${OLDEST.minor} or later`,
    );
  }
}
