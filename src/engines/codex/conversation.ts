import { z } from 'zod';
import type { Launch } from '../cli.ts';
import type { Input } from '../engine.ts';
import { EngineError } from '../failure.ts';
import type { Conversation, Emit } from '../session.ts';
import type { Wire } from '../wire.ts';
import { Notice, type Turn } from './notices.ts';
import { trackProgress } from './progress.ts';
import { Declined, openRpc } from './rpc.ts';
import type { CodexSignIn } from './sign-in.ts';
import { openThread } from './thread.ts';

const Started = z.object({ turn: z.object({ id: z.string() }) });
const ANSWER_IT = 'Answer the last message above.';

function errorOf({ status, error }: Turn): EngineError {
  const message = error?.message || `Codex's turn ended as ${status}.`;
  const info = typeof error?.codexErrorInfo === 'string' ? error.codexErrorInfo : '';
  if (/(usage|rate|Spend)LimitExceeded$/.test(info)) return new EngineError('usage-limit', message);
  return new EngineError(/^modelNotFound$|Policy(Violation)?$/.test(info) ? 'fatal' : 'crashed', message);
}

const contentOf = ({ text, images = [] }: Pick<Input, 'text' | 'images'>) => [
  ...images.map(({ mediaType, data }) => ({ type: 'image', url: `data:${mediaType};base64,${data}` })),
  { type: 'text', text, text_elements: [] },
];

export function converse({ setup, signIn, line }: Launch<CodexSignIn>, wire: Wire, emit: Emit): Conversation {
  const progress = trackProgress(emit);
  const model = setup.model ?? signIn.model;
  // The owner's effort goes with the owner's model.
  const effort = setup.effort ?? (setup.model ? undefined : signIn.effort);
  const waiting: Input[] = [];
  /** Handed to Codex, and not yet in its history. */
  const sent: Input[] = [];
  let threadId: string | undefined;
  let ended: Turn | undefined;
  let isSteered = false;
  /** Steering is in the history, and the model has done nothing since. */
  let isUnanswered = false;
  let wake: (() => void) | undefined;
  const next = () => new Promise<void>((resolve) => (wake = resolve));

  line.on('usage', (usage) => emit({ type: 'usage', usage }));

  const rpc = openRpc(wire, (message) => {
    const { data: notice } = Notice.safeParse(message);
    if (!notice) return;
    const { params } = notice;
    const isOwn = params.threadId === threadId;
    progress.update(notice, isOwn);
    if (isOwn && 'item' in params) {
      if (params.item.type === 'userMessage') takeIn(params.item.clientId);
      else if (notice.method === 'item/started') isUnanswered = false;
    }
    if (isOwn && 'turn' in params) {
      ended = params.turn;
      wake?.();
    }
  });

  function takeIn(id: string): void {
    const index = sent.findIndex((input) => input.id === id);
    if (index < 0) return;
    sent.splice(index, 1);
    isUnanswered = isSteered;
    emit({ type: 'received', id });
  }

  function hand(method: string, params: object): Promise<unknown> {
    const input = waiting.shift();
    if (input) sent.push(input);
    const content = contentOf(input ?? { text: ANSWER_IT });
    return rpc.request(method, { threadId, clientUserMessageId: input?.id, input: content, ...params });
  }

  async function takeTurn(): Promise<Turn> {
    [ended, isSteered, isUnanswered] = [undefined, false, false];
    const options = { effort, summary: 'auto', ...(!setup.hasFiles && { environments: [] }) };
    const { turn } = Started.parse(await hand('turn/start', options));
    for (let isOpen = true; !ended;) {
      if (waiting.length === 0 || !isOpen) await next();
      else {
        isSteered = true;
        // It declines when the turn has just ended. What it has not taken in then opens the next one.
        await hand('turn/steer', { expectedTurnId: turn.id }).catch((error: unknown) => {
          if (!(error instanceof Declined)) throw error;
          isOpen = false;
        });
      }
    }
    waiting.unshift(...sent.splice(0));
    return ended;
  }

  async function run(): Promise<never> {
    await rpc.shakeHands();
    threadId = await openThread(rpc, setup, model);
    emit({ type: 'opened', id: threadId });
    for (;;) {
      if (waiting.length === 0 && !isUnanswered) await next();
      const [first] = waiting;
      const turn = await takeTurn();
      const result = progress.turnEnded();
      if (turn.status !== 'completed') throw errorOf(turn);
      if (first && waiting[0] === first) throw new Error('Codex dropped a message without reading it.');
      if (waiting.length === 0 && !isUnanswered) emit({ type: 'idle', result });
    }
  }

  return {
    running: Promise.race([run(), rpc.closed]),
    send(input) {
      waiting.push(input);
      wake?.();
    },
  };
}
