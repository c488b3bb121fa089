import { currentCard } from '../machines/card.ts';
import type { TaskContext } from '../machines/task-context.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { messageOf, shareAddress, shareOf } from '../protocol/ids.ts';
import type { Card, Task, TaskAction, TaskState } from '../protocol/resources.ts';
import { isoTime, type Reader, showCards } from './card-view.ts';
import { isIn } from './snapshots.ts';

function actionsOf(task: Snapshot<TaskContext>): TaskAction[] {
  const { request, lease, standing } = task.context;
  const possible: Record<TaskAction, boolean> = {
    stop: !isIn(task, 'ended'),
    retry: isIn(task, 'needsInput', 'ended.failed', 'ended.stopped'),
    widen: isIn(task, 'seeking.waiting', 'seeking.lost', 'queued.forAgent') && standing.widenable,
    rerun: request.project === null,
    diff: currentCard(lease.cards).diff !== null,
  };
  return (Object.keys(possible) as TaskAction[]).filter((action) => possible[action]);
}

export async function showTask(task: Snapshot<TaskContext>, reader: Reader): Promise<Task> {
  const { id, request, createdAt, shares } = task.context;
  const own = await showCards(task, 'lead', reader);
  const { state, reason, result, branch } = own.at(-1) as Card & { state: TaskState };
  const opened = shares.flatMap(
    ({ number }) => reader.snapshots.part(shareAddress(shareOf(id, number))) ?? [],
  );
  const others = await Promise.all(opened.map((share) => showCards(share, 'share', reader)));
  return {
    id,
    channel: request.channel,
    project: request.project?.tag ?? null,
    requester: request.requester,
    message: messageOf(id),
    title: request.title,
    createdAt: isoTime(createdAt),
    state,
    reason,
    result,
    branch,
    pullRequest: null,
    actions: actionsOf(task),
    cards: [...own, ...others.flat()],
  };
}
