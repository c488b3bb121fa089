import { z } from 'zod';
import { connect } from '../acp/connection.ts';
import { converse } from '../acp/conversation.ts';
import type { Cli } from '../cli.ts';
import type { Line } from '../model/relay.ts';
import { type Emit, trackPlan } from '../session.ts';
import { locateOpenCode, probeCommand, sessionCommand, sessionFiles } from './command.ts';
import { renew } from './renewal.ts';
import { HOW_TO_SIGN_IN, type OpenCodeSignIn, readSecrets, readSignIn, signInAt } from './sign-in.ts';

const MOST_REFUSALS = 5;

const Todos = z.object({
  rawInput: z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) }),
});

/** OpenCode says nothing while it retries, and would wait out a limit of days. */
function giveUpOnRefusals(line: Line, emit: Emit): void {
  let inARow = 0;
  line.on('answered', () => (inARow = 0));
  line.on('refused', ({ isLasting, ...failure }) => {
    if (isLasting || ++inARow >= MOST_REFUSALS) emit({ type: 'failed', failure });
  });
}

export const opencode: Cli<OpenCodeSignIn> = {
  name: 'opencode',
  title: 'OpenCode',
  howToSignIn: HOW_TO_SIGN_IN,
  howToUpdate: 'opencode upgrade',
  apis: ['openai', 'anthropic', 'google'],
  locate: locateOpenCode,
  readSignIn,
  signInAt,
  readSecrets,
  renew,
  probeCommand,
  handshake: (wire) => connect(wire, () => {}),

  drive: (launch) => ({
    kind: 'opencode',
    settings: sessionFiles(launch),
    command: sessionCommand(launch),
    converse(wire, emit) {
      const { setup, signIn, line } = launch;
      const plan = trackPlan(emit);
      giveUpOnRefusals(line, emit);
      // Its guide is among its instructions. Choosing the model again shows whether it exists.
      return converse({ ...setup, guide: '', model: signIn.model }, wire, emit, {
        line: signIn.upstream && line,
        sift(update) {
          const todos = Todos.safeParse(update).data?.rawInput.todos;
          if (todos) plan(todos.filter(({ status }) => status === 'completed').map((step) => step.content));
          // Until a call runs, it has only its tool's name for a title.
          return update.sessionUpdate !== 'tool_call' || update.status !== 'pending';
        },
      });
    },
  }),
};
