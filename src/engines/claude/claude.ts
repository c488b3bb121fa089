import type { Cli } from '../cli.ts';
import { runOwnersCli } from '../model/renewal.ts';
import type { Wire } from '../wire.ts';
import { firstState, HEADLESS, locateClaude, probeCommand, sessionCommand } from './command.ts';
import { converse } from './conversation.ts';
import { initialize, Message } from './messages.ts';
import { HOW_TO_SIGN_IN, readEnv, readSecrets, readSignIn, signInAt } from './sign-in.ts';

export const claude: Cli = {
  name: 'claude',
  title: 'Claude Code',
  howToSignIn: HOW_TO_SIGN_IN,
  howToUpdate: 'claude update',
  apis: ['anthropic'],
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  locate: locateClaude,
  readSignIn,
  signInAt,
  readSecrets,
  probeCommand,
  handshake,

  // It renews as it starts, under its own lock. So does `auth status`, but that exits after seven seconds,
  // when a slow answer would be lost with the new refresh token. It does not wait with a gateway set either.
  async renew(owner) {
    const { command, args } = locateClaude(owner);
    await runOwnersCli(
      { command, args: [...args, ...HEADLESS, '--tools=', '--no-session-persistence'] },
      {
        ...readEnv(owner),
        ANTHROPIC_BASE_URL: undefined,
        HOME: owner.home,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      },
      async (wire) => wire.write(initialize()),
    );
  },

  drive: (launch) => ({
    kind: 'claude',
    firstState: firstState(launch.setup.cwd),
    command: sessionCommand(launch),
    converse: (wire, emit) => converse(launch.setup, wire, emit),
  }),
};

async function handshake(wire: Wire): Promise<void> {
  wire.write(initialize());
  while (Message.safeParse((await wire.messages.next()).value).data?.type !== 'control_response');
}
