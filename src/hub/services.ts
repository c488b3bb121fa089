import type { Accounts } from '../accounts/accounts.ts';
import type { Viewer } from '../accounts/visibility.ts';
import type { ChunkStore } from '../bus/chunk-store.ts';
import type { BusLog } from '../bus/log.ts';
import type { ChannelContext } from '../machines/channel-context.ts';
import { whyNotSender } from '../machines/channel-work.ts';
import type { Output, ParsedInput } from '../protocol/api.ts';
import type { ActorEvent } from '../protocol/events.ts';
import type { Demo } from '../protocol/history.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { RouteName } from '../protocol/routes.ts';
import type { Reader } from '../views/card-view.ts';
import type { Views } from '../views/views.ts';
import type { Coordinator } from './coordinator.ts';

/** What the routes work with. */
export interface Services {
  log: BusLog;
  chunks: ChunkStore;
  views: Views;
  reader: Reader;
  accounts: Accounts;
  coordinator: Coordinator;
  now(): number;
  /** Settles once the views show all that the log holds now. */
  catchUp(): Promise<void>;
  /** Settles once the search index shows all that the views do now. */
  index(): Promise<void>;
  /** The address at which people reach this hub. */
  url(): string;
  /** Of the hub's own certificate, while it serves with that. */
  pin?: string;
  /** The addresses of all hubs of its cluster. */
  hubs?: string[];
  /** Aborts when the hub begins to shut down. */
  leaving?: AbortSignal;
  busAccess(line: string, publicKey: string): Promise<Omit<Output<'connect'>, 'line'>>;
  /** Set where a node runs beside the hub, under the same owner. Gives a message to try. */
  useScriptedAgent?: (channel: string) => Promise<string>;
  /** Set in `muster demo`. `setConnection` is false for an agent that is not the demo's. */
  demo?: { show(): Demo; setConnection(agent: string, connected: boolean): boolean };
}

export type Handlers<Names extends RouteName> = {
  [Name in Names]: (input: ParsedInput<Name>, viewer: Viewer) => Promise<Output<Name>> | Output<Name>;
};

/** A computer that has been taken over must not be able to stop, change or revoke anything. */
export function demandPerson({ account }: Viewer): void {
  if (account.kind === 'machine')
    throw new Refusal('forbidden', 'Only a person can do that. This is a machine account.');
}

/** Tells an actor what a person wants, and passes its refusal on to them. `through` also waits for what it sends. */
export async function demand(
  { coordinator }: Services,
  viewer: Viewer,
  to: string,
  event: ActorEvent,
  { through = false } = {},
) {
  demandPerson(viewer);
  const refusal = await (through ? coordinator.tellThrough : coordinator.tell)({
    to,
    from: `account.${viewer.account.handle}`,
    event,
  });
  if (refusal !== null) throw new Refusal('conflict', refusal);
}

/** For what starts work in another way than by a mention. */
export function demandSender({ account }: Viewer, channel: ChannelContext): void {
  const barred = whyNotSender(channel, { author: account.handle, byMachine: account.kind === 'machine' });
  if (barred !== null) throw new Refusal('forbidden', barred);
}
