import type {
  ContentBlock,
  McpServer,
  NewSessionResponse,
  PromptResponse,
  ResumeSessionResponse,
  SessionConfigOption,
  StopReason,
} from '@agentclientprotocol/sdk';
import type { Input, SessionSetup } from '../engine.ts';
import { EngineError } from '../failure.ts';
import type { Conversation, Emit } from '../session.ts';
import type { Wire } from '../wire.ts';
import { connect, rethrow } from './connection.ts';
import { trackProgress } from './progress.ts';
import { trackSpending } from './spending.ts';

type Connection = Awaited<ReturnType<typeof connect>>;

/** Agents run a prompt that starts with `/` as a command, so a prompt always starts with this. */
const LEAD_IN = 'From Muster:';

const UNFINISHED: Partial<Record<StopReason, string>> = {
  max_tokens: 'The agent ran out of tokens before it had finished.',
  max_turn_requests: 'The agent reached its limit of model requests before it had finished.',
  refusal: 'The agent refused to go on.',
};

export function converse(setup: SessionSetup, wire: Wire, emit: Emit): Conversation {
  const progress = trackProgress(emit);
  const spending = trackSpending(setup, emit);
  const waiting: Input[] = [];
  let wake: (() => void) | undefined;
  /** Loading a session replays its history, which is not news. */
  let live = false;

  async function run() {
    const connection = await connect(wire, (update) => {
      if (!live) return;
      if (update.sessionUpdate === 'usage_update' && update.cost) spending.cost(update.cost);
      else progress.update(update);
    });
    const { sessionId, configOptions } = await openSession(connection, setup);
    emit({ type: 'opened', id: sessionId });
    await choose(connection, sessionId, configOptions ?? [], setup);
    live = true;
    await Promise.race([connection.closed, takeTurns(connection, sessionId)]);
  }

  // A second prompt cancels the running turn of some agents, so input waits for the next one.
  async function takeTurns({ agent }: Connection, sessionId: string) {
    for (let guide = [setup.guide]; ; guide = []) {
      if (waiting.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      const inputs = waiting.splice(0);
      const prompt: ContentBlock[] = [{ type: 'text', text: [LEAD_IN, ...guide].join('\n\n') }];
      for (const { text, written } of inputs)
        prompt.push({ type: 'text', text: `\n\n${text}`, _meta: { written } });
      const turn = agent.request<PromptResponse>('session/prompt', { sessionId, prompt });
      for (const { id } of inputs) emit({ type: 'received', id });

      const reply = await turn;
      const result = progress.turnEnded();
      spending.turnEnded(reply);
      if (reply.stopReason !== 'end_turn') {
        const cause = UNFINISHED[reply.stopReason] ?? 'The agent gave up its turn before it had finished.';
        throw new EngineError(reply.stopReason === 'refusal' ? 'fatal' : 'crashed', cause);
      }
      if (waiting.length === 0) emit({ type: 'idle', result });
    }
  }

  return {
    running: run().catch(rethrow),
    send(input) {
      waiting.push(input);
      wake?.();
    },
  };
}

async function openSession({ agent, capabilities }: Connection, { cwd, tools, resume }: SessionSetup) {
  const headers = [{ name: 'Authorization', value: `Bearer ${tools.token}` }];
  const muster: McpServer = { type: 'http', name: 'muster', url: tools.url, headers };
  const place = { cwd, mcpServers: capabilities.mcpCapabilities?.http ? [muster] : [] };
  if (!resume) return agent.request<NewSessionResponse>('session/new', place);

  const canResume = capabilities.sessionCapabilities?.resume;
  if (!canResume && !capabilities.loadSession)
    throw new EngineError('no-session', 'The agent cannot resume a session.');
  const earlier = { ...place, sessionId: resume };
  const reopened = await agent
    .request<ResumeSessionResponse>(canResume ? 'session/resume' : 'session/load', earlier)
    .catch((error: unknown) => rethrow(error, 'no-session'));
  return { ...reopened, sessionId: resume };
}

/** A model or effort that was asked for is never silently left out. */
async function choose(
  { agent }: Connection,
  sessionId: string,
  offered: SessionConfigOption[],
  setup: SessionSetup,
) {
  let options = offered;
  for (const [setting, category] of [
    ['model', 'model'],
    ['effort', 'thought_level'],
  ] as const) {
    const value = setup[setting];
    if (!value) continue;
    const configId = options.find((option) => option.category === category)?.id;
    if (!configId)
      throw new EngineError('fatal', `The agent offers no choice of ${setting}. Take it out of the profile.`);
    options = (await agent.request('session/set_config_option', { sessionId, configId, value }))
      .configOptions;
  }
}
