import path from 'node:path';
import type { Workspace } from '../../../src/node/workspaces/workspace.ts';
import { type Files, git } from '../../support/repository.ts';
import { computer, withCheckout, withRemote } from './computer.ts';

const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n9\n';
const FILES = {
  'lib/text': LINES,
  'lib/old': 'old\n',
  'lib/vendor/code': 'code\n',
  outside: 'outside\n',
  '.gitignore': '*.log\n',
};
const HELPERS = 'c() { echo "${2:-$1}" >$1; git add $1; git commit -qm "$1"; };';

export const VIEWS = [
  { view: 'whole', remote: true },
  { view: 'whole', remote: false },
  { view: 'partial', remote: true },
  { view: 'partial', remote: false },
  { view: 'guarded', remote: true },
];

export async function bundleOf(workspace: Workspace): Promise<Buffer> {
  const checkpoint = await workspace.checkpoint(null);
  if (checkpoint.type !== 'taken') throw new Error(JSON.stringify(checkpoint));
  return checkpoint.bundle;
}

/** Computers with checkouts of one repository at different paths. Their sessions work in `lib`. */
export function team({ view, remote } = { view: 'whole', remote: true }, files: Files = {}) {
  const first = (remote ? withRemote : withCheckout)({ ...FILES, ...files });
  const origin = remote ? path.join(first.top, 'forge/app.git') : first.app;

  function member(owner: ReturnType<typeof computer>, app: string, seen = view) {
    const project = {
      dirs: [seen === 'partial' ? path.join(app, 'lib') : app],
      readDirs: seen === 'guarded' ? [path.join(app, 'lib/vendor')] : [],
    };
    async function open(task: string, bundle: Buffer | undefined, uncommitted: 'restore' | 'commit') {
      const checkpoint = bundle && (async () => bundle);
      const workspace = await owner.open(project, task, undefined, { checkpoint, uncommitted });
      return { ...workspace, sh: (script: string) => workspace.sh(`${HELPERS} cd ${app}/lib; ${script}`) };
    }
    return {
      owner,
      app,
      landsIn: remote ? origin : app,
      lead: (bundle?: Buffer) => open('one', bundle, 'restore'),
      share: (bundle?: Buffer, name = 's1') => open(`one-${name}`, bundle, 'commit'),
    };
  }

  function join(agent = 'build/desktop', seen = view) {
    const owner = computer(agent);
    const app = path.join(owner.code, 'copy');
    git(owner.code, 'clone', '-q', origin, app);
    git(app, 'config', 'user.name', agent);
    if (!remote) git(app, 'remote', 'remove', 'origin');
    return member(owner, app, seen);
  }
  return { laptop: member(first, first.app), join, origin };
}

/** The subject and the agent of each commit on a branch, oldest first. */
export const history = (dir: string, branch = 'muster/one') =>
  git(
    dir,
    'log',
    '--reverse',
    '--topo-order',
    '--format=%s by %(trailers:key=Muster-Agent,valueonly,separator=%x2C)',
    `main..${branch}`,
  ).split('\n');

export const changed = (dir: string, branch = 'muster/one') =>
  git(dir, 'diff', '--name-only', `main...${branch}`).replaceAll('\n', ' ');
