import { type Emit, trackPlan, trackTools } from '../session.ts';
import type { Item, Notice } from './notices.ts';

function titleOf({ type, command, commandActions, tool, changes }: Item): string | undefined {
  // The actions are the command without the shell that it is wrapped in.
  if (type === 'commandExecution') return commandActions.map((each) => each.command).join('; ') || command;
  if (type === 'fileChange') return `Edit ${changes.map(({ path }) => path).join(' ')}`;
  return type.endsWith('ToolCall') ? tool : undefined;
}

/** Turns Codex's notifications into activity and plan steps, and keeps its last message. */
export function trackProgress(emit: Emit) {
  const tools = trackTools(emit);
  const plan = trackPlan(emit);
  let message = '';

  return {
    /** A sub-agent's thread is not the session's own. */
    update({ method, params }: Notice, isOwn: boolean) {
      if ('delta' in params) {
        const kind = method === 'item/agentMessage/delta' ? 'text' : 'thinking';
        emit({ type: 'activity', activity: { kind, text: params.delta } });
      } else if ('plan' in params && isOwn) {
        plan(params.plan.filter(({ status }) => status === 'completed').map(({ step }) => step));
      } else if ('item' in params) {
        const { item } = params;
        const title = titleOf(item);
        if (method === 'item/completed') tools.ended(item.id);
        else if (title !== undefined) tools.started(item.id, title);
        if (item.type === 'agentMessage' && isOwn && item.text) message = item.text;
      }
    },

    /** Gives the last message of the turn. */
    turnEnded(): string {
      tools.endAll();
      const result = message.trim();
      message = '';
      return result;
    },
  };
}
