import { randomUUID } from 'node:crypto';
import type { SessionSetup } from '../engine.ts';
import { EngineError } from '../failure.ts';
import type { Conversation, Emit } from '../session.ts';
import type { Wire } from '../wire.ts';
import { initialize, Message, userMessage, type Result } from './messages.ts';
import { trackProgress } from './progress.ts';
import { HOW_TO_SIGN_IN } from './sign-in.ts';

const refused = () => new EngineError('signed-out', `Claude Code's sign-in was refused. ${HOW_TO_SIGN_IN}`);

/** The CLI adds these when a file is read, but only together with the repository's settings. */
const NESTED_INSTRUCTIONS =
  'Instructions for parts of this project are not loaded for you. Before you change a file, read any CLAUDE.md ' +
  'in the subfolders that lead to it, and any file in .claude/rules whose `paths` match it.';

export function converse(setup: SessionSetup, wire: Wire, emit: Emit): Conversation {
  const progress = trackProgress(emit);
  /** The ids of inputs that the CLI has not yet taken in, by the UUID that it knows them by. */
  const waiting = new Map<string, string>();
  let opened = false;
  let apiError: string | undefined;
  let resetsAt: number | undefined;

  function handle(message: Message) {
    switch (message.type) {
      case 'system':
        // The CLI would go on retrying for three minutes.
        if (message.error_status === 401 || message.error === 'authentication_failed') throw refused();
        if (!opened) emit({ type: 'opened', id: message.session_id });
        opened = true;
        break;
      case 'command_lifecycle':
        if (message.state !== 'queued') takeIn(message.command_uuid, message.state);
        break;
      case 'stream_event':
        progress.streamed(message.event);
        break;
      case 'assistant':
        apiError = message.error ?? undefined;
        for (const call of message.message.content) progress.toolStarted(call);
        break;
      case 'user':
        for (const ended of message.message.content)
          progress.toolEnded(ended.tool_use_id, message.tool_use_result);
        break;
      case 'rate_limit_event': {
        const limit = message.rate_limit_info;
        resetsAt = limit.status === 'rejected' && limit.resetsAt ? limit.resetsAt * 1000 : undefined;
        break;
      }
      case 'result':
        progress.turnEnded(message);
        if (message.is_error) throw errorOf(message);
        if (waiting.size === 0) emit({ type: 'idle', result: message.result });
        break;
      case 'control_response':
        break;
    }
  }

  function takeIn(uuid: string, state: string) {
    const id = waiting.get(uuid);
    if (id === undefined) return;
    if (state === 'cancelled') throw new Error('Claude Code dropped a message without reading it.');
    waiting.delete(uuid);
    emit({ type: 'received', id });
  }

  function errorOf(result: Result): Error {
    const message = result.result || result.errors.join(' ') || 'Claude Code failed and gave no reason.';
    if (setup.resume && !opened) return new EngineError('no-session', message);
    if (apiError === 'authentication_failed') return refused();
    if (apiError === 'rate_limit' || apiError === 'billing_error') {
      return new EngineError('usage-limit', message, resetsAt);
    }
    const isFinal = result.stop_reason === 'refusal' || result.api_error_status === 404;
    return new EngineError(isFinal ? 'fatal' : 'crashed', message);
  }

  async function listen() {
    for await (const line of wire.messages) {
      const { data } = Message.safeParse(line);
      if (data) handle(data);
    }
  }

  wire.write(initialize(setup.hasFiles ? `${setup.guide}\n\n${NESTED_INSTRUCTIONS}` : setup.guide));
  return {
    running: listen(),
    send(input) {
      const uuid = randomUUID();
      waiting.set(uuid, input.id);
      wire.write(userMessage(uuid, input));
    },
  };
}
