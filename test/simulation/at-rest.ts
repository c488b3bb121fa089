// What must come true once faults have stopped. Each gives what is still in the way, or something falsy.

import { isIn } from '../../src/views/snapshots.ts';
import { channelOf } from './team.ts';
import type { Simulation } from './world/simulation.ts';

const unless =
  (kind: string, ...states: string[]) =>
  (sim: Simulation) => {
    const open = sim.store.actors(kind).find((actor) => !isIn(actor, ...states));
    return open && `${open.actor} is in ${JSON.stringify(open.state)}`;
  };

const onEachComputer = (check) => (sim: Simulation) => {
  const [computer, found] = sim.computers.map((each) => [each, check(each)]).find(([, it]) => it) ?? [];
  return found && `${computer.identity} has ${found}`;
};

export const AT_REST: Record<string, (sim: Simulation) => string | number | false | undefined> = {
  'people have their answers': (sim) => sim.errands > 0 && `${sim.errands} are open`,
  'every task is done': unless('task', 'ended.done', 'refused'),
  'every share has ended': unless('share', 'ended'),
  'every watch has ended': unless('watch', 'ended'),
  'every confirmation has ended': unless('confirmation', 'ended', 'forestalled'),
  'every deploy has ended': unless('deploy', 'ended'),
  'every target is free': unless('target', 'free'),
  'every agent is online': unless('agent', 'online', 'revoked'),
  'every place is free': (sim) => channelOf(sim).context.tasks[0]?.id,
  'every node runs': onEachComputer(({ run }) => !run && 'no node'),
  'every slot is free': onEachComputer(({ run }) => run.slots.spokenFor()[0] ?? run.shift.tasks()[0]),
  'no files are left': onEachComputer(
    ({ disk }) => Object.values(disk).flatMap((files) => [...files.keys()])[0],
  ),
  'no message is on its way': (sim) => !sim.network.isQuiet() && 'one is delayed',
  'every hub has caught up': ({ hubs, store }) =>
    hubs.find(({ run, views }) => !run || views.position() < store.entries.length)?.name,
  'nothing is unsent': ({ hubs }) => hubs[0].views.unsent(Number.MAX_SAFE_INTEGER)[0]?.position,
  'every checkpoint is purged': ({ store }) =>
    [...store.blobs.keys()].find((key) => key.startsWith('shelf.')),
};

export function whyNotAtRest(sim: Simulation): string | null {
  for (const [promise, check] of Object.entries(AT_REST)) {
    const obstacle = check(sim);
    if (obstacle) return `Not true at rest: ${promise} (${obstacle}).`;
  }
  return null;
}
