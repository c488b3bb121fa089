import { Readable } from 'node:stream';
import type { HttpBindings } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { type Context, Hono } from 'hono';
import { compress } from 'hono/compress';
import { secureHeaders } from 'hono/secure-headers';
import { streamSSE } from 'hono/streaming';
import type { Logger } from 'pino';
import { z } from 'zod';
import { type Viewer } from '../accounts/visibility.ts';
import { API, DownloadQuery, FeedQuery, UploadQuery } from '../protocol/api.ts';
import type { Attachment } from '../protocol/attachment.ts';
import { imageTypeOf } from '../protocol/images.ts';
import { Refusal } from '../protocol/refusal.ts';
import {
  BACKUP_PATH,
  DOWNLOAD_PATH,
  EVENTS_PATH,
  POSITION_HEADER,
  type RouteName,
  ROUTES,
  UPLOAD_PATH,
} from '../protocol/routes.ts';
import type { Operation } from '../protocol/scopes.ts';
import { builtFile } from '../system/installation.ts';
import { PAGE_POLICY } from '../system/page-policy.ts';
import { createAttachments } from './attachments.ts';
import { createAuthentication } from './authentication.ts';
import { dumpData } from './backup/format.ts';
import { demandRoom } from './disk.ts';
import type { Feeds } from './feed.ts';
import { describeApi } from './openapi.ts';
import { accessRoutes } from './routes/access.ts';
import { accountRoutes } from './routes/accounts.ts';
import { agentRoutes } from './routes/agents.ts';
import { channelRoutes } from './routes/channels.ts';
import { chatRoutes } from './routes/chat.ts';
import { deliveryRoutes } from './routes/delivery.ts';
import { inspectRoutes } from './routes/inspect.ts';
import { memberRoutes } from './routes/members.ts';
import { scheduleRoutes } from './routes/schedules.ts';
import { slackRoutes } from './routes/slack.ts';
import { workRoutes } from './routes/work.ts';
import type { Handlers, Services } from './services.ts';

const MOST_BODY_BYTES = 1024 * 1024;
/** The page makes pictures of attachments' bytes. */
const POLICY = { ...PAGE_POLICY, imgSrc: ["'self'", 'blob:'] };

const Fields = z.looseObject({});

/** From Node's own request, which spares building a web one. */
async function bodyOf(context: Context): Promise<string> {
  const { incoming } = context.env as HttpBindings;
  try {
    if (Number(incoming.headers['content-length']) > MOST_BODY_BYTES) throw new MaxBufferError();
    const chunks = incoming.iterator({ destroyOnReturn: false });
    return new TextDecoder().decode(await getStreamAsBuffer(chunks, { maxBuffer: MOST_BODY_BYTES }));
  } catch (error) {
    if (!(error instanceof MaxBufferError)) throw error;
    // The rest of the body is never read, so the connection is of no further use.
    context.header('connection', 'close');
    throw new Refusal('too-large', 'The request is over the limit of 1 MiB. A message has at most 64 KiB.');
  }
}

function parseBody(body: string): object {
  try {
    return Fields.parse(JSON.parse(body || '{}'));
  } catch (error) {
    throw error instanceof SyntaxError
      ? new Refusal('invalid', `The body is not JSON: ${error.message}`)
      : error;
  }
}

async function inputOf<Input>(
  context: Context,
  schema: z.ZodType<Input> & { shape?: object },
): Promise<Input> {
  const { req: request } = context;
  const hasBody = request.method !== 'GET' && request.method !== 'DELETE';
  const fields = hasBody ? parseBody(await bodyOf(context)) : request.query();
  const key = schema.shape && 'key' in schema.shape && request.header('idempotency-key');
  return schema.parse({ ...(key && { key }), ...fields, ...request.param() });
}

/** With a full disk, work can still be ended, and nodes can still come back to report theirs. */
const NEEDS_NO_ROOM = new Set<RouteName>(['stop', 'cancelDeploy', 'enrol', 'connect', 'markRead']);

const routeOf = (path: string) => path.replace(/\{(\w+)\}/g, ':$1');

