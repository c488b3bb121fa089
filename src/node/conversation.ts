import { fetchProse } from '../bus/blobs.ts';
import type { Input, SessionEvent, SessionSetup } from '../engines/engine.ts';
import { HOUR, MINUTE } from '../protocol/limits.ts';
import type { Activity, EngineFailure } from '../protocol/session.ts';
import { briefOf } from '../rules/brief.ts';
import type { Profile } from './engine-shelf.ts';
import type { Hold } from './hold.ts';
import type { JobState, Unsent } from './job-file.ts';
import { briefForSuccessor, INTERRUPTED, steeringText } from './prompts.ts';
import type { Settings } from './settings.ts';

export interface ConversationOptions {
  hold: Hold;
  state: JobState;
  profile: Profile;
  setup: Omit<SessionSetup, 'onEvent' | 'resume' | 'model' | 'effort'>;
  limits: Pick<Settings, 'silenceMinutes' | 'sessionHours'>;
  signal: AbortSignal;
  report(report: Unsent): void;
  milestone(text: string): void;
  onActivity(activity: Activity): void;
}

export type Ending = { result: string } | { failure: EngineFailure };

async function openingOf({ hold, state }: ConversationOptions): Promise<Input> {
  const { brief, milestones } = hold.grant();
  const read = (piece: keyof typeof brief) => fetchProse(hold.chunks, brief[piece]);
  const [instruction, prefix, text, suffix] = await Promise.all([
    read('instruction'),
    read('prefix'),
    read('text'),
    read('suffix'),
  ]);
  const reached = [...new Set([...milestones, ...state.milestones])];
  return {
    id: 'brief',
    text: briefForSuccessor(briefOf({ instruction, prefix, text, suffix }), reached),
    written: text,
  };
}

/**
 * Runs one engine process, with the brief and all steering as it comes, until it has answered everything
 * or failed. The process is gone when this settles. It rejects if the signal aborts.
 */
export async function converse(options: ConversationOptions): Promise<Ending> {
  const { hold, state, profile, limits, signal } = options;
  signal.throwIfAborted();
  if (state.session?.profile !== profile.name) state.session = null;
  const resumed = state.session;
  const interrupted = state.result === null;
  if (!resumed) state.steered = 0;
  let [sent, commands, working] = [state.steered, 0, false];
  let [opened, briefed] = [resumed?.id, resumed !== null];
  let ending: Ending | undefined;
  const over = new AbortController();
  const abort = () => over.abort();
  const end = (how: Ending) => {
    ending ??= how;
    abort();
  };
  const crash = (message: string) => end({ failure: { kind: 'crashed', message } });

  const overall = setTimeout(
    crash,
    limits.sessionHours * HOUR,
    `It ran for more than ${limits.sessionHours} hours.`,
  );
  const silence = setTimeout(() => {
    if (commands === 0) crash(`It said nothing for ${limits.silenceMinutes} minutes.`);
  }, limits.silenceMinutes * MINUTE);

  function onEvent(event: SessionEvent): void {
    silence.refresh();
    switch (event.type) {
      case 'opened':
        opened = event.id;
        break;
      case 'activity':
        options.onActivity(event.activity);
        break;
      case 'step-done':
        options.milestone(event.text);
        break;
      case 'commands':
        commands = event.running;
        if (commands > 0 && !working) options.report({ type: 'working' });
        working ||= commands > 0;
        break;
      case 'received':
        state.result = null;
        if (event.id !== 'brief')
          options.report({ type: 'steered', upTo: (state.steered = Number(event.id)) });
        briefed = true;
        break;
      case 'usage':
        options.report({ type: 'spent', usage: event.usage });
        break;
      case 'idle':
        if (state.steered >= hold.grant().steering.length) end({ result: event.result });
        break;
      case 'failed':
        end({ failure: event.failure });
    }
    // A session is worth resuming only once it has its brief.
    if (opened !== undefined && briefed) state.session = { id: opened, profile: profile.name };
  }

  const { engine, model, effort } = profile;
  const session = engine.start({ ...options.setup, model, effort, resume: resumed?.id, onEvent });
  signal.addEventListener('abort', abort);

  async function feed(): Promise<void> {
    if (!resumed) session.send(await openingOf(options));
    else if (interrupted) session.send({ id: 'brief', text: INTERRUPTED });
    while (!over.signal.aborted) {
      const reply = hold.grant().steering[sent];
      if (!reply) await hold.nextChange(over.signal);
      else {
        const written = await fetchProse(hold.chunks, reply.text);
        if (!over.signal.aborted)
          session.send({ id: String(++sent), text: steeringText(reply.author, written), written });
      }
    }
  }

  try {
    // The feed can be waiting for the hub, which must not keep a finished engine alive.
    await Promise.race([feed(), new Promise((resolve) => over.signal.addEventListener('abort', resolve))]);
  } finally {
    abort();
    clearTimeout(overall);
    clearTimeout(silence);
    signal.removeEventListener('abort', abort);
    await session.close();
  }
  if (ending) return ending;
  throw signal.reason;
}
