import { z } from 'zod';
import { API, DownloadQuery, FeedQuery, Problem, UploadQuery } from '../protocol/api.ts';
import { Attachment } from '../protocol/attachment.ts';
import { FeedEvent } from '../protocol/resources.ts';
import {
  BACKUP_PATH,
  DOWNLOAD_PATH,
  EVENTS_PATH,
  type RouteName,
  ROUTES,
  UPLOAD_PATH,
} from '../protocol/routes.ts';
import { leastScopeFor, type Operation } from '../protocol/scopes.ts';

const content = (schema: z.ZodType, type = 'application/json') => ({
  [type]: { schema: z.toJSONSchema(schema) },
});

const BYTES = { 'application/octet-stream': {} };

function operation(method: string, path: string, input: z.ZodType, success: object) {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input' });
  const inPath = (name: string) => path.includes(`{${name}}`);
  const hasBody = method !== 'GET' && method !== 'DELETE';
  const fields = Object.entries(properties);
  const body = {
    type: 'object',
    properties: Object.fromEntries(fields.filter(([name]) => !inPath(name))),
    required: required.filter((name) => !inPath(name)),
  };
  return {
    parameters: fields
      .filter(([name]) => inPath(name) || !hasBody)
      .map(([name, schema]) => ({
        name,
        in: inPath(name) ? 'path' : 'query',
        required: required.includes(name),
        schema,
      })),
    ...(hasBody && { requestBody: { content: { 'application/json': { schema: body } } } }),
    responses: {
      200: { description: 'Done', content: success },
      default: {
        description: 'Refused or failed, with the cause. After a 503, try again',
        content: content(Problem),
      },
    },
  };
}

/** The HTTP API, described from the schemas that check it. */
export function describeApi(): object {
  const paths: Record<string, Record<string, object>> = {
    [EVENTS_PATH]: {
      get: {
        operationId: 'events',
        summary: 'Follow your channels, as server-sent events',
        ...operation('GET', EVENTS_PATH, FeedQuery, content(FeedEvent, 'text/event-stream')),
      },
    },
    [BACKUP_PATH]: {
      get: {
        operationId: 'backup',
        summary: "All of the hub's data, without its keys. For the hub's owner",
        ...operation('GET', BACKUP_PATH, z.object({}), { 'application/x-ndjson': {} }),
      },
    },
    [UPLOAD_PATH]: {
      post: {
        operationId: 'upload',
        summary: 'Store a file, for a message to name among its attachments',
        ...operation('GET', UPLOAD_PATH, UploadQuery, content(Attachment)),
        requestBody: { content: BYTES },
      },
    },
    [DOWNLOAD_PATH]: {
      get: {
        operationId: 'download',
        summary: "An attachment's bytes",
        ...operation('GET', DOWNLOAD_PATH, DownloadQuery, BYTES),
      },
    },
  };
  for (const name of Object.keys(ROUTES) as RouteName[]) {
    const [method, path] = ROUTES[name];
    const { summary, input, output } = API[name];
    (paths[path] ??= {})[method.toLowerCase()] = {
      operationId: name,
      summary,
      ...(name === 'signIn' && { security: [] }),
      ...operation(method, path, input, content(output)),
    };
  }
  for (const described of Object.values(paths).flatMap((methods) => Object.values(methods))) {
    const scope = leastScopeFor((described as { operationId: Operation }).operationId);
    Object.assign(described, {
      description: scope ? `A token needs the scope \`${scope}\`.` : 'Not for personal tokens.',
    });
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Muster', version: '1' },
    servers: [{ url: '/api' }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths,
  };
}
