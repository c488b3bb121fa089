import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, createClient, HubRefusal, HubUnreachable } from '../client/client.ts';
import type { Home } from '../system/home.ts';
import { readSignIn } from '../system/sign-in.ts';
import { lightFetch, NotConnected } from './http.ts';

const PATIENCE = 8000;
const RETRY_DELAY = 250;

export const SIGN_IN = 'Run `muster up` to start a hub, or `muster join LINK` with an invite.';

export const clientFor = (url: string, token?: string, pin?: string, hubs?: string[]): Client =>
  createClient({ url, token, fetch: lightFetch(pin, hubs && [url, ...hubs]) });

/** The hub as this home's person, or else as its node. */
export function hubOf(home: Home): Client {
  const signIn = readSignIn(home);
  const device = signIn?.person ?? signIn?.node;
  if (!signIn || !device) throw new Error(`${home.root} is not signed in. ${SIGN_IN}`);
  return clientFor(signIn.url, device.token, signIn.pin, signIn.hubs);
}

export function demandAgent(home: Home): void {
  if (readSignIn(home)?.node) return;
  throw new Error(
    `${home.root} has no agent yet. If you are signed in here, run \`muster node enrol\`. Otherwise get a link with \`muster invite NAME --machine\`, then run \`muster join LINK\` here.`,
  );
}

/** The hub as this computer's agent, if it has one. */
export function nodeHubOf(home: Home): Client | null {
  const signIn = readSignIn(home);
  return signIn?.node ? clientFor(signIn.url, signIn.node.token, signIn.pin, signIn.hubs) : null;
}

/** The hub gave no verdict, and may give one in a moment. */
export const isOutage = (error: unknown): boolean =>
  error instanceof HubUnreachable || (error instanceof HubRefusal && [502, 503, 504].includes(error.status));

/** Repeats a post under one key while a hub that may have taken it is away. No hub at all fails at once. */
export async function postOnce<Result>(post: (key: string) => Promise<Result>): Promise<Result> {
  const key = process.getBuiltinModule('node:crypto').randomUUID();
  for (let end: number | undefined; ; await sleep(RETRY_DELAY)) {
    try {
      return await post(key);
    } catch (error) {
      if (
        !(error instanceof Error) ||
        !isOutage(error) ||
        (end === undefined && error.cause instanceof NotConnected)
      )
        throw error;
      end ??= Date.now() + PATIENCE;
      if (Date.now() < end) continue;
      const advice = 'The message may have been posted: look with `muster log` before you send it again.';
      throw new Error(`${error.message}\n${advice}`, { cause: error });
    }
  }
}

/** Reads page after page, each of `size` items that come before `last`, until there are `limit` or no more. */
export async function readPages<Item>(
  limit: number,
  read: (size: number, last: Item | undefined) => Promise<{ items: Item[]; more: boolean }>,
): Promise<Item[]> {
  const all: Item[] = [];
  for (let more = true; more && all.length < limit;) {
    const page = await read(Math.min(500, limit - all.length), all.at(-1));
    all.push(...page.items);
    more = page.more && page.items.length > 0;
  }
  return all;
}
