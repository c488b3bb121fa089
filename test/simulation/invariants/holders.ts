import { splitAddress, taskOfPart } from '../../../src/protocol/ids.ts';
import { isIn } from '../../../src/views/snapshots.ts';
import type { Simulation } from '../world/simulation.ts';

/** From what nodes were told: no epoch of a part is ever given to two agents. */
export function oneAgentPerEpoch(sim: Simulation): void {
  const holders = new Map<string, string>();
  sim.on('told', ({ agent }, { leases }) => {
    for (const { part, epoch } of leases) {
      const key = `${part} in epoch ${epoch}`;
      if ((holders.get(key) ?? agent) !== agent)
        sim.fail(`Two holders: two agents were told that they hold ${key}.`);
      holders.set(key, agent);
    }
  });
}

/**
 * From what nodes were permitted: once another run has been told that it holds a part, a permit that the earlier
 * one asks for is refused. And nothing is done outside Muster without a permit of its own.
 */
export function onePermitAtATime(sim: Simulation): void {
  const newest = new Map<string, { position: number; boot: string; epoch: number }>();
  const superseded = new WeakSet();
  const permits = new Set<string>();

  sim.on('told', ({ boot }, { position, leases }) => {
    for (const { part, epoch, boot: holder } of leases)
      if (holder === boot && !(newest.get(part)?.position > position))
        newest.set(part, { position, boot, epoch });
  });
  sim.on('asked', ({ boot }, request) => {
    const holder = newest.get(request.part);
    if (request.act.type !== 'permit' || (holder.boot === boot && holder.epoch === request.act.epoch)) return;
    sim.count('permit asked by a former holder');
    superseded.add(request);
  });
  sim.on('answered', ({ boot, name }, _verb, request, { refused }) => {
    if (!['permit', 'may-merge'].includes(request.act?.type) || refused !== null) return;
    if (superseded.has(request))
      sim.fail(`Two holders: ${name} got a permit for ${request.part}, which another holds.`);
    permits.add(`${boot} ${taskOfPart(splitAddress(request.part).id)}`);
  });
  sim.on('effect', (boot, task) => {
    sim.count('effect after a permit');
    if (!permits.delete(`${boot} ${task}`)) sim.fail(`An effect of ${task} had no permit.`);
  });
}

/** From the events that were stored: only the run whose claim was last accepted is listened to. */
export function onlyTheNewestClaimCounts(sim: Simulation): void {
  const claims = new Map<string, { agent: string; boot: string; epoch: number }>();
  sim.on('step', (record, before) => {
    const { actor, event, context } = record;
    if (!context.lease) return;
    const last = claims.get(actor);
    if (event.type === 'claim' && isIn(record, 'held')) {
      if (event.epoch !== (last?.epoch ?? 0))
        sim.fail(`Old epoch: ${actor} accepted a claim in epoch ${event.epoch}.`);
      if (isIn(before, 'held') && last.agent !== event.agent)
        sim.fail(`Two holders: ${actor} was granted while held.`);
      if (last && last.agent !== event.agent) sim.count('hand-over');
      claims.set(actor, { agent: event.agent, boot: event.boot, epoch: context.lease.epoch });
    }
    if ((event.type === 'report' || event.type === 'silence') && event.epoch !== last.epoch)
      sim.fail(
        `Old epoch: ${actor} accepted a ${event.type} of epoch ${event.epoch} in epoch ${last.epoch}.`,
      );
    if (event.type === 'report' && event.boot !== last.boot)
      sim.fail(`Old run: ${actor} accepted a report of ${event.boot}.`);
  });
}

/** A node runs one engine for a part, and no more engines than it has slots. */
export function enginesFitTheirSlots(sim: Simulation): void {
  const running = new Set();
  sim.on('engine ended', (session) => running.delete(session));
  sim.on('engine started', (session) => {
    const beside = [...running].filter(({ run }) => run === session.run);
    const { name } = session.run.process;
    if (beside.some(({ part }) => part === session.part))
      sim.fail(`${name} runs two engines for ${session.part}.`);
    if (beside.length >= session.slots) sim.fail(`${name} runs more engines than it has slots.`);
    running.add(session);
  });
}

/** A run gets a lease only from a run that it was told of. Else it could not know that its own work is out of date. */
export function noRunIsReplacedUnseen(sim: Simulation): void {
  const seen = new Set<string>();
  sim.on('told', ({ boot }, { leases }) =>
    leases.forEach((grant) => seen.add(`${boot} ${grant.part} ${grant.boot}`)),
  );
  sim.on('step', ({ actor, context: { lease } }, before) => {
    const [run, earlier] = [lease?.holder?.boot, before?.context.lease?.holder?.boot];
    if (!run || !earlier || run === earlier || lease.epoch !== before.context.lease.epoch) return;
    sim.count('lease passed to another run');
    if (!seen.has(`${run} ${actor} ${earlier}`))
      sim.fail(`Old run: ${run} took ${actor} from ${earlier}, unseen.`);
  });
}

/** A node that went back to older news would stop work that is still its own. */
export function newsNeverGoesBack(sim: Simulation): void {
  const positions = new Map();
  sim.on('node changed', ({ process, shift }) => {
    const { wanted } = shift.link.state;
    // A rival is told nothing at all.
    if (!wanted?.channels.length) return;
    if (wanted.position < positions.get(process))
      sim.fail(`${process.name} went back to position ${wanted.position}.`);
    positions.set(process, wanted.position);
  });
}
