import { connect, jwtAuthenticator, type ConnectionOptions } from '@nats-io/transport-node';
import type { z } from 'zod';
import {
  type LiveActivity,
  UPLINK,
  type UplinkAnswer,
  type UplinkRequest,
  type Verb,
} from '../protocol/uplink.ts';
import { Wanted } from '../protocol/wanted.ts';
import { inAnyOrder } from '../system/any-hub.ts';
import { isLocal, safely } from './servers.ts';
import type { HubEntrance } from './socket.ts';
import { down, up } from './subjects.ts';

const CALL_TIMEOUT = 4000;

export interface LineOptions {
  /** As the hub names them. */
  servers: string[];
  /** Of a cluster, any of which leads to the bus. */
  hubs?: string[];
  hub: HubEntrance;
  jwt: string;
  seed: Uint8Array;
  /** Names the subjects that the JWT reaches. */
  line: string;
  boot: string;
  onWanted(wanted: Wanted): void;
}

/** One connection of a node to the bus. It does not come back by itself: the bus may have moved. */
export interface Line {
  /** Rejects when no hub could answer. Every call is safe to repeat. */
  call<V extends Verb>(verb: V, request: Omit<UplinkRequest<V>, 'boot'>): Promise<UplinkAnswer<V>>;
  show(activity: LiveActivity): void;
  closed: Promise<unknown>;
  close(): Promise<void>;
}

/** Servers on the hub's loopback are reached through the hub's port, unless that is plain loopback too. */
async function reach({ servers, hub, hubs }: LineOptions, settings: ConnectionOptions) {
  const direct = servers.filter((server) => hub.url.startsWith('http:') || !isLocal(server));
  if (direct.length > 0) return connect({ ...settings, ...safely(direct) });
  const { connectThroughHub } = await import('./socket.ts');
  return connectThroughHub({ ...hub, hubs: hubs && inAnyOrder(hubs) }, settings);
}

export async function dial(options: LineOptions): Promise<Line> {
  const { line, boot } = options;
  const connection = await reach(options, {
    name: `muster node ${line}`,
    authenticator: jwtAuthenticator(options.jwt, options.seed),
    inboxPrefix: down(line, `${boot}.inbox`),
    reconnect: false,
    timeout: 3000,
    pingInterval: 3000,
    noAsyncTraces: true,
  });
  connection.subscribe(down(line, `${boot}.ping`), {
    callback(error, ping) {
      if (!error) ping.respond();
    },
  });
  connection.subscribe(down(line, `${boot}.wanted`), {
    callback(error, message) {
      const wanted = error ? undefined : Wanted.safeParse(message.json()).data;
      if (wanted) options.onWanted(wanted);
    },
  });

  return {
    async call(verb, request) {
      const body = JSON.stringify({ ...request, boot });
      const reply = await connection.request(up(line, verb), body, { timeout: CALL_TIMEOUT });
      const answer = reply.json<{ error?: string }>();
      if (answer.error !== undefined) throw new Error(answer.error);
      return (UPLINK[verb].answer as z.ZodType).parse(answer) as UplinkAnswer<typeof verb>;
    },
    show(activity) {
      if (!connection.isClosed()) connection.publish(up(line, 'activity'), JSON.stringify(activity));
    },
    closed: connection.closed(),
    close: () => connection.close(),
  };
}
