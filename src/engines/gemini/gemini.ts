import { z } from 'zod';
import { connect } from '../acp/connection.ts';
import { converse } from '../acp/conversation.ts';
import type { Cli } from '../cli.ts';
import { runOwnersCli } from '../model/renewal.ts';
import { signedOut } from '../model/sign-in.ts';
import { trackPlan } from '../session.ts';
import { BUDGETS, ENV, locateGemini, probeCommand, sessionCommand, sessionFiles } from './command.ts';
import { type GeminiSignIn, HOW_TO_SIGN_IN, readSecrets, readSignIn, signInAt } from './sign-in.ts';

const Todos = z.object({ todos: z.array(z.object({ description: z.string(), status: z.string() })) });

export const gemini: Cli<GeminiSignIn> = {
  name: 'gemini',
  title: 'Gemini CLI',
  howToSignIn: HOW_TO_SIGN_IN,
  howToUpdate: 'npm install -g @google/gemini-cli',
  apis: ['google'],
  efforts: Object.keys(BUDGETS),
  locate: locateGemini,
  readSignIn,
  signInAt,
  readSecrets,
  probeCommand,
  handshake: (wire) => connect(wire, () => {}),

  // It signs in before it lists anything, and exits before it starts a hook or an MCP server.
  async renew(owner) {
    const { command, args } = locateGemini(owner);
    const env = { ...owner.env, ...ENV, HOME: owner.home };
    // It keeps a record of each folder that it starts in.
    await runOwnersCli(
      { command, args: [...args, '--list-extensions'], cwd: owner.home },
      env,
      async () => {},
    );
    // It says the same of a refused token as of a network that is down. Detection goes on trying.
    if (Number(readSignIn(owner).expiresAt) <= Date.now())
      throw signedOut(`Gemini CLI could not renew its sign-in. ${HOW_TO_SIGN_IN}`);
  },

  drive: (launch) => ({
    kind: 'gemini',
    settings: sessionFiles(launch),
    command: sessionCommand(launch),
    converse(wire, emit) {
      const { setup, signIn, line } = launch;
      const plan = trackPlan(emit);
      // It tells its client only how many steps there are.
      line.on('call', ({ name, args }) => {
        const todos = name === 'write_todos' ? Todos.safeParse(args).data?.todos : undefined;
        if (todos) plan(todos.filter(({ status }) => status === 'completed').map((step) => step.description));
      });
      const chosen = { ...setup, model: undefined, effort: undefined };
      return converse(chosen, wire, emit, { line: signIn.upstream && line });
    },
  }),
};
