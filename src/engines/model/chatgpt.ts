// A ChatGPT subscription, as both Codex and OpenCode use it.

import { z } from 'zod';
import { bearer } from './sign-in.ts';

export const CHATGPT_URL = 'https://chatgpt.com/backend-api/codex';

export const chatGptHeaders = (accessToken: string, account?: string | null) => ({
  ...bearer(accessToken),
  ...(account && { 'chatgpt-account-id': account }),
});

/** An access token is a JWT. */
export function expiryOf(accessToken: string): number | undefined {
  try {
    const claims: unknown = JSON.parse(Buffer.from(accessToken.split('.')[1] ?? '', 'base64url').toString());
    return z.object({ exp: z.number() }).parse(claims).exp * 1000;
  } catch {
    return undefined;
  }
}
