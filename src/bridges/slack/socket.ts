import { setTimeout as sleep } from 'node:timers/promises';
import { SocketModeClient } from '@slack/socket-mode';
import { SECOND } from '../../protocol/limits.ts';
import { pauseAfter } from './failures.ts';
import { Said } from './said.ts';
import { clientOptions, SILENT, type SlackAccess } from './workspace.ts';

interface Listener {
  /** Slack is told that the message has arrived only once this has returned. */
  onSaid(said: Said): void;
  onConnected(): void;
  report(problem: string): void;
  signal: AbortSignal;
}

/** Keeps a socket open until the signal aborts. Rejects when Slack refuses the app's token. */
export async function listen(access: SlackAccess, listener: Listener): Promise<void> {
  const { report, signal } = listener;
  // When the library's own reconnecting fails for good, it throws where nothing can catch it.
  const socket = new SocketModeClient({
    appToken: access.appToken,
    autoReconnectEnabled: false,
    logger: SILENT,
    clientOptions: clientOptions(access),
  });
  async function receive({ body, ack }: { body?: { event?: unknown }; ack(): Promise<void> }): Promise<void> {
    const said = Said.safeParse(body?.event);
    if (said.success) listener.onSaid(said.data);
    await ack();
  }
  socket.on('slack_event', (envelope: Parameters<typeof receive>[0]) => {
    receive(envelope).catch(({ message }: Error) => report(`Slack has to send an event again: ${message}`));
  });
  signal.addEventListener('abort', () => void socket.disconnect());

  while (!signal.aborted) {
    let pause = SECOND;
    const closed = new Promise((resolve) => socket.once('disconnected', resolve));
    try {
      await socket.start();
      listener.onConnected();
      await closed;
    } catch (error) {
      pause = pauseAfter(error) ?? 30 * SECOND;
      if (!signal.aborted)
        report(`No connection to Slack: ${error instanceof Error ? error.message : 'it hung up'}`);
      socket.removeAllListeners('disconnected');
    }
    await sleep(pause, null, { signal }).catch(() => {});
  }
}
