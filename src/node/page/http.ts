import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { z } from 'zod';
import { type ActionName, ACTIONS, type ExaminationName, EXAMINATIONS } from '../../protocol/node-actions.ts';
import type {
  ActionAnswer,
  Examination,
  NodeView,
  Offerable,
  PageProblem,
} from '../../protocol/node-page.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Home } from '../../system/home.ts';
import { randomId } from '../../system/ids.ts';
import { builtFile } from '../../system/installation.ts';
import { PAGE_POLICY } from '../../system/page-policy.ts';
import { hashOf } from '../../system/secret.ts';
import { redeemPageLink } from './access.ts';

const MOST_BODY_BYTES = 1024 * 1024;

interface PageContent {
  /** Waits a while for one whose version is above `after`. */
  view(after: number, signal: AbortSignal): Promise<NodeView>;
  offerable(): Promise<Offerable>;
  act(name: ActionName, input: unknown): Promise<ActionAnswer>;
  /** Stops when the reader leaves. */
  examine(name: ExaminationName, input: unknown, left: AbortSignal): Promise<Examination>;
}

function problemOf(error: Error): PageProblem {
  if (!(error instanceof z.ZodError)) return { error: error.message };
  const fields = error.issues.toReversed().map(({ path, message }) => [String(path[0]), message] as const);
  return { error: error.issues.map(({ message }) => message).join(' '), fields: Object.fromEntries(fields) };
}

/**
 * The settings page and its calls. A token travels in a header, since a cookie would also go to every other
 * port of this computer, and it ends with this process.
 */
export function createPageHttp(home: Home, content: PageContent): RequestListener {
  const tokens = new Set<string>();

  const api = new Hono()
    .use(
      bodyLimit({
        maxSize: MOST_BODY_BYTES,
        onError: (context) => context.json({ error: 'This is over the limit of 1 MiB.' }, 413),
      }),
    )
    .post('/sign-in', async (context) => {
      const { secret } = z.object({ secret: z.string() }).parse(await context.req.json());
      if (!redeemPageLink(home, secret))
        throw new Refusal('signed-out', 'This link has been used, or is more than an hour old.');
      const token = randomId(40);
      tokens.add(hashOf(`Bearer ${token}`));
      return context.json({ token });
    })
    .use(({ req: request }, next) => {
      if (tokens.has(hashOf(request.header('authorization') ?? ''))) return next();
      throw new Refusal('signed-out', 'These settings open only with a link from this computer.');
    })
    .get('/view', async (context) =>
      context.json(await content.view(Number(context.req.query('after') ?? 0), context.req.raw.signal)),
    )
    .get('/offerable', async (context) => context.json(await content.offerable()))
    .post('/examinations/:name', async (context) => {
      const { req: request } = context;
      const name = request.param('name');
      if (!Object.hasOwn(EXAMINATIONS, name))
        throw new Refusal('missing', `There is no examination ${name}.`);
      return context.json(
        await content.examine(name as ExaminationName, await request.json(), request.raw.signal),
      );
    })
    .post('/actions/:name', async (context) => {
      const name = context.req.param('name');
      if (!Object.hasOwn(ACTIONS, name)) throw new Refusal('missing', `There is no action ${name}.`);
      return context.json(await content.act(name as ActionName, await context.req.json()));
    });

  const root = builtFile('node-page');
  const app = new Hono()
    .use(
      secureHeaders({ contentSecurityPolicy: PAGE_POLICY, strictTransportSecurity: false }),
      (context, next) => (context.header('cache-control', 'no-store'), next()),
    )
    .route('/api', api)
    .get('/assets/*', serveStatic({ root }))
    .get('/:tab?', serveStatic({ root, path: 'settings.html' }))
    .onError((error, context) =>
      context.json(problemOf(error), error instanceof Refusal ? error.status : 400),
    );
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  return (request, response) => void answer(request, response);
}
