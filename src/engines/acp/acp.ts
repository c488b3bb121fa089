import { type Cli, cliEngine, type CliOptions } from '../cli.ts';
import type { Engine, Owner } from '../engine.ts';
import { locateProgram, type Program } from '../install.ts';
import { API_NAMES, APIS, type ApiName, upstreamAt } from '../model/apis.ts';
import { NOWHERE, PLACEHOLDER, type SignIn } from '../model/sign-in.ts';
import { STATE_MOUNT } from '../session.ts';
import { connect, rethrow } from './connection.ts';
import { converse } from './conversation.ts';

export interface AcpDefinition {
  name: string;
  command: string;
  args: readonly string[];
}

/** An agent has none but that of a profile with a key or an address. */
interface AgentSignIn extends SignIn {
  api?: ApiName;
}

function modelEnv({ api }: AgentSignIn, url: string): Record<string, string> {
  return api ? { [APIS[api].variables.url]: url, [APIS[api].variables.key]: PLACEHOLDER } : {};
}

/** Any program that speaks the Agent Client Protocol on its standard input and output. */
export const acpEngine = (
  { name, command, args }: AcpDefinition,
  owner: Owner,
  options?: CliOptions,
): Engine =>
  cliEngine(
    acpCli(name, () => locateProgram(command, args, owner)),
    owner,
    options,
  );

export const acpCli = (name: string, locate: () => Program): Cli<AgentSignIn> => ({
  name,
  title: name,
  howToSignIn: `Give it a key: \`muster node profile add NAME ${name} --api API --key KEY\`.`,
  apis: API_NAMES,
  locate,
  readSignIn: () => ({ sessionEnv: {} }),
  signInAt: (endpoint) => ({ api: endpoint.api, upstream: upstreamAt(endpoint), sessionEnv: {} }),
  readSecrets: () => [],
  probeCommand: (program, signIn) => ({ ...program, env: modelEnv(signIn, NOWHERE) }),

  async handshake(wire, cwd) {
    const { agent } = await connect(wire, () => {}).catch(rethrow);
    // Only here does an agent say that it is not signed in.
    await agent.request('session/new', { cwd, mcpServers: [] }).catch(rethrow);
  },

  drive: ({ program, signIn, setup, line, modelUrl }) => ({
    kind: 'acp',
    command: {
      ...program,
      // An agent keeps its sessions somewhere in its home, so the whole home is kept for a resume.
      env: { ...modelEnv(signIn, modelUrl), HOME: STATE_MOUNT, MUSTER_HAS_FILES: String(setup.hasFiles) },
    },
    converse: (wire, emit) => converse(setup, wire, emit, { line: signIn.upstream && line }),
  }),
});
