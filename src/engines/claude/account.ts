import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Owner } from '../engine.ts';
import { HEADLESS, locateClaude } from './command.ts';
import { initialize } from './messages.ts';
import { readEnv, readSignIn, signedOut, type SignIn } from './sign-in.ts';

/** Claude Code renews a token in its last five minutes, so it never finds this too early. */
const REFRESH_MARGIN_MS = 2 * 60_000;
const REFRESH_TIMEOUT_MS = 60_000;
/** A refusal can be the API's mistake, so the same sign-in gets another chance after this long. */
const REFUSAL_MEMORY_MS = 15 * 60_000;

/** The owner's sign-in over time. */
export interface Account {
  /** The sign-in, renewed first if it is about to expire. */
  current(): Promise<SignIn>;
  noteAnswer(signIn: SignIn, status: number): void;
  wasRefused(signIn: SignIn): boolean;
}

export function openAccount(owner: Owner): Account {
  let refreshing: Promise<void> | undefined;
  let refusal: { headers: SignIn['headers']; until: number } | undefined;
  return {
    async current() {
      let signIn = readSignIn(owner);
      if (signIn.canRefresh && expiresWithin(signIn, REFRESH_MARGIN_MS)) {
        await (refreshing ??= refresh(owner).finally(() => (refreshing = undefined)));
        signIn = readSignIn(owner);
      }
      if (!expiresWithin(signIn, 0)) return signIn;
      // The CLI drops a refresh token that was refused, and keeps one that got no answer.
      if (!signIn.canRefresh) throw signedOut("Claude Code's sign-in has expired.");
      throw new Error(
        'Claude Code could not renew its sign-in. Check the network, or run `claude auth login`.',
      );
    },
    noteAnswer({ headers }, status) {
      if (status === 401) refusal = { headers, until: Date.now() + REFUSAL_MEMORY_MS };
      else if (status === 200) refusal = undefined;
    },
    wasRefused: ({ headers }) =>
      refusal !== undefined && Date.now() < refusal.until && isDeepStrictEqual(refusal.headers, headers),
  };
}

const expiresWithin = ({ expiresAt = Infinity }: SignIn, time: number) => expiresAt - Date.now() <= time;

/**
 * A refresh token works once. So the owner's own CLI spends it, under its own lock and into its own file,
 * as it does on every start. It gets no message, so it calls no model. `auth status` renews too, but exits
 * after seven seconds, when a slow answer would be lost with the new refresh token.
 */
async function refresh(owner: Owner): Promise<void> {
  const { command, args } = locateClaude(owner);
  const { execa } = await import('execa');
  const cwd = await mkdtemp(path.join(tmpdir(), 'muster-claude-'));
  try {
    await execa(command, [...args, ...HEADLESS, '--tools=', '--no-session-persistence'], {
      cwd,
      env: { ...readEnv(owner), HOME: owner.home, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
      extendEnv: false,
      input: `${JSON.stringify(initialize())}\n`,
      stdout: 'ignore',
      stderr: 'ignore',
      reject: false,
      timeout: REFRESH_TIMEOUT_MS,
      // If it ended with the node, the new refresh token could be issued and never saved.
      detached: true,
    });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
