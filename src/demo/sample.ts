import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { SAMPLE_FILES } from './sample-files.ts';

/** Makes `dir` a small repository with one failing test. A repository that is there already is left as it is. */
export async function createSampleRepository(dir: string): Promise<void> {
  const isThere = () => existsSync(path.join(dir, '.git'));
  if (isThere()) return;
  await mkdir(dir, { recursive: true });
  if ((await readdir(dir)).length > 0 && !isThere()) {
    throw new Error(`${dir} already holds other files. Choose an empty folder for the sample repository.`);
  }
  // Built beside its place and then moved, so that it is never found half made.
  const draft = await mkdtemp(`${path.resolve(dir)}.draft-`);
  try {
    await commitSample(draft);
    await rename(draft, dir);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!isThere()) throw error;
  }
}

/** Gives the sample a bare remote beside it, and gives that remote's path. */
export async function addSampleRemote(dir: string): Promise<string> {
  const remote = `${dir}.git`;
  await gitIn(dir)`git clone --bare . ${remote}`;
  await gitIn(dir)`git remote add --fetch origin ${remote}`;
  return remote;
}

/** None of the owner's git settings apply: they may ask for a signature or run hooks. */
const gitIn = (cwd: string) =>
  execa({ cwd, extendEnv: false, env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' } });

async function commitSample(cwd: string) {
  for (const [name, text] of Object.entries(SAMPLE_FILES)) await writeFile(path.join(cwd, name), text);
  const git = gitIn(cwd);
  await git`git init --initial-branch=main`;
  await git`git add .`;
  await git`git -c user.name=Muster -c user.email=muster@localhost commit -m ${'Add the basket total'}`;
}
