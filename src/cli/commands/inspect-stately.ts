import { createInspector, type StatelyInspectionEvent } from '@statelyai/inspect';
import type { AnyActorRef, StateValue } from 'xstate';
import { CHARTS } from '../../machines/charts.ts';
import type { ActorHistory, ActorStep } from '../../protocol/history.ts';

/** The library's default of 10 would cut the guards and actions off nested states. */
const DEFINITION_DEPTH = 40;

/**
 * Turns pages of steps into the XState inspector's events. Those leave the team, so they hold only charts,
 * states, the types of events, times and epochs. Every address is replaced, by `task`, `node 2` and the like.
 */
export function createStatelyFeed(
  send: (event: StatelyInspectionEvent) => void,
): (page: ActorHistory) => void {
  let time = 0;
  const inspector = createInspector(
    { send },
    {
      serializationDepthLimit: DEFINITION_DEPTH,
      serialize: (event) => ({ ...event, createdAt: String(time) }),
    },
  );
  const aliases = new Map<string, string>();
  const counts = new Map<string, number>();

  /** Announces a party the first time. With a state, it comes with its machine. */
  function aliasOf(address: string, state?: StateValue): string {
    const known = aliases.get(address);
    if (known) return known;
    const [kind = ''] = address.split('.');
    const count = (counts.get(kind) ?? 0) + 1;
    const alias = count === 1 ? kind : `${kind} ${count}`;
    counts.set(kind, count);
    aliases.set(address, alias);
    const logic = state && CHARTS.find((chart) => chart.kind === kind)?.machine;
    // The library reads only these two fields of an actor.
    if (logic)
      inspector.actor({ sessionId: alias, logic } as unknown as AnyActorRef, {
        status: 'active',
        value: state,
        context: {},
      });
    else inspector.actor(alias);
    return alias;
  }

  function feed({ at, actor, from, event: type, left, state, lease, sends }: ActorStep, own: string[]): void {
    time = Date.parse(at);
    const self = aliasOf(actor, left[0] ?? state);
    inspector.event(self, { type }, { source: aliasOf(from) });
    const context = lease ? { holder: aliasOf(lease.holder), epoch: lease.epoch } : {};
    inspector.snapshot(self, { value: state, context }, { event: { type } });
    // A letter to one of these actors shows as the step that it causes.
    for (const { to, event } of sends)
      if (!own.includes(to) && !/^(share|watch|confirmation|deploy)\./.test(to))
        inspector.event(aliasOf(to), { type: event }, { source: self });
  }

  return ({ actors, steps }) => {
    time = Date.parse(steps[0]?.at ?? '') || Date.now();
    for (const { address, state } of actors) {
      const first = steps.find(({ actor }) => actor === address);
      aliasOf(address, first ? (first.left[0] ?? first.state) : state);
    }
    const own = actors.map(({ address }) => address);
    for (const step of steps) feed(step, own);
  };
}
