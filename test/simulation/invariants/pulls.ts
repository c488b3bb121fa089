// Judged by what the forge and the engines saw.

import { isIn } from '../../../src/views/snapshots.ts';
import { type Commit, lineOf } from '../world/remote.ts';
import type { Simulation } from '../world/simulation.ts';

const isHolder = (sim: Simulation, part: string, boot: string) =>
  sim.store.actor(part).context.lease.holder?.boot === boot;

/** No fence reaches a request that a former holder has already sent, and the first may have ended before it lands. */
export function onePullRequestPerTask(sim: Simulation): void {
  const tasks = new Set<string>();
  sim.on('opened', ({ task }, boot) => {
    if (tasks.has(task) && isHolder(sim, `task.${task}`, boot)) sim.fail(`Two pull requests for ${task}.`);
    tasks.add(task);
  });
}

export function nobodyWatchesTheirOwnWork(sim: Simulation): void {
  sim.on('looked', ({ identity }, { head, task }) => {
    if (lineOf(head).some(({ isFix, authors }) => !isFix && authors.includes(identity)))
      sim.fail(`Own work: ${identity} watches ${task}, of which it is an author.`);
  });
}

/** Unless an admin ordered it, an agent merges only a green commit with a verdict, all of it approved by others. */
export function onlyReviewedWorkIsMerged(sim: Simulation): void {
  const approvals: { by: string; commit: Commit }[] = [];
  const [ordered, approved] = [new Set<Commit>(), new Set<Commit>()];
  sim.on('admin: merge', (commit) => ordered.add(commit));
  sim.on('admin: confirm', (commit) => approvals.push({ by: 'owner', commit }));
  sim.on('verdict', (by, commit, approves) => {
    if (!approves) return;
    approvals.push({ by, commit });
    approved.add(commit);
  });

  sim.on('merged', ({ head, task }, computer) => {
    if (!computer) return;
    if (ordered.has(head)) return sim.count('merge on an order');
    sim.count('merge by a watcher');
    const what = `${computer.identity} merged ${head.id.slice(0, 8)} of ${task}`;
    if (!approved.has(head)) sim.fail(`Unreviewed: ${what}, which has no approving verdict.`);
    if (!head.passes) sim.fail(`Not green: ${what}.`);
    if (computer.settings.pullRequests !== 'merge') sim.fail(`Against its owner's setting, ${what}.`);
    for (const each of lineOf(head)) {
      if (!approvals.some(({ by, commit }) => !each.authors.includes(by) && lineOf(commit).includes(each)))
        sim.fail(`Own work: ${what}, though only its author has approved ${each.id.slice(0, 8)}.`);
      if (each.isFix) sim.count('merge of a confirmed fix');
    }
  });
}

/** A comment counts as done only once a session has answered it, and no later holder gives it to another. */
export function commentsAreActedOnOnce(sim: Simulation): void {
  const had = new Map<unknown, string[]>();
  const [answered, done] = [new Set<string>(), new Set<string>()];
  sim.on('received', (session, text) => {
    for (const [, id] of text.matchAll(/\(\((\w+)\)\)/g)) {
      had.set(session, [...(had.get(session) ?? []), id]);
      if (done.has(id) && isHolder(sim, session.part, session.run.shift.link.boot))
        sim.fail(`Comment doubled: ${id} was given to a session after it was done.`);
    }
  });
  sim.on('result', (session) => had.get(session)?.forEach((id) => answered.add(id)));
  sim.on('step', ({ event }, before) => {
    const report = event.reports?.find(({ outcome }) => outcome?.type === 'fixed');
    if (!report || !isIn(before, 'open') || report.number !== before.context.current.number) return;
    for (const id of before.context.current.duty.feedback) {
      if (!answered.has(id)) sim.fail(`Comment missed: ${id} counts as done, and no session answered it.`);
      sim.count('comment acted on');
      done.add(id);
    }
  });
}
