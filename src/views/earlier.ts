import { currentCard } from '../machines/card.ts';
import { branchOf } from '../protocol/ids.ts';
import type { Earlier } from '../protocol/origin.ts';
import type { Views } from './views.ts';

/** What a new task takes over from the finished one whose card it replies to, or from the last that went on from it. */
export function earlierWork(finished: string, views: Views): Earlier | undefined {
  const task = views.snapshots.task(views.latestOf(finished));
  if (!task) return undefined;
  const { id, status, lease, request, pullEnding, shares } = task.context;
  const { agent } = currentCard(lease.cards);
  const last = { task: id, revision: status.revision };
  // One that never started has added nothing to what it was given.
  if (agent === null) return request.earlier ? { ...request.earlier, ...last } : undefined;
  const own = { ...last, session: id, agent };
  if (pullEnding?.state === 'merged') return { ...own, branch: null, pull: null, authors: [] };
  const fixers = views.snapshots.watchOf(id)?.context.lease.authors ?? [];
  const authors = [
    agent,
    ...lease.authors,
    ...shares.flatMap(({ outcome }) => outcome?.authors ?? []),
    ...fixers,
  ];
  const pull = task.context.pull ?? request.earlier?.pull ?? null;
  const branch = pull?.branch ?? request.earlier?.branch ?? branchOf(id);
  return { ...own, branch, pull, authors: [...new Set(authors)] };
}
