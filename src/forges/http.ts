import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { ForgeError } from './forge.ts';
import { oneLine } from './text.ts';
import { type Answer, ask, isPrivate, parseJson, soon } from './wire.ts';

export interface SignIn {
  /** Throws `ForgeError` if there is none. With `afresh`, the last one was turned down. */
  token(afresh: boolean): Promise<string>;
  /** What the owner can do about a token that is missing or will not do. */
  advice: string;
}

interface ApiOptions {
  /** Without a slash at its end. */
  url: string;
  signIn: SignIn;
  /** Sent with every request. */
  headers: Record<string, string>;
  /** Runs jobs one after another. */
  inTurn<T>(job: () => Promise<T>): Promise<T>;
}

/** The forge understood, and said no. */
export class Declined extends ForgeError {
  readonly status: number;
  /** The forge's own words. */
  readonly said: string;

  constructor(message: string, status: number, said: string) {
    super(message, null);
    this.status = status;
    this.said = said;
  }
}

/** For `.catch`: these refusals become null, and anything else is thrown on. */
export const nullOn =
  (...statuses: number[]) =>
  (error: unknown): null => {
    if (error instanceof Declined && statuses.includes(error.status)) return null;
    throw error;
  };

const MINUTE_MS = 60_000;
const LONGEST_WAIT_MS = 61 * MINUTE_MS;
const CACHE_CHARACTERS = 16 * 2 ** 20;

export type Api = ReturnType<typeof createApi>;

/** One forge's API, shared by all its repositories, since a rate limit is the account's. */
export function createApi({ url, signIn, headers: always, inTurn }: ApiOptions) {
  const { host } = new URL(url);
  const writeGapMs = host === 'api.github.com' ? 1000 : 0;
  const known = new LRUCache<string, Answer>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 1000,
  });
  let pause: { until: number; why: string } | undefined;
  /** Failures in a row, by route: a poll's other requests may well succeed in between. */
  const failures = new LRUCache<string, number>({ max: 100 });
  let wroteAt = -Infinity;

  function pauseFor(waitMs: number, why: string): ForgeError {
    pause = { until: Date.now() + Math.min(Math.max(waitMs, 1000), LONGEST_WAIT_MS), why };
    return new ForgeError(why, pause.until);
  }

  function heedLimits(route: string, { status, headers }: Answer, said: string): void {
    const spent = headers.get('x-ratelimit-remaining') === '0';
    const stated = statedWait(headers, spent);
    const limit = `The rate limit of ${host} is used up. Muster waits until it lifts.`;
    const limited =
      status === 429 || (status === 403 && (spent || stated !== null || /rate limit/i.test(said)));
    if (limited || status >= 500) {
      const before = failures.get(route) ?? 0;
      failures.set(route, before + 1);
      const backOff = (limited ? MINUTE_MS : 5000) * 2 ** Math.min(before, 5);
      const trouble = `${host} has trouble of its own (${status}). Muster will try again.`;
      throw pauseFor(stated ?? backOff, limited ? limit : trouble);
    }
    failures.delete(route);
    if (spent) pauseFor(stated ?? MINUTE_MS, limit);
  }

  async function exchange(method: string, route: string, body: unknown, tail: boolean) {
    if (!isPrivate(url)) {
      throw new ForgeError(`Muster sends no token to ${host} over plain http. Use an https remote.`, null);
    }
    if (pause && Date.now() < pause.until) throw new ForgeError(pause.why, pause.until);
    const cached = method === 'GET' ? known.get(route) : undefined;
    const etag = cached?.headers.get('etag');
    const sendWith = (token: string) =>
      ask(url + route, {
        method,
        tail,
        headers: {
          ...always,
          authorization: `token ${token}`,
          accept: 'application/json',
          ...(etag && { 'if-none-match': etag }),
          ...(body !== undefined && { 'content-type': 'application/json' }),
        },
        body: JSON.stringify(body),
      });

    if (method !== 'GET') {
      await sleep(Math.max(0, wroteAt + writeGapMs - performance.now()));
      wroteAt = performance.now();
    }
    let token = await signIn.token(false);
    let answer = await sendWith(token);
    if (answer.status === 401) {
      const renewed = await signIn.token(true);
      if (renewed !== token) answer = await sendWith((token = renewed));
    }
    const said = answer.status < 400 ? '' : oneLine(complaint(answer).replaceAll(token, '***'), 300);
    heedLimits(route, answer, said);
    if (answer.status === 304 && cached) return { ...cached, said };
    if (method === 'GET' && answer.status === 200 && answer.headers.has('etag')) known.set(route, answer);
    return { ...answer, said };
  }

  function refusal({ status, said }: { status: number; said: string }): ForgeError {
    if (status === 401) return new ForgeError(`${host} does not accept the token. ${signIn.advice}`, null);
    if (status < 400) {
      const moved = `${host} says that the repository has moved. Give the checkout's remote its new address.`;
      return new ForgeError(moved, null);
    }
    const advice = status === 403 || status === 404 ? ` The token may lack access. ${signIn.advice}` : '';
    return new Declined(`${host} answered ${status}${said && `: ${said}`}.${advice}`, status, said);
  }

  /** `accept` names the failures whose body is an answer. */
  async function send<T>(
    method: string,
    route: string,
    body: unknown,
    shape: z.ZodType<T>,
    accept: number[] = [],
  ) {
    const answer = await inTurn(() => exchange(method, route, body, false));
    if (answer.status >= 300 && !accept.includes(answer.status)) throw refusal(answer);
    const reply = shape.safeParse(parseJson(answer.text));
    if (reply.success) return reply.data;
    const field = reply.error.issues[0]?.path.join('.') || 'the whole';
    throw new ForgeError(`${host} gave an answer that Muster cannot read (${field} of ${route}).`, soon());
  }

  return {
    host,
    advice: signIn.advice,
    send,
    get: <T>(route: string, shape: z.ZodType<T>): Promise<T> => send('GET', route, undefined, shape),

    /** The end of a log. One that is kept elsewhere is fetched without the token. */
    async log(route: string): Promise<string> {
      const answer = await inTurn(() => exchange('GET', route, undefined, true));
      if (answer.status === 200) return answer.text;
      const link = URL.parse(answer.headers.get('location') ?? '', url)?.href;
      const safe = link?.startsWith('https:') || (url.startsWith('http:') && link && isPrivate(link));
      if (answer.status >= 400 || !link || !safe) throw refusal(answer);
      const stored = await ask(link, { tail: true });
      if (stored.status !== 200) throw new ForgeError(`The log's store answered ${stored.status}.`, soon());
      return stored.text;
    },
  };
}

/** How long the forge asks to be left alone, by its own clock. */
function statedWait(headers: Headers, spent: boolean): number | null {
  const now = Date.parse(headers.get('date') ?? '') || Date.now();
  const after = headers.get('retry-after');
  const reset = spent ? headers.get('x-ratelimit-reset') : null;
  let wait = NaN;
  if (after) wait = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now;
  else if (reset) wait = Number(reset) * 1000 - now;
  return Number.isNaN(wait) ? null : wait;
}

function complaint({ text }: Answer): string {
  const { message, errors } = Object(parseJson(text)) as { message?: unknown; errors?: unknown };
  const details = [errors].flat().map((error) => (Object(error) as { message?: unknown }).message ?? error);
  return [message, ...details]
    .filter((part) => typeof part === 'string')
    .join(': ')
    .replace(/\.\s*$/, '');
}
