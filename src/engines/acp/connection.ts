import type { AnyMessage, ClientContext, PermissionOption, SessionUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { EngineError } from '../failure.ts';
import type { Wire } from '../wire.ts';

const Envelope = z.union([
  z.object({ method: z.string() }),
  z.object({ id: z.union([z.string(), z.number()]) }),
]);
const isMessage = (line: unknown): line is AnyMessage => Envelope.safeParse(line).success;

const AUTH_REQUIRED = -32000;

/** Loads the SDK and shakes hands. `closed` rejects with the reason when the agent goes. */
export async function connect(wire: Wire, onUpdate: (update: SessionUpdate) => void) {
  const { client, PROTOCOL_VERSION } = await import('@agentclientprotocol/sdk');
  const connection = client({ name: 'muster' })
    .onNotification('session/update', ({ params }) => onUpdate(params.update))
    .onRequest('session/request_permission', ({ params }) => ({ outcome: allow(params.options) }))
    .connect(streamOf(wire));
  const closed = connection.closed.then(() => Promise.reject<never>(connection.signal.reason));
  closed.catch(() => {});

  const agent: ClientContext = connection.agent;
  const hello = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (hello.protocolVersion !== PROTOCOL_VERSION) {
    const versions = `version ${hello.protocolVersion} of ACP, and Muster speaks version ${PROTOCOL_VERSION}`;
    throw new EngineError('fatal', `The agent speaks ${versions}.`);
  }
  return { agent, capabilities: hello.agentCapabilities ?? {}, closed };
}

/** The SDK's own `ndJsonStream` queues without limit when an agent writes faster than it is read. */
function streamOf(wire: Wire) {
  return {
    writable: new WritableStream<AnyMessage>({ write: (message) => wire.write(message) }),
    readable: new ReadableStream<AnyMessage>(
      {
        async pull(controller) {
          let line: unknown;
          while (!isMessage(line)) line = (await wire.messages.next()).value;
          controller.enqueue(line);
        },
      },
      // Reading ahead would let the agent's exit discard its last message.
      { highWaterMark: 0 },
    ),
  };
}

/** The sandbox is the guard. Option ids differ between agents, and kinds do not. */
function allow(options: PermissionOption[]) {
  const ofKind = (kind: PermissionOption['kind']) => options.find((option) => option.kind === kind);
  const option = ofKind('allow_once') ?? ofKind('allow_always');
  return option
    ? { outcome: 'selected' as const, optionId: option.optionId }
    : { outcome: 'cancelled' as const };
}

const RpcError = z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() });

/** Rethrows an agent's refusal of a request as the failure that it means, which by default is `otherwise`. */
export function rethrow(error: unknown, otherwise: 'crashed' | 'no-session' | 'fatal' = 'crashed'): never {
  const { data: refusal } = RpcError.safeParse(error);
  if (!refusal) throw error;
  const message = refusal.data ? `${refusal.message} ${JSON.stringify(refusal.data)}` : refusal.message;
  // Some agents give the model's HTTP status as the code.
  if (refusal.code === AUTH_REQUIRED || refusal.code === 401) {
    throw new EngineError('signed-out', `The agent is not signed in: ${message}`);
  }
  throw new EngineError(refusal.code === 429 ? 'usage-limit' : otherwise, message);
}
