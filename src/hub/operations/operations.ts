import { setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import type { Logger } from 'pino';
import manifest from '../../../package.json' with { type: 'json' };
import type { HubBus } from '../../bus/hub-side.ts';
import type { NodeDoor, UplinkHandlers } from '../../bus/node-door.ts';
import { SECOND } from '../../protocol/limits.ts';
import type { Letter, Outcome } from '../../protocol/records.ts';
import type { Views } from '../../views/views.ts';
import type { Feeds } from '../feed.ts';
import { createFront } from './front.ts';
import { createProbe, type Health } from './health.ts';
import { createInFlight } from './in-flight.ts';
import { createJournal, taskAt } from './journal.ts';
import { createMetrics } from './metrics.ts';

/** How long work in flight has to finish. */
const GRACE = 10 * SECOND;

interface OperationsOptions {
  hub: string;
  bus: HubBus;
  views: Views;
  logger: Logger;
  health: Health;
  metricsToken: string;
}

type Intake = { drain(): Promise<void> };

const atMost = (time: number, work: Promise<unknown>) =>
  Promise.race([work, sleep(time, null, { ref: false })]);

/** All work enters a hub through here, to be measured, logged, and finished before the hub stops. */
export function createOperations({ hub, bus, views, logger, health, metricsToken }: OperationsOptions) {
  const leaving = new AbortController();
  setMaxListeners(0, leaving.signal);
  const feeds = new Set<AbortController>();
  const metrics = createMetrics(views, health, () => feeds.size);
  // In the order in which they end, since each needs those after it.
  const stage = () => ({ ...createInFlight(), intakes: [] as Intake[] });
  const [requests, calls, letters] = [stage(), stage(), stage()];
  health.ask = () => 'views-behind';

  async function watchBus(): Promise<void> {
    for await (const status of bus.connection.status()) {
      if (status.type === 'reconnect') logger.info({ server: status.server }, 'The bus is back');
      if (status.type !== 'disconnect') continue;
      metrics.busLosses.inc();
      logger.warn({ server: status.server }, 'The bus was lost');
    }
  }
  void watchBus();

  return {
    leaving: leaving.signal,
    note: createJournal(hub, bus.endAtStart, logger, metrics),

    serveHttp(server: Server, app: Hono): void {
      const answer = getRequestListener(createFront(app, health, metrics, metricsToken).fetch);
      server.on('request', (request, response) => {
        response.once('close', requests.begin());
        if (leaving.signal.aborted) response.setHeader('connection', 'close');
        void answer(request, response);
      });
    },

    /** When the hub leaves, each feed ends in good order, which tells its reader to reconnect. */
    watchFeeds: (inner: Feeds): Feeds => ({
      ...inner,
      async serve(subscription) {
        if (leaving.signal.aborted || subscription.signal.aborted) return;
        const feed = new AbortController();
        subscription.signal.addEventListener('abort', () => feed.abort());
        feeds.add(feed);
        await inner.serve({ ...subscription, signal: feed.signal }).finally(() => feeds.delete(feed));
      },
    }),

    serveActors(handle: (letter: Letter) => Promise<Outcome>): void {
      const intake = bus.serveActors(async (letter) => {
        const [end, measured] = [letters.begin(), metrics.letterTime.startTimer()];
        const outcome = await handle(letter).finally(end);
        measured();
        metrics.letters.inc({ outcome: outcome.type });
        if (outcome.type === 'unavailable') {
          const { to: actor, event } = letter;
          logger.warn({ task: taskAt(actor), actor, event: event.type }, 'A step could not be stored');
        }
        return outcome;
      });
      letters.intakes.push(intake);
    },

    serveNodes(door: NodeDoor, handlers: UplinkHandlers): void {
      const watched = Object.entries(handlers).map(([verb, handle]) => [
        verb,
        async (line: string, request: never) => {
          const end = calls.begin();
          let outcome = 'failed';
          try {
            const answer = await handle(line, request);
            outcome = 'answered';
            return answer;
          } finally {
            metrics.nodeCalls.inc({ verb, outcome });
            end();
          }
        },
      ]);
      calls.intakes.push(...door.serve(Object.fromEntries(watched) as UplinkHandlers));
    },

    begin(url: string): void {
      const probe = createProbe(() => bus.log.end(), views);
      health.ask = async () => {
        const verdict = await probe();
        return leaving.signal.aborted ? 'stopping' : verdict;
      };
      logger.info({ hub, url, version: manifest.version, position: views.position() }, 'The hub is ready');
    },

    /** Takes no more work, and lets what it has finish. What is cut off after all is sent again by its sender. */
    async finish({ patiently }: { patiently: boolean }): Promise<void> {
      health.ask = () => 'stopping';
      leaving.abort();
      for (const feed of feeds) feed.abort();
      logger.info({ hub }, 'The hub is stopping');
      const end = performance.now() + (patiently ? GRACE : 0);
      const left = () => Math.max(0, end - performance.now());
      for (const { intakes, finished } of [requests, calls, letters]) {
        // A bus that is away never confirms.
        await atMost(Math.min(SECOND, left()), Promise.allSettled(intakes.map((intake) => intake.drain())));
        await atMost(left(), finished());
      }
      // The last answers are sent just after their work ends.
      await nextTurn();
      logger.info(
        { hub, unfinished: requests.count() + calls.count() + letters.count() },
        'The hub has stopped',
      );
    },
  };
}
