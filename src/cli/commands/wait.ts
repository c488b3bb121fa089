import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import { follow } from '../../client/feed.ts';
import type { Card, Task } from '../../protocol/resources.ts';
import type { Answer } from '../command.ts';
import { isOutage } from '../hub.ts';
import { tellConnection } from '../show/connection.ts';
import { milestoneLine, noteLine, outcomeLines, stateSpan } from '../show/task.ts';
import { type Line, tell } from '../terminal.ts';

const isUnderWay = ({ state }: Task) => state === 'waiting' || state === 'planning' || state === 'working';

/** What `now` has gained. A card keeps only its last milestones, so `before` may have lost its start. */
export function added(before: string[], now: string[]): string[] {
  let kept = before;
  while (kept.some((text, index) => text !== now[index])) kept = kept.slice(1);
  return now.slice(kept.length);
}

function progressLines(before: Card | undefined, card: Card): Line[] {
  const lines = [
    ...added(before?.notes ?? [], card.notes).map(noteLine),
    ...added(before?.milestones ?? [], card.milestones).map(milestoneLine),
  ];
  if (before?.state === card.state && before.reason === card.reason) return lines;
  const agent = card.agentName ? `${card.agentName}: ` : '';
  const state = [agent, stateSpan(card.state), card.reason ? ` (${card.reason})` : ''];
  return card.endedAt ? [...lines, state] : [state, ...lines];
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

/** Shows a task's progress until it has ended, needs a person or has its pull request. */
export async function waitFor(hub: Client, id: string): Promise<Answer> {
  const start = await startOf(hub, id);
  let { task } = start;
  const shown = new Map<string, Card>();
  const settled = new AbortController();
  const see = (newer: Task) => {
    task = newer;
    for (const card of task.cards) {
      tell(...progressLines(shown.get(card.message), card));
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
      if (event.type === 'message' && event.message.task?.id === id && isUnderWay(task))
        see(event.message.task);
    },
  });
  tell('');
  const ending = task.state === 'failed' ? 'failed' : task.state === 'stopped' ? 'was stopped' : null;
  const failure = ending ? `The task ${ending}${task.reason ? `: ${task.reason}` : '.'}` : undefined;
  return { value: task, lines: outcomeLines(task), failure };
}
