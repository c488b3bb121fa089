import { Hono } from 'hono';
import { routePath } from 'hono/route';
import { isSameSecret } from '../../system/secret.ts';
import { tokenIn } from '../authentication.ts';
import { type Health, healthRoutes } from './health.ts';
import type { Metrics } from './metrics.ts';

const METHODS = new Set(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']);

/** Puts health and metrics before the app, and measures the app. */
export function createFront(app: Hono, health: Health, metrics: Metrics, metricsToken: string): Hono {
  return new Hono()
    .route('/', healthRoutes(health))
    .get('/metrics', async (context) => {
      const token = tokenIn(context.req.header('authorization'));
      if (token === undefined || !isSameSecret(token, metricsToken)) {
        const error = "Send `Authorization: Bearer TOKEN`, with the token in the hub's hub/metrics-token.";
        return context.json({ error }, 401, { 'www-authenticate': 'Bearer' });
      }
      const { registry } = metrics;
      return context.body(await registry.metrics(), 200, {
        'content-type': registry.contentType,
        'cache-control': 'no-store',
      });
    })
    .use(async (context, next) => {
      const measured = metrics.requestTime.startTimer();
      await next();
      // The pattern of the handler that answered, and never the path that was asked for.
      const route = routePath(context);
      const method = METHODS.has(context.req.method) ? context.req.method : 'other';
      measured({ route });
      metrics.requests.inc({ method, route, status: context.res.status });
    })
    .route('/', app);
}
