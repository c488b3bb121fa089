import type { Input, SessionEvent, SessionSetup } from '../engines/engine.ts';
import { HOUR, MINUTE } from '../protocol/limits.ts';
import type { EngineFailure } from '../protocol/session.ts';
import type { Profile } from './profiles.ts';
import { INTERRUPTED } from './prompts.ts';
import { stopAtCap } from './spending.ts';
import { type Work } from './work.ts';

export interface ConversationOptions {
  profile: Profile;
  setup: Omit<SessionSetup, 'onEvent' | 'resume' | 'model' | 'effort'>;
  /** The index of the first steering that a fresh session gets. Null if it gets none. */
  steeringFrom: number | null;
  /** The brief, and the steering at an index. */
  opening(): Promise<Omit<Input, 'id'>>;
  steering(index: number): Promise<Omit<Input, 'id'>>;
}

type Ending = { result: string } | { failure: EngineFailure };

/**
 * Runs one engine process, with the brief and all steering as it comes, until it has answered everything
 * or failed. The process is gone when this settles. It rejects if the signal aborts.
 */
export async function converse(work: Work, options: ConversationOptions): Promise<Ending> {
  const { hold, state, signal, reporter } = work;
  const { profile } = options;
  const limits = work.shop.settings();
  signal.throwIfAborted();
  let capped = stopAtCap(work);
  if (capped) throw capped;
  const meter = work.shop.computer.ledger.meter();
  if (state.session?.profile !== profile.name) state.session = null;
  const resumed = state.session;
  const interrupted = state.result === null;
  if (!resumed) state.steered = options.steeringFrom ?? 0;
  const steering = () => (options.steeringFrom === null ? 0 : hold.grant().steering.length);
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

  const noted = new Set<string>();
  function noteOnce(kind: string, text: string): void {
    if (!noted.has(kind)) reporter.note(text);
    noted.add(kind);
  }

  function onEvent(event: SessionEvent): void {
    if (event.type !== 'unreachable') silence.refresh();
    switch (event.type) {
      case 'opened':
        opened = event.id;
        break;
      case 'activity':
        reporter.show(event.activity);
        break;
      case 'step-done':
        reporter.milestone(event.text);
        break;
      case 'commands':
        commands = event.running;
        if (commands > 0 && !working) reporter.add({ type: 'working' });
        working ||= commands > 0;
        // An answer that has been paid for is taken. Only going on is stopped.
        if (commands > 0 && (capped ??= stopAtCap(work))) abort();
        break;
      case 'blind':
        noteOnce(event.type, `The model of ${profile.name} could not be shown an attached picture.`);
        break;
      case 'unreachable':
        noteOnce(event.type, `${event.message}. ${profile.name} tries again.`);
        break;
      case 'received':
        state.result = null;
        // What is asked now may be for keeps.
        if (state.proposal === 'discard') state.proposal = null;
        if (event.id !== 'brief') reporter.add({ type: 'steered', upTo: (state.steered = Number(event.id)) });
        briefed = true;
        break;
      case 'usage':
        reporter.add({ type: 'spent', usage: event.usage });
        meter(event.usage);
        break;
      case 'idle':
        if (state.steered >= steering()) end({ result: event.result });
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
    if (!resumed) session.send({ id: 'brief', ...(await options.opening()) });
    else if (interrupted) session.send({ id: 'brief', text: INTERRUPTED });
    while (!over.signal.aborted) {
      if (sent >= steering()) await hold.nextChange(over.signal);
      else {
        const input = await options.steering(sent);
        if (!over.signal.aborted) session.send({ id: String(++sent), ...input });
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
  throw capped && !signal.aborted ? capped : signal.reason;
}
