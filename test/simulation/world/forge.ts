// The forge as one run of a node reaches it.

import { conflictRefusal, ForgeError } from '../../../src/forges/forge.ts';
import { SECOND } from '../../../src/protocol/limits.ts';
import type { Computer } from './computer.ts';
import type { Commit, PullRequest } from './remote.ts';
import type { Simulation } from './simulation.ts';

const repository = 'forge/site';

/** Does something to the remote for a task. If it rejects, that may have happened, or may still happen. */
export async function affect<Result>(
  sim: Simulation,
  run,
  task: string,
  work: () => Result,
): Promise<Result> {
  const { clock, chance } = sim;
  sim.emit('effect', run.shift.link.boot, task);
  const isLate = sim.happens('effect lands late');
  const isLost = isLate || sim.happens('answer to an effect lost');
  let result: Result;
  // Once it is sent, it lands whatever becomes of the node.
  const delay = isLate ? chance.span(100, 30 * SECOND) : chance.span(2, 200);
  clock.after(delay, sim.outside, () => (result = work()));
  await clock.sleep(isLate ? SECOND : delay + chance.span(2, 100));
  if (isLost) throw new ForgeError('The forge does not answer.', Date.now() + SECOND);
  return result;
}

export function createForge(sim: Simulation, computer: Computer, run) {
  const { clock, chance, remote } = sim;
  const find = ({ url }): PullRequest => remote.pulls[Number(url) - 1];

  function mustBeReachable(): void {
    const wait = remote.limitedUntil - clock.time();
    if (wait > 0) throw new ForgeError('The rate limit is reached.', Date.now() + wait);
    if (run.process.cutOff) throw new ForgeError('The forge cannot be reached.', Date.now() + 2 * SECOND);
    if (computer.signedOut) throw new ForgeError('The token is refused.', null);
  }

  async function read<Result>(work: () => Result): Promise<Result> {
    mustBeReachable();
    const result = work();
    await clock.sleep(chance.span(5, 500));
    return result;
  }

  async function write<Result>(branch: string, work: () => Result): Promise<Result> {
    mustBeReachable();
    return affect(sim, run, branch.split('/')[1], work);
  }

  const shownHead = ({ state, stale, head }: PullRequest) =>
    state === 'open' && clock.time() < stale?.until ? stale.head : head;
  const statusOf = (pull: PullRequest) => {
    const { state, mergedAs } = pull;
    return { state, mergedAs, head: shownHead(pull).id, closedBecause: null };
  };
  const checksOf = ({ checkedAt, passes }: Commit) =>
    checkedAt === null ? 'none' : clock.time() < checkedAt ? 'pending' : passes ? 'passed' : 'failed';

  function inspect(pull: PullRequest) {
    sim.emit('looked', computer, pull);
    const head = shownHead(pull);
    const checks = checksOf(head);
    const failed = checks === 'failed' ? [{ name: 'test', log: async () => 'It failed.' }] : [];
    return { ...statusOf(pull), checks, failed, conflict: head.conflicts, feedback: [...pull.comments] };
  }

  function merge(given, commit: string) {
    const pull = find(given);
    if (pull.head.id !== commit && !sim.sabotage.unpinned) return { type: 'head-moved' };
    if (pull.state === 'closed') return { type: 'refused', reason: 'It is closed.' };
    if (pull.state === 'open') {
      if (pull.head.conflicts) return conflictRefusal(given);
      if (sim.happens('merge refused')) return { type: 'refused', reason: 'The branch is protected.' };
      if (sim.happens('merge put off')) return { type: sim.chance.pick(['not-yet', 'queued']) };
      remote.merge(pull, computer);
    }
    return { type: 'merged', commit: pull.mergedAs };
  }

  return {
    repository,
    check: () => read(() => {}),
    open: ({ branch, base, head }) =>
      write(branch, () => {
        const { number } = remote.open(branch, head, run.shift.link.boot);
        return { forge: remote.kind, repository, number, url: String(number), branch, base, head };
      }),
    status: (pull) => read(() => statusOf(find(pull))),
    inspect: (pull) => read(() => inspect(find(pull))),
    comment: ({ branch }) => write(branch, () => {}),
    approve: ({ branch }) => write(branch, () => {}),
    merge: (pull, commit: string) => write(pull.branch, () => merge(pull, commit)),
  };
}
