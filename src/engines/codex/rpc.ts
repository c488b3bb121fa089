import { z } from 'zod';
import type { Wire } from '../wire.ts';

const Message = z.object({
  id: z.union([z.number(), z.string()]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

const Hello = z.object({ userAgent: z.string() });

/** The app server answered a request with an error. */
export class Declined extends Error {}

export type Rpc = ReturnType<typeof openRpc>;

/** Codex's app server speaks JSON-RPC without the version field. */
export function openRpc(wire: Wire, onNotice: (notice: unknown) => void = () => {}) {
  const asked = new Map<unknown, (answer: z.infer<typeof Message>) => void>();
  let count = 0;

  async function listen(): Promise<never> {
    for (;;) {
      const { data: message } = Message.safeParse((await wire.messages.next()).value);
      if (!message) continue;
      const { id, method } = message;
      if (method === undefined) asked.get(id)?.(message);
      else if (id === undefined) onNotice(message);
      else wire.write({ id, error: { code: -32601, message: 'Nobody is at this terminal.' } });
    }
  }

  /** Rejects with the reason when the server goes. */
  const closed = listen();
  closed.catch(() => {});

  async function request(method: string, params: object): Promise<unknown> {
    const id = ++count;
    const answered = new Promise<z.infer<typeof Message>>((resolve) => asked.set(id, resolve));
    wire.write({ id, method, params });
    const { result, error } = await Promise.race([answered, closed]).finally(() => asked.delete(id));
    if (error) throw new Declined(error.message);
    return result;
  }

  return {
    closed,
    request,
    /** Gives Codex's version, if it names one. */
    async shakeHands(): Promise<string | undefined> {
      const clientInfo = { name: 'muster', version: '1' };
      const hello = await request('initialize', { clientInfo, capabilities: { experimentalApi: true } });
      wire.write({ method: 'initialized' });
      return /\/(\d+\.\d+\.\d+)/.exec(Hello.safeParse(hello).data?.userAgent ?? '')?.[1];
    },
  };
}
