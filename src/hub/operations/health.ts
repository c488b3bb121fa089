import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { SECOND } from '../../protocol/limits.ts';
import type { Views } from '../../views/views.ts';

/** Anyone may ask, so the bus is asked at most this often. */
const VERDICT_LIFE = SECOND;
const MOST_LAG = SECOND;

type Readiness = 'ready' | 'starting' | 'views-behind' | 'no-leader' | 'stopping';

/** Exists before the hub does, which gives it an `ask` of its own. */
export interface Health {
  ask: () => Promise<Readiness> | Readiness;
}

export const createHealth = (): Health => ({ ask: () => 'starting' });

/** Only the log's leader answers `end`. */
export function createProbe(end: () => Promise<number>, views: Pick<Views, 'until' | 'position'>) {
  async function probe(): Promise<Readiness> {
    const position = await end().catch(() => null);
    if (position === null) return 'no-leader';
    const caughtUp = await views.until(() => views.position() >= position, { patience: MOST_LAG });
    return caughtUp ? 'ready' : 'views-behind';
  }
  let verdict: Promise<Readiness> | undefined;
  return () =>
    (verdict ??= probe().finally(() => setTimeout(() => (verdict = undefined), VERDICT_LIFE).unref()));
}

const FRESH = { 'cache-control': 'no-store' };

/** These tell one word, and so need no sign-in. */
export const healthRoutes = (health: Health): Hono =>
  new Hono()
    .get('/healthz', (context) => context.json({ status: 'alive' }, 200, FRESH))
    .get('/readyz', async (context) => {
      const status = await health.ask();
      return context.json({ status }, status === 'ready' ? 200 : 503, FRESH);
    });

/** Gives the way to stop. */
export async function serveHealth(health: Health, address: { host?: string; port?: number }) {
  const answer = getRequestListener(healthRoutes(health).fetch);
  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(address), 'listening').catch((cause: Error) => {
    throw new Error(`The address in --health cannot be used: ${cause.message}`, { cause });
  });
  return () => server.close().closeAllConnections();
}
