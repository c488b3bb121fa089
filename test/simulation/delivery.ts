// What people do about pull requests and deploys.

import { repliesIn } from '../../src/machines/lease.ts';
import { taskOfPart } from '../../src/protocol/ids.ts';
import { MINUTE } from '../../src/protocol/limits.ts';
import { isIn } from '../../src/views/snapshots.ts';
import { call, PROJECT, setRole, TARGETS } from './team.ts';
import { forAWhile, press } from './workload.ts';
import type { PullRequest } from './world/remote.ts';
import type { Simulation } from './world/simulation.ts';

const watchOf = (sim: Simulation, { task }: PullRequest) => sim.store.actor(`watch.${task}-w1`);

/** People learn of a pull request from its watch's card. */
const openPulls = (sim: Simulation) =>
  sim.remote.pulls.filter(
    (pull) => pull.state === 'open' && watchOf(sim, pull)?.context.pull?.number === pull.number,
  );

const onPull = (act: (sim: Simulation, pull: PullRequest) => unknown) => (sim: Simulation) => {
  const pull = sim.chance.pick(openPulls(sim));
  return pull && (act(sim, pull) ?? true);
};

/** An admin's word on the commit that they have looked at. */
const vouch =
  (route: string) =>
  (sim: Simulation, { task, head }: PullRequest) => {
    sim.emit(`admin: ${route}`, head);
    return call(sim, route, { task, commit: head.id });
  };

const push = onPull(({ remote }, { branch, head }) => remote.push(branch, remote.commit(head, [])));

const comment = onPull((sim, pull) => {
  const id = sim.chance.id(6);
  if (sim.remote.kind !== 'git') pull.comments.push({ id, author: 'writer', text: `((${id}))`, place: null });
});

const mergeByHand = onPull(({ remote }, pull) => remote.merge(pull));
const close = onPull((_sim, pull) => (pull.state = 'closed'));

export const PULL_DEEDS = {
  comment: { weight: 10, act: comment },
  'comment during a fix': { weight: 3, moment: 'watch: open.watching.held.fixing', act: comment },
  push: { weight: 3, act: push },
  'push during a merge': { weight: 4, moment: 'watch: open.watching.held.merging', act: push },
  'push during a confirmation': { weight: 4, moment: 'watch: open.watching.held.confirmingFixes', act: push },
  'cause a conflict': { weight: 4, act: onPull((_sim, { head }) => (head.conflicts = true)) },
  'merge by hand': { weight: 1, act: mergeByHand },
  close: { weight: 1, act: close },
  'order a merge': { weight: 3, act: onPull(vouch('merge')) },
  confirm: { weight: 3, moment: 'watch: open.watching.held.confirmingFixes', act: onPull(vouch('confirm')) },
  'retry a watch': { weight: 2, act: press('retry', 'prOpen') },
  'stop a watch': { weight: 2, act: press('stop', 'prOpen') },
};

const deploy = (sim: Simulation) =>
  call(sim, 'deploy', { tag: PROJECT, target: sim.chance.pick(TARGETS), key: sim.chance.id(6) });

const onDeploy =
  (route: string, input = {}) =>
  (sim: Simulation) => {
    const found = sim.chance.pick(sim.store.actors('deploy').filter((each) => !isIn(each, 'ended')));
    return found && call(sim, route, { task: taskOfPart(found.context.id), ...input });
  };

export const DEPLOY_DEEDS = {
  deploy: { weight: 8, act: deploy },
  'merge, and deploy the head': {
    weight: 6,
    act: onPull((sim, pull) => {
      sim.remote.merge(pull);
      sim.remote.advanceBase();
      return deploy(sim);
    }),
  },
  'merge by hand': { weight: 5, act: mergeByHand },
  close: { weight: 1, act: close },
  'cancel a deploy': { weight: 3, act: onDeploy('cancelDeploy') },
  'stop a deploy': { weight: 3, act: onDeploy('stop', { force: true }) },
  release: { weight: 2, moment: 'deploy: outcomeUnknown', act: onDeploy('release') },
  'take the permission to deploy away': {
    weight: 6,
    act: forAWhile(
      (sim, agent) => setRole(sim, agent, 'allowed', false),
      (sim, agent) => setRole(sim, agent, 'allowed', true),
    ),
  },
};

/** Nobody merges over a comment or a reply that a watcher could still act on, so one that is missed shows. */
function isLeftToPerson(watch, pull: PullRequest): boolean {
  const { lease, handled, answered, standing } = watch.context;
  if (isIn(watch, 'seeking')) return standing.revision >= 0 && lease.candidates.length === 0;
  return (
    isIn(watch, 'held.readyForPerson') &&
    pull.comments.every(({ id }) => handled.includes(id)) &&
    repliesIn(lease.steering).length === answered
  );
}

/** Once faults have stopped: confirms and merges what is left to a person, and releases what no computer will report on. */
export async function tidyDelivery(sim: Simulation): Promise<void> {
  for (const pull of openPulls(sim)) {
    const watch = watchOf(sim, pull);
    if (pull.state === 'open' && isLeftToPerson(watch, pull)) sim.remote.merge(pull);
    const confirmation = sim.store.actor(`confirmation.${pull.task}-c${watch.context.confirmations}`);
    const nobodyReviews = confirmation?.context.lease.candidates.every(({ name }) =>
      sim.computers.some(({ identity, settings }) => identity === name && settings.pullRequests === 'watch'),
    );
    if (nobodyReviews && isIn(confirmation, 'seeking')) await vouch('confirm')(sim, pull);
  }
  for (const watch of sim.store.actors('watch')) {
    if (isIn(watch, 'needsInput')) await call(sim, 'retry', { task: taskOfPart(watch.context.id) });
    if (isIn(watch, 'held.waitingForFirstCheck')) sim.clock.skip(5 * MINUTE);
  }
  for (const { context, state, at } of sim.store.actors('deploy')) {
    if (state === 'outcomeUnknown' && (!context.lease.holder || sim.clock.now() - at > MINUTE))
      await call(sim, 'release', { task: taskOfPart(context.id) });
  }
}
