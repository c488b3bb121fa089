import isOlder from 'semver/functions/lt.js';
import { z } from 'zod';
import type { Cli } from '../cli.ts';
import { runOwnersCli } from '../model/renewal.ts';
import { signedOut } from '../model/sign-in.ts';
import { appServer, locateCodex, probeCommand, sessionCommand } from './command.ts';
import { converse } from './conversation.ts';
import { openRpc } from './rpc.ts';
import { type CodexSignIn, HOW_TO_SIGN_IN, readSecrets, readSignIn, signInAt } from './sign-in.ts';

/** Older ones shake hands too, and then lose messages or fail on a session's settings. */
const OLDEST = '0.145.0';

export const codex: Cli<CodexSignIn> = {
  name: 'codex',
  title: 'Codex',
  howToSignIn: HOW_TO_SIGN_IN,
  howToUpdate: 'npm install -g @openai/codex',
  apis: ['openai'],
  locate: locateCodex,
  readSignIn,
  signInAt,
  readSecrets,
  probeCommand,

  async handshake(wire) {
    const version = await openRpc(wire).shakeHands();
    if (version && isOlder(version, OLDEST))
      throw new Error(`This is Codex ${version}, and Muster needs ${OLDEST} or later.`);
  },

  // It renews when it is asked for its account. With no thread, it starts no MCP server.
  async renew(owner) {
    const program = locateCodex(owner);
    const env = { ...owner.env, HOME: owner.home };
    const answer = await runOwnersCli({ ...program, args: appServer(program) }, env, async (wire) => {
      const rpc = openRpc(wire);
      await rpc.shakeHands();
      // It may fail over the account's details after it has stored the token.
      return rpc.request('account/read', { refreshToken: false }).catch(() => undefined);
    });
    // It names no account once the refresh token has been refused.
    if (z.object({ account: z.null() }).safeParse(answer).success)
      throw signedOut(`Codex's sign-in has expired. ${HOW_TO_SIGN_IN}`);
  },

  drive: (launch) => ({
    kind: 'codex',
    command: sessionCommand(launch),
    converse: (wire, emit) => converse(launch, wire, emit),
  }),
};
