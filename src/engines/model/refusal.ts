// What a model API's error means, whichever API it is.

import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import type { EngineFailure } from '../../protocol/session.ts';
import { optional } from '../lenient.ts';

export interface Refusal extends EngineFailure {
  /** A limit that a short wait does not mend. */
  isLasting?: boolean;
}

const SHORT_WAIT_MS = 60_000;
const DAY_MS = 24 * 60 * 60_000;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/;
const USED_UP = /usage_limit_reached|insufficient_quota|UsageLimitError|QUOTA_EXHAUSTED|PerDay/;
/** The owner can mend these at any time, so a reset that one names is not waited for. */
const NO_CREDIT = /credit balance is too low|spend(ing)? cap|API usage limits/;

const Detail = z.object({
  retryDelay: optional(z.string()),
  metadata: optional(z.object({ quotaResetTimeStamp: optional(z.string()) })),
});
const ApiError = z.object({
  message: optional(z.string()),
  resets_at: optional(z.number()),
  details: optional(z.array(Detail)),
});

function errorIn(body: string): z.infer<typeof ApiError> {
  try {
    // Google puts a stream's error into a list.
    return z.object({ error: ApiError }).parse([JSON.parse(body)].flat()[0]).error;
  } catch {
    return {};
  }
}

/** When Google's daily quotas begin anew. */
function pacificMidnight(now: number): number {
  const clock = new Date(now).toLocaleTimeString('en-GB', { timeZone: 'America/Los_Angeles' });
  return now - Date.parse(`1970-01-01T${clock}Z`) + DAY_MS;
}

function resetOf(headers: IncomingHttpHeaders, body: string, now: number): number | undefined {
  const { resets_at: seconds, details = [] } = errorIn(body);
  const after = headers['retry-after'] ?? '';
  return [
    Number(headers['anthropic-ratelimit-unified-reset']) * 1000,
    Number(seconds) * 1000,
    ...details.map(({ metadata }) => Date.parse(metadata?.quotaResetTimeStamp ?? '')),
    body.includes('PerDay') ? pacificMidnight(now) : NaN,
    ...details.map(({ retryDelay = '' }) => now + parseFloat(retryDelay) * 1000),
    /^[\d.]+$/.test(after) ? now + Number(after) * 1000 : Date.parse(after),
  ].find((time) => time > 0 && time < now + 366 * DAY_MS);
}

export function refusalOf(status: number, headers: IncomingHttpHeaders, body: string): Refusal {
  const now = Date.now();
  const message = `The model's API answered ${status}: ${(errorIn(body).message ?? body).slice(0, 500)}`;
  if (status === 401 || (status === 400 && BAD_KEY.test(body))) return { kind: 'signed-out', message };
  if (status === 402 || (status === 400 && NO_CREDIT.test(body)))
    return { kind: 'usage-limit', message, isLasting: true };
  if (status !== 429) return { kind: status === 404 ? 'fatal' : 'crashed', message };
  const resetsAt = resetOf(headers, body, now);
  const isLasting = USED_UP.test(body) || (resetsAt ?? now) - now > SHORT_WAIT_MS;
  return { kind: 'usage-limit', message, resetsAt, isLasting };
}
