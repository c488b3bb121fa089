import type { ConfinedSpawn } from '../../system/confined.ts';
import type { Detection, Engine, Owner } from '../engine.ts';
import { detectionOf, failureOf } from '../failure.ts';
import { runSession } from '../session.ts';
import { probe, type Wire } from '../wire.ts';
import { openAccount } from './account.ts';
import { firstState, locateClaude, probeCommand, sessionCommand } from './command.ts';
import { converse } from './conversation.ts';
import { initialize, Message } from './messages.ts';
import { relayModel } from './relay.ts';
import { readSecrets, readSignIn, refused } from './sign-in.ts';

/** The owner's Claude Code, on the owner's sign-in, which no session gets to see. */
export function claudeEngine(owner: Owner): Engine & { secrets(): string[] } {
  const account = openAccount(owner);

  async function detect(spawn: ConfinedSpawn): Promise<Detection> {
    const program = locateClaude(owner);
    const signIn = await account.current();
    if (account.wasRefused(signIn)) throw refused();
    return probe(spawn(probeCommand(program, signIn)), handshake).catch((error: unknown) => ({
      state: 'no-answer',
      detail: `${failureOf(error).message} If Claude Code is old, run \`claude update\`.`,
    }));
  }

  return {
    name: 'claude',
    detect: (spawn) => detect(spawn).catch(detectionOf),
    secrets: () => readSecrets(owner),
    serveModel: relayModel(account),
    start: (setup) =>
      runSession(setup, {
        kind: 'claude',
        firstState: firstState(setup.cwd),
        command: () => sessionCommand(locateClaude(owner), readSignIn(owner), setup),
        converse: (wire, emit) => converse(setup, wire, emit),
      }),
  };
}

async function handshake(wire: Wire): Promise<Detection> {
  wire.write(initialize());
  for await (const line of wire.messages) {
    if (Message.safeParse(line).data?.type === 'control_response') break;
  }
  return { state: 'ready' };
}
