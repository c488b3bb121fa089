// A channel's notification URL, which an admin types and the hub then calls.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import tls from 'node:tls';
import type { NotifyTarget } from '../../protocol/events.ts';
import { SECOND } from '../../protocol/limits.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { bareHost } from '../../system/address.ts';
import { type Endpoint, findRoute, publicOnly } from '../../system/outbound.ts';

const PATIENCE = 10 * SECOND;
const ALLOW = 'MUSTER_NOTIFY_HOSTS';

const endpointOf = ({ protocol, hostname, port }: URL): Endpoint => ({
  host: bareHost(hostname),
  port: Number(port || (protocol === 'https:' ? 443 : 80)),
});

/** Judged after name resolution, and anew for each attempt. */
async function routeTo(url: URL) {
  const allowed = (process.env[ALLOW] ?? '').split(/[\s,]+/).flatMap((each) => {
    const parsed = URL.parse(`https://${each}`);
    return parsed ? endpointOf(parsed) : [];
  });
  const { host, port } = endpointOf(url);
  const advice = `Whoever runs the hub can allow it with ${ALLOW}=${url.hostname}:${port}`;
  const route = await findRoute(host, port, publicOnly, allowed);
  if (!route.allowed) throw new Error(`${route.reason}. ${advice}`);
  if (url.protocol === 'http:' && !allowed.some((each) => each.host === host && each.port === port))
    throw new Error(`Plain http would show notifications to the network. Use https. ${advice}`);
  return route;
}

/** The secret stays when the URL changes, and is new once it has been off. */
export async function notifyTargetOf(typed: string, before: NotifyTarget | null): Promise<NotifyTarget> {
  const url = URL.parse(typed);
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw new Refusal('invalid', 'A notification URL starts with https://.');
  await routeTo(url).catch(({ message }: Error) => {
    throw new Refusal('invalid', `${url.host} cannot be notified: ${message}`);
  });
  return { url: url.href, secret: before?.secret ?? `whsec_${randomBytes(24).toString('base64')}` };
}

/** Signed as Standard Webhooks has it. Rejects unless the answer is in 2xx, and follows no redirect. */
export async function postSigned(
  { url: href, secret }: NotifyTarget,
  id: string,
  body: string,
): Promise<void> {
  const [url, now] = [new URL(href), new Date()];
  const [route, { Webhook }] = await Promise.all([routeTo(url), import('standardwebhooks')]);
  const { host, port } = endpointOf(url);
  const request = http.request(Object.assign(new URL(url), { protocol: 'http:' }), {
    method: 'POST',
    port,
    signal: AbortSignal.timeout(PATIENCE),
    createConnection: () =>
      url.protocol === 'http:'
        ? route.connect()
        : tls.connect({ socket: route.connect(), host, ...(!isIP(host) && { servername: host }) }),
    headers: {
      host: url.host,
      'content-type': 'application/json',
      // Common firewalls turn away a request that has none.
      'user-agent': 'muster',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / SECOND)),
      'webhook-signature': new Webhook(secret).sign(id, now, body),
    },
  });
  const [{ statusCode = 0 }] = (await once(request.on('error', () => {}).end(body), 'response').finally(() =>
    request.destroy(),
  )) as [IncomingMessage];
  if (statusCode < 200 || statusCode > 299) throw new Error(`It answered ${statusCode}.`);
}
