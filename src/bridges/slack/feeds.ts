import { HubRefusal } from '../../client/client.ts';
import { follow } from '../../client/feed.ts';
import type { Message } from '../../protocol/resources.ts';
import type { Parts } from './parts.ts';
import { KEPT } from './state.ts';

/** Follows each channel that is linked or has a mapped person, and notes what Slack is to show of it. */
export function createFeeds({ as, settings, state, bell, report, signal }: Parts): () => void {
  const running = new Map<string, { reader: string; stop: AbortController }>();

  function note({ id, channel, kind, at, mentions, revision }: Message): void {
    // Its pair may have been forgotten, and it would be posted a second time.
    if (kind !== 'card' && Date.parse(at) < Date.now() - KEPT.pair) return;
    const link = settings.links().find((each) => each.channel === channel && at >= each.since);
    const told = settings.people().filter(({ handle }) => kind === 'notice' && mentions.includes(handle));
    for (const place of [...(link ? [link.slackChannel] : []), ...told.map(({ slackUser }) => slackUser)])
      state.want({ id, place }, channel, revision);
    bell.ring();
  }

  function start(channel: string, reader: string): void {
    const feed = { reader, stop: new AbortController() };
    running.set(channel, feed);
    const reach = (position: number) => state.setMark('position', channel, position);
    const after = Math.min(state.mark('position', channel) ?? Infinity, settings.all().position);
    reach(after);
    follow(as(reader), {
      channel,
      after,
      signal: feed.stop.signal,
      onEvent(event) {
        if (event.type === 'message') note(event.message);
        if (event.type === 'position') reach(event.position);
      },
    }).catch((error: Error) => {
      report(`Following #${channel}: ${error.message}`);
      // The hub has been restored, and its positions start anew.
      if (error instanceof HubRefusal && error.status === 409) reach(settings.all().position);
      if (running.get(channel) === feed) running.delete(channel);
    });
  }

  signal.addEventListener('abort', () => running.forEach(({ stop }) => stop.abort()));

  /** Brings the feeds in line with the settings. */
  return () => {
    if (signal.aborted) return;
    const readers = new Map([
      ...settings.people().flatMap(({ handle, channels }) => channels.map((name) => [name, handle] as const)),
      ...settings.links().map(({ channel, by }) => [channel, by] as const),
    ]);
    for (const [channel, { reader, stop }] of running) {
      if (readers.get(channel) === reader) continue;
      stop.abort();
      running.delete(channel);
    }
    state.keepMarks('position', [...readers.keys()]);
    for (const [channel, reader] of readers) if (!running.has(channel)) start(channel, reader);
  };
}
