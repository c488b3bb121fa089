import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { trackPlan, trackTools, type Emit } from '../session.ts';

const MAX_RESULT = 256 * 1024;

/** Turns an agent's updates into activity and plan steps, and keeps its last message. */
export function trackProgress(emit: Emit) {
  const tools = trackTools(emit);
  const plan = trackPlan(emit);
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
        // Gemini CLI starts its message again after a broken stream.
        messageEnded ||= update._meta?.['reset'] === true;
        if (update.content.text) say(update.content.text, update.messageId ?? undefined);
      } else if (kind === 'agent_thought_chunk' && update.content.type === 'text') {
        emit({ type: 'activity', activity: { kind: 'thinking', text: update.content.text } });
      } else if (kind === 'tool_call' || kind === 'tool_call_update') {
        if (kind === 'tool_call' || update.status === 'in_progress') {
          messageEnded = true;
          tools.started(update.toolCallId, update.title ?? 'A tool');
        }
        if (update.status === 'completed' || update.status === 'failed') tools.ended(update.toolCallId);
      } else if (kind === 'plan') {
        plan(update.entries.filter((step) => step.status === 'completed').map((step) => step.content));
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
