import { lineOf } from '../protocol/ids.ts';
import type { AgentRow } from '../views/agents.ts';
import type { Views } from '../views/views.ts';

/** The agent that speaks on a line, or null once its sign-in has been revoked or while the views do not know that. */
export function agentOn(line: string, views: Views): string | null {
  const [agent = '', device = ''] = line.split('-');
  return views.signedInAs(device) === undefined ? null : agent;
}

/** Where the running node of an agent listens. Null if it may no longer be told anything. */
export function lineTo({ id, device }: AgentRow, views: Views): string | null {
  return views.signedInAs(device) === undefined ? null : lineOf(id, device);
}
