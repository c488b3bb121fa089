import { WebAPIPlatformError, WebAPIRateLimitedError } from '@slack/web-api';
import { HubRefusal } from '../../client/client.ts';
import { SECOND } from '../../protocol/limits.ts';

const PAUSE = 3 * SECOND;

const BAD_TOKEN =
  /^(invalid_auth|not_authed|not_allowed_token_type|account_inactive|token_\w+|missing_scope)$/;
const PASSING = /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited)$/;

/** The bridge cannot go on with its tokens. What it has not finished stays for its next run. */
class TokenRefused extends Error {
  override name = 'TokenRefused';
}

/** How long to wait before trying again, or null if that would change nothing. Throws if a token is no good. */
export function pauseAfter(error: unknown): number | null {
  if (error instanceof TokenRefused) throw error;
  if (error instanceof WebAPIRateLimitedError) return error.retryAfter * SECOND;
  if (error instanceof WebAPIPlatformError) {
    const { error: code } = error.data;
    if (BAD_TOKEN.test(code))
      throw new TokenRefused(
        `Slack refuses the token (${code}). Check the app against \`muster slack manifest\`, and run \`muster slack setup\` again.`,
      );
    return PASSING.test(code) ? PAUSE : null;
  }
  if (!(error instanceof HubRefusal)) return PAUSE;
  if (error.status === 401) throw new TokenRefused(`${error.message} Run \`muster slack setup\` again.`);
  return error.status === 429 || error.status >= 500 ? PAUSE : null;
}

/** For a `catch`: gives `value` in place of a lasting no, and passes any other failure on. */
export const ifRefused =
  <Value>(value: Value) =>
  (error: unknown): Value => {
    if (pauseAfter(error) === null) return value;
    throw error;
  };
