import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import { follow } from '../../client/feed.ts';
import type { Card, Task } from '../../protocol/resources.ts';
import type { Answer } from '../command.ts';
import { isOutage } from '../hub.ts';
import { tellConnection } from '../show/connection.ts';
import { milestoneLine, noteLine, outcomeLines, stateSpan } from '../show/task.ts';
import { type Line, tell } from '../terminal.ts';

const UNDER_WAY: Task['state'][] = ['waiting', 'planning', 'working'];

/** What `now` has gained. A card keeps only its last milestones, so `before` may have lost its start. */
export function added(before: string[], now: string[]): string[] {
  let kept = before;
  while (kept.some((text, index) => text !== now[index])) kept = kept.slice(1);
  return now.slice(kept.length);
}

/** `resumes` says that the lines before these were another card's. */
function progressLines(before: Card | undefined, card: Card, resumes: boolean): Line[] {
  const lines = [
    ...added(before?.notes ?? [], card.notes).map(noteLine),
    ...added(before?.milestones ?? [], card.milestones).map(milestoneLine),
  ];
  const who = [card.agentName, card.role !== 'lead' && `(${card.title})`].filter(Boolean).join(' ');
  const agent = who && `${who}: `;
  const heading = resumes && lines.length > 0 ? [agent.trim()] : [];
  if (before?.state === card.state && before.reason === card.reason) return [...heading, ...lines];
  const state = [agent, stateSpan(card.state), card.reason ? ` (${card.reason})` : ''];
  return card.endedAt ? [...heading, ...lines, state] : [state, ...lines];
}

/** Where to follow a task from. The task is read second, so nothing falls between it and the position. */
async function startOf(hub: Client, id: string): Promise<{ task: Task; after: number }> {
  for (; ; await sleep(500)) {
    try {
      const { channel } = await hub.call('task', { task: id });
      const { position } = await hub.call('messages', { channel, limit: 1 });
      return { task: await hub.call('task', { task: id }), after: position };
    } catch (error) {
      if (!isOutage(error)) throw error;
      tellConnection(false);
    }
  }
}

/**
 * Shows a task's progress until it has ended, needs a person or has its pull request. With `toTheEnd` it goes on
 * through the watch and the deploys, and shows their notices too.
 */
export async function waitFor(hub: Client, id: string, { toTheEnd = false } = {}): Promise<Answer> {
  const isUnderWay = ({ state }: Task) => UNDER_WAY.includes(state) || (toTheEnd && state === 'pr-open');
  const start = await startOf(hub, id);
  let { task } = start;
  const shown = new Map<string, Card>();
  let speaker: string | undefined;
  const settled = new AbortController();
  const see = (newer: Task) => {
    task = newer;
    for (const card of task.cards) {
      const lines = progressLines(shown.get(card.message), card, (speaker ?? card.message) !== card.message);
      if (lines.length > 0) speaker = card.message;
      tell(...lines);
      shown.set(card.message, card);
    }
    if (!isUnderWay(task)) settled.abort();
  };
  see(task);
  await follow(hub, {
    after: start.after,
    channel: task.channel,
    signal: settled.signal,
    onConnection: tellConnection,
    onEvent(event) {
      if (event.type !== 'message' || !isUnderWay(task)) return;
      const { message } = event;
      if (message.task?.id === id) see(message.task);
      else if (toTheEnd && message.kind === 'notice' && message.replyTo === task.message)
        tell(noteLine(message.text));
    },
  });
  tell('');
  const ending = task.state === 'failed' ? 'failed' : task.state === 'stopped' ? 'was stopped' : null;
  const failure = ending ? `The task ${ending}${task.reason ? `: ${task.reason}` : '.'}` : undefined;
  return { value: task, lines: outcomeLines(task), failure };
}