/** Whatever a file holds, no browser shows it as a page. */
const fileHeaders = (file: Attachment) => ({
  'content-type': imageTypeOf(file) ?? 'application/octet-stream',
  'content-length': String(file.size),
  'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(file.name).replace(/['()*]/g, escape)}`,
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
});

const explain = ({ issues }: z.ZodError) =>
  issues
    .map(({ path, message }) =>
      path.length === 0 || message.endsWith('.') ? message : `${path.join('.')}: ${message}.`,
    )
    .join(' ');

/** The API and the app. Tokens travel in a header and never in a cookie, so no other site can use them. */
export function createHttp(services: Services, feeds: Feeds, logger: Logger): Hono {
  const { views, coordinator } = services;
  const handlers: Handlers<Exclude<RouteName, 'signIn'>> = {
    ...accountRoutes(services),
    ...agentRoutes(services),
    ...channelRoutes(services),
    ...inspectRoutes(services),
    ...workRoutes(services),
    ...deliveryRoutes(services),
    ...chatRoutes(services),
    ...memberRoutes(services),
    ...accessRoutes(services),
    ...scheduleRoutes(services),
    ...slackRoutes(services),
  };
  const attachments = createAttachments(services);
  const authenticate = createAuthentication(services);
  const viewerOf = ({ req: request }: Context, operation: Operation) =>
    authenticate((name) => request.header(name), operation);

  const answer = (context: Context, body: object) =>
    context.json(body, 200, { [POSITION_HEADER]: String(views.position()), 'cache-control': 'no-store' });

  const api = new Hono();
  api.post(routeOf(UPLOAD_PATH), async (context) => {
    const { req: request } = context;
    try {
      const viewer = await viewerOf(context, 'upload');
      demandRoom(views);
      const input = UploadQuery.parse({ ...request.query(), ...request.param() });
      const body = request.raw.body?.values({ preventCancel: true }) ?? Readable.from([]);
      return answer(
        context,
        await attachments.upload(input, viewer, Number(request.header('content-length')), body),
      );
    } catch (error) {
      context.header('connection', 'close');
      throw error;
    }
  });
  api.get(routeOf(DOWNLOAD_PATH), async (context) => {
    const viewer = await viewerOf(context, 'download');
    const { record, body } = await attachments.download(await inputOf(context, DownloadQuery), viewer);
    return context.body(Readable.toWeb(Readable.from(body, { objectMode: false })), 200, fileHeaders(record));
  });
  api.get('/openapi.json', (context) => context.json(describeApi()));
  api.post(ROUTES.signIn[1], async (context) => {
    const { secret, device } = await inputOf(context, API.signIn.input);
    return answer(context, { ...(await services.accounts.redeem(secret, device)), hubs: services.hubs });
  });
  for (const name of Object.keys(handlers) as (keyof typeof handlers)[]) {
    const [method, path] = ROUTES[name];
    const handle = handlers[name] as (input: unknown, viewer: Viewer) => Promise<object> | object;
    api.on(method, routeOf(path), async (context) => {
      const viewer = await viewerOf(context, name);
      if (method !== 'GET' && method !== 'DELETE' && !NEEDS_NO_ROOM.has(name)) demandRoom(views);
      return answer(context, await handle(await inputOf<unknown>(context, API[name].input), viewer));
    });
  }
  api.get(EVENTS_PATH, async (context) => {
    const viewer = await viewerOf(context, 'events');
    const { after: asked = views.position(), channel } = await inputOf(context, FeedQuery);
    const { era } = services.log;
    if (asked > 0 && asked < era)
      throw new Refusal(
        'conflict',
        'The hub has been restored from a backup since. Read its channels again.',
      );
    const after = Math.max(asked, era - 1);
    if (channel !== undefined) viewer.channel(channel);
    await coordinator.reach(after);
    const response = streamSSE(context, async (stream) => {
      const closed = new AbortController();
      stream.onAbort(() => closed.abort());
      const send = (event: object) => stream.writeSSE({ data: JSON.stringify(event) });
      await feeds
        .serve({ viewer, after, channel, send, signal: closed.signal })
        .catch((error: unknown) => logger.warn({ err: error }, 'A feed ended'))
        .finally(() => closed.abort());
    });
    // The helper says keep-alive also where the request said close, and a proxy would then use the connection again.
    response.headers.delete('connection');
    return response;
  });
  api.get(BACKUP_PATH, async (context) => {
    if (!(await viewerOf(context, 'backup')).account.ownsHub)
      throw new Refusal('forbidden', "Only the hub's owner can back it up.");
    const lines = Readable.from(dumpData(services), { objectMode: false });
    lines.on('error', (error) => logger.warn({ err: error }, 'A backup was cut short'));
    return context.body(Readable.toWeb(lines), 200, {
      'content-type': 'application/x-ndjson',
      'cache-control': 'no-store',
    });
  });
  api.all('*', ({ req: request }) => {
    throw new Refusal(
      'missing',
      `There is no call ${request.method} ${request.path}. /api/openapi.json lists them.`,
    );
  });

  const root = builtFile('web');
  return new Hono()
    .route('/api', api)
    .use(secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false }))
    .get(
      '/assets/*',
      compress(),
      serveStatic({
        root,
        onFound: (_, context) => context.header('cache-control', 'max-age=31536000, immutable'),
      }),
      (context) => context.notFound(),
    )
    .get('*', serveStatic({ root }), serveStatic({ root, path: 'index.html' }))
    .onError((error, context) => {
      if (error instanceof Refusal && error.status === 429) context.header('retry-after', '1');
      if (error instanceof Refusal) return context.json({ error: error.message }, error.status);
      if (error instanceof z.ZodError) return context.json({ error: explain(error) }, 400);
      logger.error({ err: error, path: context.req.path }, 'A request failed');
      // Nearly always the bus, and what was asked may or may not have happened.
      return context.json({ error: `The hub could not finish this (${error.message}). Try again.` }, 503);
    });
}
