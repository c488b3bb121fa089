import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { trackTools, type Emit } from '../session.ts';

const MAX_RESULT = 256 * 1024;

/** Turns an agent's updates into activity and plan steps, and keeps its last message. */
export function trackProgress(emit: Emit) {
  const tools = trackTools(emit);
  let done = new Set<string>();
  let message = '';
  let messageId: string | undefined;
  /** Text that follows a tool call is a new message, also for agents that give no message ids. */
  let messageEnded = false;

  function say(text: string, id: string | undefined) {
    if (messageEnded || id !== messageId) message = '';
    [messageEnded, messageId] = [false, id];
    if (message.length <= MAX_RESULT) message += text;
    emit({ type: 'activity', activity: { kind: 'text', text } });
  }

  return {
    update(update: SessionUpdate) {
      const { sessionUpdate: kind } = update;
      if (kind === 'agent_message_chunk' && update.content.type === 'text') {
        if (update.content.text) say(update.content.text, update.messageId ?? undefined);
      } else if (kind === 'agent_thought_chunk' && update.content.type === 'text') {
        emit({ type: 'activity', activity: { kind: 'thinking', text: update.content.text } });
      } else if (kind === 'tool_call' || kind === 'tool_call_update') {
        messageEnded ||= kind === 'tool_call';
        if (kind === 'tool_call' || update.status === 'in_progress') {
          tools.started(update.toolCallId, update.title ?? 'A tool');
        }
        if (update.status === 'completed' || update.status === 'failed') tools.ended(update.toolCallId);
      } else if (kind === 'plan') {
        // Each update holds the whole plan.
        const before = done;
        done = new Set(
          update.entries.filter((step) => step.status === 'completed').map((step) => step.content),
        );
        for (const text of done) if (!before.has(text)) emit({ type: 'step-done', text });
      }
    },

    /** Gives the last message of the turn. */
    turnEnded(): string {
      tools.endAll();
      const result = message.length > MAX_RESULT ? `${message.slice(0, MAX_RESULT)}…` : message;
      message = '';
      return result.trim();
    },
  };
}
