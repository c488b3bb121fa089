// Slack's Web API, as far as the bridge uses it.

import { isDeepStrictEqual } from 'node:util';
import { type Logger, LogLevel, WebClient } from '@slack/web-api';
import { LRUCache } from 'lru-cache';
import { LIMITS, MINUTE, SECOND } from '../../protocol/limits.ts';
import { ifRefused } from './failures.ts';
import { type SlackFile, tsOf } from './said.ts';

export interface SlackAccess {
  /** Such as `https://slack.com/api/`. */
  apiUrl: string;
  appToken: string;
  botToken: string;
}

const PAGE = 200;
const MOST_PAGES = 5;
const METADATA = 'muster_message';

/** Without these, an update would turn a bare `@channel` into a ping, and Slack would fetch each address. */
const AS_WRITTEN = { parse: 'none', link_names: false } as const;
const NO_PREVIEWS = { unfurl_links: false, unfurl_media: false };

const nothing = () => {};
/** The libraries would log whole messages. The bridge reports each failure itself. */
export const SILENT: Logger = {
  debug: nothing,
  info: nothing,
  warn: nothing,
  error: nothing,
  setLevel: nothing,
  setName: nothing,
  getLevel: () => LogLevel.ERROR,
};

/** A call that fails is not repeated unasked, since a post may have had its effect. */
export const clientOptions = ({ apiUrl }: SlackAccess) => ({
  slackApiUrl: apiUrl,
  timeout: MINUTE,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
});

export async function openWorkspace(access: SlackAccess) {
  const options = { ...clientOptions(access), logger: SILENT };
  const slack = new WebClient(access.botToken, options);
  /** For reads of many pages, which wait a rate limit out in place of starting over. */
  const patient = new WebClient(access.botToken, {
    ...options,
    retryConfig: { retries: 2 },
    rejectRateLimitedCalls: false,
  });
  const self = await slack.auth.test();

  const users = new LRUCache<string, { name: string; isMember: boolean }>({
    max: 1000,
    ttl: MINUTE,
    async fetchMethod(id) {
      const { user } = await slack.users.info({ user: id }).catch(ifRefused({ user: undefined }));
      const enterprise = user?.enterprise_user?.enterprise_id;
      const isOurs = user?.team_id === self.team_id || (!!enterprise && enterprise === self.enterprise_id);
      const { is_bot, is_restricted, is_ultra_restricted, is_stranger, deleted } = user ?? {};
      return {
        name: user?.profile?.display_name || user?.real_name || id,
        isMember: isOurs && ![is_bot, is_restricted, is_ultra_restricted, is_stranger, deleted].some(Boolean),
      };
    },
  });

  const presence = new LRUCache<string, boolean>({ max: 1000, ttl: MINUTE });
  async function lookFor(user: string, channel: string): Promise<boolean> {
    let cursor: string | undefined;
    do {
      const page = await patient.conversations.members({ channel, cursor, limit: 1000 });
      if (page.members?.includes(user)) return true;
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return false;
  }

  /** Of a channel, newest first, or of a thread, oldest first. */
  async function messages(channel: string, thread: string | null, since: number) {
    const found = [];
    let cursor: string | undefined;
    for (let pages = 0; pages === 0 || (cursor && pages < MOST_PAGES); pages++) {
      const query = { channel, cursor, oldest: tsOf(since), limit: PAGE, include_all_metadata: true };
      const page = await (thread === null
        ? patient.conversations.history(query)
        : patient.conversations.replies({ ...query, ts: thread }));
      found.push(...(page.messages ?? []));
      cursor = page.response_metadata?.next_cursor;
    }
    return found;
  }

  return {
    team: String(self.team),
    /** The app's own user. */
    bot: String(self.user_id),
    messages,

    /** `isMember` is false for bots, guests, those of other organisations and those who are deactivated. */
    user: (id: string) => users.forceFetch(id),

    /** Only a yes is remembered, for a minute. */
    async isIn(user: string, channel: string): Promise<boolean> {
      const key = `${user} ${channel}`;
      if (!presence.has(key) && (await lookFor(user, channel).catch(ifRefused(false))))
        presence.set(key, true);
      return presence.has(key);
    },

    directChannel: async (user: string) =>
      String((await slack.conversations.open({ users: user })).channel?.id),

    /** Gives its `ts`. With an `id`, `find` finds it. */
    async post(channel: string, thread: string | null, text: string, id?: string): Promise<string> {
      const metadata = id === undefined ? undefined : { event_type: METADATA, event_payload: { id } };
      const where = { channel, thread_ts: thread ?? undefined };
      return String(
        (await slack.chat.postMessage({ ...where, text, metadata, ...AS_WRITTEN, ...NO_PREVIEWS })).ts,
      );
    },

    find: async (channel: string, thread: string | null, id: string, since: number) =>
      (await messages(channel, thread, since)).find(
        ({ user, metadata }) => user === self.user_id && isDeepStrictEqual(metadata?.event_payload, { id }),
      )?.ts,

    update: (channel: string, ts: string, text: string) =>
      slack.chat.update({ channel, ts, text, ...AS_WRITTEN }),

    /** Shows a text to one person in a channel. */
    whisper: (channel: string, thread: string | undefined, user: string, text: string) =>
      slack.chat.postEphemeral({ channel, thread_ts: thread, user, text, ...AS_WRITTEN }),

    upload: (channel: string, thread: string, name: string, bytes: ArrayBuffer) =>
      slack.filesUploadV2({
        channel_id: channel,
        thread_ts: thread,
        filename: name,
        file: Buffer.from(bytes),
      }),

    /** Null for a file that is too large, gone or not Slack's own. The token goes to no other host. */
    async download({ url_private: url = '', size = 0 }: SlackFile): Promise<Buffer | null> {
      const api = new URL(access.apiUrl);
      const isSlacks =
        URL.canParse(url) && [api.origin, `https://files.${api.host}`].includes(new URL(url).origin);
      if (!isSlacks || size > LIMITS.attachmentBytes) return null;
      const { ok, status, body } = await fetch(url, {
        headers: { authorization: `Bearer ${access.botToken}` },
        redirect: 'manual',
        signal: AbortSignal.timeout(120 * SECOND),
      });
      if (!ok) await body?.cancel();
      if (status === 429 || status >= 500) throw new Error(`Slack answered ${status} for a file.`);
      if (!ok) return null;
      const pieces: Uint8Array[] = [];
      let received = 0;
      for await (const piece of (body ?? []) as AsyncIterable<Uint8Array>) {
        if ((received += piece.length) > LIMITS.attachmentBytes) return null;
        pieces.push(piece);
      }
      return Buffer.concat(pieces);
    },
  };
}

export type Workspace = Awaited<ReturnType<typeof openWorkspace>>;
