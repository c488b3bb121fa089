import { type ConnectionOptions, type NatsConnection, wsconnect } from '@nats-io/nats-core';
import { WebSocket } from 'ws';
import { BUS_PATH } from '../protocol/routes.ts';
import { type HubAddress, refusePlain } from '../system/address.ts';
import { connectToAnyHub } from '../system/any-hub.ts';

const HANDSHAKE_TIMEOUT = 5000;

export interface HubEntrance extends HubAddress {
  token: string;
}

/** The client waits for a socket to empty and to say goodbye. One that has been cut off does neither. */
class AbruptSocket extends WebSocket {
  constructor(url: string, options: WebSocket.ClientOptions) {
    super(url, options);
    Object.defineProperty(this, 'bufferedAmount', { value: 0 });
    // The client stops listening at the first error.
    this.on('error', () => {});
  }

  override close(): void {
    this.terminate();
  }
}

/**
 * A connection to the bus by way of the hub's own port. The client keeps one kind of transport for a whole
 * process, so a process that runs a hub must not call this. Its node is on loopback, and has no need to.
 */
export async function connectThroughHub(
  hub: HubEntrance,
  settings: ConnectionOptions,
): Promise<NatsConnection> {
  refusePlain(new URL(hub.url));
  const signal = AbortSignal.timeout(HANDSHAKE_TIMEOUT);
  const secure = hub.url.startsWith('http:') ? undefined : await connectToAnyHub(hub, signal);
  // It may break before the WebSocket has it.
  secure?.on('error', () => {});
  const url = `${hub.url.replace(/^http/, 'ws')}/api${BUS_PATH}`;
  const open = () =>
    new AbruptSocket(url, {
      ...(secure && { createConnection: () => secure }),
      headers: { authorization: `Bearer ${hub.token}` },
      perMessageDeflate: false,
    });
  try {
    return await wsconnect({
      ...settings,
      servers: url,
      ignoreClusterUpdates: true,
      wsFactory: async () => ({ socket: open() as never, encrypted: true }),
    });
  } catch (cause) {
    secure?.destroy();
    throw new Error(
      `The bus cannot be reached through ${url} (${(cause as Error).message}). A reverse proxy must pass WebSockets on.`,
      { cause },
    );
  }
}
