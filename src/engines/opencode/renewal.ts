import { z } from 'zod';
import { writeJson } from '../../system/json-file.ts';
import type { Owner } from '../engine.ts';
import { signedOut } from '../model/sign-in.ts';
import { authFile, readAuth } from './files.ts';
import { HOW_TO_SIGN_IN } from './sign-in.ts';

const TOKEN_URL = 'https://auth.openai.com/oauth/token';
/** The public client that the token was issued to. */
const CLIENT_ID = 'app_EMoamEEZ73f0CkXaXp7hrann';

const Issued = z.object({
  access_token: z.string(),
  refresh_token: z.string().optional(),
  expires_in: z.number().default(3600),
});

/**
 * OpenCode renews a ChatGPT token only on its way to the model, so the node does it, and stores the outcome
 * where OpenCode would. Nothing in it comes from a session.
 */
export async function renew(owner: Owner): Promise<void> {
  const spent = readAuth(owner).openai?.refresh ?? '';
  const body = new URLSearchParams({
    grant_type: 'refresh_token',
    refresh_token: spent,
    client_id: CLIENT_ID,
  });
  const answer = await fetch(TOKEN_URL, { method: 'POST', body, signal: AbortSignal.timeout(60_000) }).catch(
    () => undefined,
  );
  const issued = Issued.safeParse(await answer?.json().catch(() => undefined)).data;
  const auth = readAuth(owner);
  // The owner has signed in or out meanwhile, or their OpenCode was first.
  if (auth.openai?.refresh !== spent) return;
  if (answer?.status === 400 || answer?.status === 401)
    throw signedOut(`OpenCode's sign-in has expired. ${HOW_TO_SIGN_IN}`);
  if (!issued) return;
  const { access_token: access, refresh_token: refresh = spent, expires_in: seconds } = issued;
  const openai = { ...auth.openai, access, refresh, expires: Date.now() + seconds * 1000 };
  await writeJson(authFile(owner), { ...auth, openai });
}
