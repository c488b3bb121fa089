import { randomUUID } from 'node:crypto';
import type { Msg, NatsConnection } from '@nats-io/transport-node';
import { z } from 'zod';
import { UPLINK, type UplinkAnswer, type UplinkRequest, type Verb } from '../protocol/uplink.ts';
import type { Wanted } from '../protocol/wanted.ts';
import { down, HUBS, up } from './subjects.ts';

const PING_TIMEOUT = 2000;
const LONGEST_ERROR = 2000;

export type UplinkHandlers = {
  [V in Verb]: (line: string, request: UplinkRequest<V>) => Promise<UplinkAnswer<V>>;
};

/** The hub's end of what nodes send. The line, and so the agent, is taken from the subject, which the server has checked. */
export function openNodeDoor(connection: NatsConnection) {
  function subscribe(verb: string, queue: string | undefined, take: (line: string, message: Msg) => void) {
    return connection.subscribe(up('*', verb), {
      queue,
      callback(error, message) {
        if (!error) take(String(message.subject.split('.')[1]), message);
      },
    });
  }

  function parse<Body>(schema: z.ZodType<Body>, message: Msg): Body {
    const parsed = schema.safeParse(message.json());
    if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
    return parsed.data;
  }

  function serve<V extends Verb>(verb: V, handle: UplinkHandlers[V]) {
    const schema = UPLINK[verb].request as unknown as z.ZodType<UplinkRequest<V>>;
    const answer = async (line: string, message: Msg) => handle(line, parse(schema, message));
    return subscribe(verb, HUBS, (line, message) => {
      // The asker chooses the reply subject, and the answer goes out with the hub's rights.
      if (!message.reply?.startsWith(down(line, ''))) return;
      const respond = (body: object) => connection.isClosed() || message.respond(JSON.stringify(body));
      void answer(line, message)
        .then(respond)
        // This also catches an answer that is too large for the bus.
        .catch((error: Error) => respond({ error: error.message.slice(0, LONGEST_ERROR) }));
    });
  }

  return {
    /** One hub answers each call. */
    serve: (handlers: UplinkHandlers) =>
      (Object.keys(handlers) as Verb[]).map((verb) => serve(verb, handlers[verb])),

    /** Every hub hears these. */
    overhear<Body>(verb: string, schema: z.ZodType<Body>, hear: (line: string, body: Body) => void): void {
      subscribe(verb, undefined, (line, message) => {
        let body: Body;
        try {
          body = parse(schema, message);
        } catch {
          return;
        }
        hear(line, body);
      });
    },

    push(line: string, boot: string, wanted: Wanted): void {
      if (!connection.isClosed()) connection.publish(down(line, `${boot}.wanted`), JSON.stringify(wanted));
    },

    /** Whether that run of the node still answers. */
    ping: (line: string, boot: string): Promise<boolean> =>
      connection
        .request(down(line, `${boot}.ping`), '', {
          timeout: PING_TIMEOUT,
          noMux: true,
          reply: up(line, `pong.${randomUUID()}`),
        })
        .then(
          () => true,
          () => false,
        ),
  };
}

export type NodeDoor = ReturnType<typeof openNodeDoor>;
