// Slack on the loopback, for its own libraries. It grants the scopes and events of the shipped manifest, and no others.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import manifest from '../../../src/bridges/slack/manifest.json' with { type: 'json' };
import { until } from '../../support/processes.ts';

export const TOKENS = { app: 'xapp-1-made-up', bot: 'xoxb-made-up' };
export const BOT = 'U0000000BOT';
const TEAM = 'T000000001';

const SCOPES = {
  'users.info': 'users:read',
  'conversations.members': 'channels:read',
  'conversations.history': 'channels:history',
  'conversations.replies': 'channels:history',
  'conversations.open': 'im:write',
  'chat.postMessage': 'chat:write',
  'chat.postEphemeral': 'chat:write',
  'chat.update': 'chat:write',
  'files.getUploadURLExternal': 'files:write',
  'files.completeUploadExternal': 'files:write',
};

export async function startFakeSlack() {
  let clock = 0;
  const nextTs = () => ((clock = Math.max(clock + 1, Date.now())) / 1000).toFixed(6);
  const acknowledged = new Set();
  const files = new Map();

  const fake = {
    url: '',
    /** What each user has beyond the usual, by ID. */
    users: {},
    /** Who is in each channel. */
    members: {},
    messages: [],
    whispers: [],
    uploads: [],
    calls: [],
    connections: 0,
    /** By method. It gets the next call in place of the usual answer, which `answer` makes. */
    next: {},

    /** Delivers an event, and waits until it is acknowledged. */
    async deliver(event, retry = 0) {
      const kind = `message.${event.channel_type === 'im' ? 'im' : 'channels'}`;
      if (!manifest.settings.event_subscriptions.bot_events.includes(kind))
        throw new Error(`No ${kind} events`);
      const id = randomUUID();
      const payload = { type: 'event_callback', team_id: TEAM, event };
      const socket = await until('a socket', () => [...sockets.clients][0]);
      socket.send(JSON.stringify({ type: 'events_api', envelope_id: id, retry_attempt: retry, payload }));
      await until('an acknowledgement', () => acknowledged.has(id));
      return event;
    },
    /** A message that is not in the history, and has not been delivered. */
    event: (user, channel, text, more = {}) => ({
      type: 'message',
      user,
      channel,
      text,
      ts: nextTs(),
      channel_type: channel.startsWith('D') ? 'im' : 'channel',
      ...more,
    }),
    /** A message that is in the history alone. */
    write: (...words) => fake.messages[fake.messages.push(fake.event(...words)) - 1],
    say: (...words) => fake.deliver(fake.write(...words)),
    file(name, content) {
      const id = `/files/${randomUUID()}`;
      files.set(id, content);
      return { name, size: content.length, url_private: `${fake.url}${id}` };
    },
    /** What the app has posted in a channel, or in one of its threads. */
    posted: (channel, thread?) =>
      fake.messages.filter(
        (each) => each.user === BOT && each.channel === channel && (!thread || each.thread_ts === thread),
      ),
    sockets: () => [...sockets.clients],
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };

  const since = ({ channel, oldest, include_all_metadata: all }) =>
    fake.messages
      .filter((each) => each.channel === channel && Number(each.ts) > Number(oldest))
      .map(({ channel: _, channel_type: _type, metadata, ...rest }) => ({
        ...rest,
        metadata: metadata && (all === 'true' ? metadata : { event_type: metadata.event_type }),
        latest_reply: fake.messages.findLast((each) => each.thread_ts === rest.ts)?.ts,
      }));

  const METHODS = {
    'auth.test': () => ({ team: 'Example', team_id: TEAM, user_id: BOT }),
    'apps.connections.open': () => ({ url: fake.url.replace('http', 'ws') }),
    'users.info': ({ user }) => ({
      user: { id: user, team_id: TEAM, real_name: 'Someone', ...fake.users[user] },
    }),
    'conversations.members': ({ channel }) => ({ members: fake.members[channel] }),
    'conversations.history': (query) => ({
      messages: since(query)
        .filter((each) => !each.thread_ts)
        .reverse(),
    }),
    'conversations.replies': (query) => ({
      messages: since(query).filter((each) => each.thread_ts === query.ts),
    }),
    'conversations.open': ({ users }) => ({ channel: { id: `D${users}` } }),
    'chat.postMessage': ({ channel, text, thread_ts, metadata }) => ({
      ts: fake.write(BOT, channel, text, {
        bot_id: 'B1',
        thread_ts,
        metadata: metadata && JSON.parse(metadata),
      }).ts,
    }),
    'chat.postEphemeral': (whisper) => void fake.whispers.push(whisper),
    'chat.update': ({ channel, ts, text }) =>
      Buffer.byteLength(text) > 4000
        ? { ok: false, error: 'msg_too_long' }
        : void (fake.posted(channel).find((each) => each.ts === ts).text = text),
    'files.getUploadURLExternal': ({ filename }) => {
      const id = String(fake.uploads.push({ filename }) - 1);
      return { file_id: id, upload_url: `${fake.url}/upload/${id}` };
    },
    'files.completeUploadExternal': ({ files: listed, ...where }) =>
      void Object.assign(fake.uploads[JSON.parse(listed)[0].id], where),
  };

  const server = createServer(async (request, response) => {
    const body = (await buffer(request)).toString();
    const [, area, name] = request.url.split('/');
    const token = name === 'apps.connections.open' ? TOKENS.app : TOKENS.bot;
    const reply = (value) =>
      response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
    if (area === 'upload') return reply((fake.uploads[name].body = body).length);
    if (request.headers.authorization !== `Bearer ${token}`)
      return reply({ ok: false, error: 'invalid_auth' });
    if (area === 'files') return response.end(files.get(request.url));
    if (name in SCOPES && !manifest.oauth_config.scopes.bot.includes(SCOPES[name]))
      return reply({ ok: false, error: 'missing_scope' });

    const fields = Object.fromEntries(new URLSearchParams(body));
    fake.calls.push({ name, fields, at: performance.now() });
    const answer = () => ({ ok: true, ...METHODS[name](fields) });
    const instead = fake.next[name];
    delete fake.next[name];
    return instead ? instead(response, answer) : reply(answer());
  });
  const sockets = new WebSocketServer({ server }).on('connection', (socket) => {
    fake.connections++;
    socket
      .on('error', () => {})
      .on('message', (data: Buffer) => acknowledged.add(JSON.parse(data.toString()).envelope_id));
    socket.send(JSON.stringify({ type: 'hello' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  fake.url = `http://127.0.0.1:${server.address().port}`;
  return fake;
}
