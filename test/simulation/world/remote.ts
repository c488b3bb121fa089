// The project's repository and its pull requests, as they really are. People reach it directly, and nodes through `forge.ts`.

import { SECOND } from '../../../src/protocol/limits.ts';
import type { Simulation } from './simulation.ts';

export interface Commit {
  id: string;
  parent: Commit | null;
  /** The agents whose work it holds. None if a person made it. */
  authors: string[];
  isFix: boolean;
  /** What its checks, or the check command, make of it. */
  passes: boolean;
  /** When the forge's checks end. Null if none ever starts. */
  checkedAt?: number | null;
  conflicts: boolean;
}

export interface PullRequest {
  number: number;
  branch: string;
  task: string;
  openedWith: string;
  state: 'open' | 'merged' | 'closed';
  head: Commit;
  mergedAs: string | null;
  comments: { id: string; author: string; text: string; place: null }[];
  /** An earlier head that the forge still shows. */
  stale?: { head: Commit; until: number };
}

/** A commit and all before it on its branch. */
export const lineOf = (commit: Commit | null): Commit[] => (commit ? [commit, ...lineOf(commit.parent)] : []);

export function createRemote(sim: Simulation) {
  const { clock, chance } = sim;
  const commits = new Map<string, Commit>();
  const branches = new Map<string, Commit>();
  const pulls: PullRequest[] = [];
  let made = 0;
  const newId = () => String(++made).padStart(8, '0').padEnd(40, 'f');
  const openOn = (branch: string) => pulls.find((pull) => pull.branch === branch && pull.state === 'open');

  const remote = {
    kind: chance.odds(0.75) ? 'gitea' : 'git',
    /** The base branch, oldest first. */
    base: [newId()],
    limitedUntil: 0,
    commits,
    branches,
    pulls,

    commit(parent: Commit | null, authors: string[], { isFix = false, resolves = false } = {}): Commit {
      const passes = !(sim.mix.needsFix && !parent) && !sim.happens('check fails');
      const conflicts = !resolves && Boolean(parent?.conflicts);
      const commit = { id: newId(), parent, authors, isFix, passes, conflicts };
      commits.set(commit.id, commit);
      return commit;
    },

    push(branch: string, head: Commit): void {
      sim.trace(() => `${branch} is at ${head.id.slice(0, 8)}`);
      branches.set(branch, head);
      const isChecked = remote.kind !== 'git' && !sim.happens('no check starts');
      head.checkedAt = isChecked ? clock.time() + chance.span(200, 5 * SECOND) : null;
      const pull = openOn(branch);
      if (!pull) return;
      if (sim.happens('forge shows an old head'))
        pull.stale = { head: pull.head, until: clock.time() + chance.span(200, 10 * SECOND) };
      pull.head = head;
    },

    /** As the forges do it: the branch's open one, or the one that this very request has opened before. */
    open(branch: string, openedWith: string, boot: string): PullRequest {
      const known = openOn(branch) ?? pulls.find((pull) => pull.openedWith === openedWith);
      if (known) return known;
      const [number, task, head] = [pulls.length + 1, branch.split('/')[1], branches.get(branch)];
      pulls.push({ number, branch, task, openedWith, head, state: 'open', mergedAs: null, comments: [] });
      sim.emit('opened', pulls.at(-1), boot);
      return pulls.at(-1);
    },

    advanceBase: () => void remote.base.push(newId()),

    /** `computer` is undefined if a person does it. */
    merge(pull: PullRequest, computer?): void {
      [pull.state, pull.mergedAs] = ['merged', newId()];
      remote.base.push(pull.mergedAs);
      sim.emit('merged', pull, computer);
    },
  };
  return remote;
}
