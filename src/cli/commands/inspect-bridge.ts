// The library's own relay listens on every interface, answers anyone, and forgets the machines after 200
// events. This one is on loopback behind a secret path, and starts afresh for each page that opens.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { streamSSE } from 'hono/streaming';
import type { Client } from '../../client/client.ts';
import { followSteps } from '../../client/steps.ts';
import { openBrowser } from '../browser.ts';
import { inForeground, sayReady } from '../run/lifetime.ts';
import { tell } from '../terminal.ts';
import { createStatelyFeed } from './inspect-stately.ts';

const STATELY = 'https://stately.ai/inspect';

/** The inspector says when it listens, and is then posted each event. */
const pageAround = (inspector: string) =>
  html`<!doctype html>
    <title>XState inspector · Muster</title>
    <link rel="icon" href="data:," />
    <meta name="referrer" content="no-referrer" />
    <script>
      let events;
      addEventListener('message', ({ source, origin, data }) => {
        if (source !== frames[0] || data?.type !== '@statelyai.connected') return;
        events?.close();
        events = new EventSource(location.pathname + '/events');
        events.onmessage = (event) => source.postMessage(JSON.parse(event.data), origin);
        events.onerror = () => events.close();
      });
    </script>
    <iframe
      title="XState inspector"
      src="${inspector}"
      style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
    ></iframe>`;

/** Serves a page that holds the XState inspector and feeds it an actor's steps, until it is interrupted. */
export const serveStately = (
  hub: Client,
  actor: string,
  { url = STATELY, open, json }: { url: string | undefined; open: boolean; json: boolean },
): Promise<void> =>
  inForeground(async (lifetime) => {
    const path = `/${randomUUID()}`;
    let fail!: (error: unknown) => void;
    const refused = new Promise<never>((_, reject) => (fail = reject));
    const app = new Hono()
      .get(path, (context) => context.html(pageAround(url)))
      .get(`${path}/events`, (context) =>
        streamSSE(context, (stream) => {
          const closed = new AbortController();
          stream.onAbort(() => closed.abort());
          const onPage = createStatelyFeed((event) => void stream.writeSSE({ data: JSON.stringify(event) }));
          return followSteps(hub, { actor, signal: closed.signal, onPage }).catch(fail);
        }),
      );
    const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 });
    await once(server, 'listening');

    const link = `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
    tell(
      `This link loads ${url} in your browser, and gives that site's code the charts, states, event types and times of ${actor}.`,
      'It gets no names, messages, instructions, results or paths. Ctrl-C ends it.',
    );
    sayReady(link, json && { link, actor, inspector: url });
    if (open) await openBrowser(link);
    await Promise.race([lifetime.interrupted, refused]);
  });
