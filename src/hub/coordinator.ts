import { createExpiry, type Vigil } from '../actors/expiry.ts';
import { createRelay } from '../actors/relay.ts';
import { createRuntime } from '../actors/runtime.ts';
import { insist, type World } from '../actors/world.ts';
import { CHARTS } from '../machines/charts.ts';
import type { Chart } from '../protocol/chart.ts';
import { Purge } from '../protocol/events.ts';
import { agentAddress, BLOBS_ADDRESS, splitAddress } from '../protocol/ids.ts';
import { HEARTBEAT_INTERVAL, SECOND } from '../protocol/limits.ts';
import {
  type ChatRecord,
  type Entry,
  type Letter,
  type Outcome,
  senderOf,
  type StepRecord,
} from '../protocol/records.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { UplinkRequest } from '../protocol/uplink.ts';
import type { Views } from '../views/views.ts';
import { agentOn } from './lines.ts';
import { createPushes, type Push } from './pushes.ts';
import { trimHistory } from './trim.ts';

/** Long enough to outlast the election of a stream's leader. */
const PATIENCE = 15 * SECOND;
const PRESENCE_TERM = 4 * HEARTBEAT_INTERVAL;

interface CoordinatorOptions {
  hub: string;
  world: World;
  views: Views;
  charts?: readonly Chart[];
  purge(owner: string): Promise<void>;
  shelves(): Promise<string[]>;
  push: Push;
}

/** The part of a hub that keeps work moving: it steps actors, relays their letters and counts silence. */
export function createCoordinator(options: CoordinatorOptions) {
  const { hub, world, views, charts = CHARTS } = options;
  const relay = createRelay(world, views);
  const pushes = createPushes(views, () => world.now(), options.push);

  const forward = ({ position, record }: Entry<StepRecord | ChatRecord>) =>
    relay.forward({ position, letters: record.sends.map((send) => ({ ...send, from: senderOf(record) })) });

  const runtime = createRuntime({ hub, charts, world, onCommit: (entry) => void forward(entry) });

  const expiry = createExpiry(world, (): Vigil[] => [
    ...views.onlineAgents().map(({ id, boot }) => ({
      key: `${id} ${boot}`,
      term: PRESENCE_TERM,
      onSilence: { to: agentAddress(id), event: { type: 'silence', boot } },
    })),
    ...views.runningLeases().map(({ actor, agent, epoch, term }) => ({
      key: `${agent} ${actor} ${epoch}`,
      term,
      onSilence: { to: actor, event: { type: 'silence', epoch } },
    })),
  ]);

  function handle(letter: Letter): Promise<Outcome> {
    if (letter.event.type === 'mention') {
      const event = { ...letter.event, spent: views.spentOn(splitAddress(letter.to).id, world.now()) };
      return runtime.handle({ ...letter, event });
    }
    if (letter.to !== BLOBS_ADDRESS) return runtime.handle(letter);
    const owner = Purge.safeParse(letter.event).data?.owner;
    if (!owner) return Promise.resolve({ type: 'refused', position: 0, reason: 'Blobs can only be purged.' });
    return options.purge(owner).then(
      () => ({ type: 'repeat', position: 0 }),
      (error: Error) => ({ type: 'unavailable', reason: error.message }),
    );
  }

  /** A write that was slow, or let in by views that lagged, can land on a shelf after that was emptied. */
  async function emptyOldShelves(): Promise<void> {
    for (const shelf of await options.shelves()) {
      const [task = '', round] = splitAddress(shelf).id.split('-');
      if (Number(round) < (views.snapshots.task(task)?.context.round ?? 0)) await options.purge(shelf);
    }
  }

  async function trim(): Promise<void> {
    while (await trimHistory(world.log, views, world.now()));
  }

  /** Waits for the views to show something that is on its way. */
  async function awaitViews(condition: () => boolean): Promise<void> {
    if (condition() || (await views.until(condition, { patience: PATIENCE }))) return;
    throw new Refusal('unavailable', 'The hub is behind its bus. Try again.');
  }

  const reach = (position: number) => awaitViews(() => views.position() >= position);

  /** Gives the actor's reason if it refuses. Afterwards the views show the step. */
  async function tell(letter: Letter, patience = PATIENCE): Promise<string | null> {
    const outcome = await insist(world, letter, patience);
    if (outcome.type === 'unavailable') throw new Refusal('unavailable', outcome.reason);
    await reach(outcome.position);
    return outcome.type === 'refused' ? outcome.reason : null;
  }

  return {
    handle,
    sweep(): void {
      relay.sweep();
      pushes.sweep();
    },
    tick: (elapsed: number) => expiry.tick(elapsed),
    /** Call it about once a minute. What the bus does not let it finish is left for the next time. */
    tidy: () => Promise.allSettled([emptyOldShelves(), trim()]),
    forward,
    awaitViews,
    reach,
    tell,

    /** Like `tell`, and the views also show what the actor's own letters have caused. */
    async tellThrough(letter: Letter): Promise<string | null> {
      const refusal = await tell(letter);
      const sends = (await world.log.last<StepRecord>(`actor.${letter.to}`))?.record.sends ?? [];
      await Promise.all(sends.map((send) => tell({ ...send, from: letter.to })));
      return refusal;
    },

    hear(line: string, { boot, leases }: UplinkRequest<'heartbeat'>): void {
      const agent = agentOn(line, views);
      if (agent === null) return;
      expiry.heard(`${agent} ${boot}`);
      for (const { part, epoch } of leases) expiry.heard(`${agent} ${part} ${epoch}`);
    },

    /** Feeds the views. The hub that wrote a record tells the nodes concerned, which only saves them time. */
    absorb(entries: readonly Entry[]): void {
      pushes.announce(
        views
          .apply(entries)
          .flatMap(({ entry: { record }, agents }) =>
            record.type === 'step' && record.by === hub ? { record, agents } : [],
          ),
      );
    },
  };
}

export type Coordinator = ReturnType<typeof createCoordinator>;
