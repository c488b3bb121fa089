import type {
  ContentBlock,
  McpServer,
  NewSessionResponse,
  PromptResponse,
  ResumeSessionResponse,
  SessionConfigOption,
  SessionUpdate,
  StopReason,
} from '@agentclientprotocol/sdk';
import type { Input, SessionSetup } from '../engine.ts';
import { EngineError, failureOf } from '../failure.ts';
import { fitPictures } from '../model/pictures.ts';
import type { Line } from '../model/relay.ts';
import { type Conversation, type Emit, serversOf } from '../session.ts';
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

/** What Muster has beyond the protocol, for an agent that it knows. */
interface Extras {
  /** The agent's requests for the model pass through the node. */
  line?: Line;
  /** Sees each update first, and gives false for one that is not worth showing. */
  sift?(update: SessionUpdate): boolean;
}

export function converse(setup: SessionSetup, wire: Wire, emit: Emit, extras: Extras = {}): Conversation {
  const { line, sift } = extras;
  const progress = trackProgress(emit);
  const spending = trackSpending(setup, emit);
  const waiting: Input[] = [];
  let wake: (() => void) | undefined;
  /** Loading a session replays its history, which is not news. */
  let live = false;
  /** Sent, and not known to have reached the model. */
  const sent: Input[] = [];
  const acknowledge = () => {
    for (const { id } of sent.splice(0)) emit({ type: 'received', id });
  };
  // An agent's own count comes only at the end of a turn, and may cover only its last call.
  line?.on('answered', acknowledge).on('usage', (usage) => emit({ type: 'usage', usage }));

  async function run() {
    const connection = await connect(wire, (update) => {
      if (!live || sift?.(update) === false) return;
      if (update.sessionUpdate === 'usage_update' && update.cost) spending.cost(update.cost);
      else progress.update(update);
    });
    const { sessionId, configOptions } = await openSession(connection, setup);
    emit({ type: 'opened', id: sessionId });
    await choose(connection, sessionId, configOptions ?? [], setup);
    live = true;
    await Promise.race([connection.closed, takeTurns(connection, sessionId)]);
  }

  async function prompt(
    { agent, capabilities }: Connection,
    sessionId: string,
    lead: string,
    inputs: Input[],
  ) {
    const ask = (each: Input[]) =>
      agent
        .request<PromptResponse>('session/prompt', {
          sessionId,
          prompt: [{ type: 'text', text: lead }, ...each.flatMap(blocksOf)],
        })
        .catch(rethrow);
    function askBare() {
      emit({ type: 'blind' });
      return ask(inputs.map((input) => fitPictures(input, 0)));
    }
    if (!inputs.some(({ images }) => images?.length)) return ask(inputs);
    if (!capabilities.promptCapabilities?.image) return askBare();
    // An agent may fail on a picture that it cannot decode, before it asks its model.
    return ask(inputs).catch((error: unknown) => {
      if (failureOf(error).kind !== 'crashed' || (line && (sent.length === 0 || line.refusal))) throw error;
      return askBare();
    });
  }

  // A second prompt cancels the running turn of some agents, so input waits for the next one.
  async function takeTurns(connection: Connection, sessionId: string) {
    for (let guide = [setup.guide].filter(Boolean); ; guide = []) {
      if (waiting.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      const inputs = waiting.splice(0);
      const turn = prompt(connection, sessionId, [LEAD_IN, ...guide].join('\n\n'), inputs);
      sent.push(...inputs);
      if (!line) acknowledge();

      const reply = await turn;
      const result = progress.turnEnded();
      if (!line) spending.turnEnded(reply);
      // Agents end a turn as usual after an answer that was cut short or withheld.
      if (line?.shortfall) throw new EngineError(line.shortfall.kind, line.shortfall.message);
      if (reply.stopReason !== 'end_turn') {
        const cause = UNFINISHED[reply.stopReason] ?? 'The agent gave up its turn before it had finished.';
        throw new EngineError(reply.stopReason === 'refusal' ? 'fatal' : 'crashed', cause);
      }
      acknowledge();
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

const blocksOf = ({ text, written, images = [] }: Input): ContentBlock[] => [
  { type: 'text', text: `\n\n${text}`, _meta: { written } },
  ...images.map(({ mediaType, data }) => ({ type: 'image' as const, mimeType: mediaType, data })),
];

async function openSession({ agent, capabilities }: Connection, setup: SessionSetup) {
  const { cwd, tools, resume } = setup;
  const headers = [{ name: 'Authorization', value: `Bearer ${tools.token}` }];
  const servers = serversOf(setup).map((server): McpServer => ({ type: 'http', ...server, headers }));
  const place = { cwd, mcpServers: capabilities.mcpCapabilities?.http ? servers : [] };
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
    const chosen = agent.request('session/set_config_option', { sessionId, configId, value });
    options = (await chosen.catch((error: unknown) => rethrow(error, 'fatal'))).configOptions;
  }
}
