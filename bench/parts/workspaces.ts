import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import path from 'node:path';
import { resolveFolders } from '../../src/node/workspaces/folders.ts';
import { createWorkspaces, type Workspaces } from '../../src/node/workspaces/workspaces.ts';
import { proveSandbox } from '../../src/sandbox/prove.ts';
import type { Sandbox } from '../../src/sandbox/sandbox.ts';
import { createRemote, createRepository, git, writeFiles } from '../../test/support/repository.ts';
import { type Figure, median, type Part, sample, timed } from '../figures.ts';

const FILES = { small: 200, large: 20_000 };
const FILES_IN_A_FOLDER = 20;

/** About 2 KB that compress as source code does, and differ from file to file. */
function sourceText(index: number): string {
  const word = (line: number) => createHash('md5').update(`${index} ${line}`).digest('hex').slice(0, 12);
  return Array.from(
    { length: 40 },
    (_, line) => `export const value${line} = compute('${word(line)}');\n`,
  ).join('');
}

/** A packed checkout with a remote on the same disk. Half of its files are in `app`. */
function createCheckout(home: string, files: number): string {
  const checkout = createRepository(path.join(home, 'code/project'), {});
  const additions = Array.from({ length: files }, (_, index) => {
    const folder = Math.floor(index / FILES_IN_A_FOLDER);
    const text = sourceText(index);
    return `M 644 inline ${folder % 2 ? 'app' : 'lib'}/${folder}/${index}.js\ndata ${text.length}\n${text}`;
  });
  const input = `commit refs/heads/main\ncommitter owner <owner@example.com> 0 +0000\ndata 0\n${additions.join('')}`;
  execFileSync('git', ['fast-import', '--quiet'], { cwd: checkout, input, env: { PATH: process.env.PATH } });
  git(checkout, 'repack', '-adq');
  createRemote(checkout, path.join(home, 'remote.git'));
  git(checkout, 'reset', '--hard', '--quiet');
  return checkout;
}

async function measure(home: string, sandbox: Sandbox, files: number, samples: number): Promise<Figure[]> {
  const checkout = createCheckout(home, files);
  const places = { ownerHome: home, musterHome: path.join(home, '.muster') };
  const grants = {
    roots: [{ path: checkout, channels: ['general'], readOnly: false }],
    maps: [],
    clones: [],
  };
  const ownerEnv = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  let count = 0;

  // Nothing is deleted until the end, and the disk is at rest before each measurement: either would slow the next.
  const timedAtRest = (work: () => unknown) => {
    execFileSync('sync', ['-f', home]);
    return timed(work);
  };
  const open = (workspaces: Workspaces, dir: string) =>
    timedAtRest(async () => {
      const project = { dirs: [dir], readDirs: [], repo: null, base: null };
      const resolved = await resolveFolders(project, 'general', grants, places);
      if (!resolved.usable) throw new Error(resolved.reason);
      const task = `task-${++count}`;
      await workspaces.open({
        task,
        branch: `muster/${task}`,
        agent: 'build/one',
        folders: resolved.folders,
      });
    });
  async function firstAndLater(dir: string) {
    const own = path.join(places.musterHome, String(++count));
    const workspaces = createWorkspaces({ dir: own, sandbox, secrets: () => [], ownerEnv });
    return [await open(workspaces, dir), await open(workspaces, dir)];
  }

  const runs = await sample(samples, async () => ({
    worktree: await timedAtRest(() =>
      git(checkout, 'worktree', 'add', '-q', path.join(home, `tree-${++count}`)),
    ),
    times: [...(await firstAndLater(checkout)), ...(await firstAndLater(path.join(checkout, 'app')))],
  }));
  const against = { name: 'git worktree add', value: median(runs.map(({ worktree }) => worktree)) };
  return ['first task', 'later task', 'half of them, first task', 'half of them, later task'].map(
    (name, index) => ({
      name: `workspace, ${files} files, ${name}, p50`,
      value: median(runs.map(({ times }) => Number(times[index]))),
      unit: 'ms',
      against,
    }),
  );
}

/** From a project's folders to a workspace that is ready, in turns with git's own way to a second checkout. */
export const workspaces: Part = async ({ dir }, { samples }) => {
  const proof = await proveSandbox({ scratchDir: path.join(dir, 'sandbox') });
  if (!proof.holds) throw new Error(`${proof.cause} ${proof.mend}`);
  const at = (size: keyof typeof FILES, count: number) =>
    measure(writeFiles(path.join(dir, size), {}), proof.sandbox, FILES[size], Math.ceil(count));
  try {
    return [...(await at('small', samples / 5)), ...(await at('large', samples / 20))];
  } finally {
    await proof.sandbox.close();
  }
};
