// What follows a lead's work: the watch of its pull request, and its deploys.

import type { DeployEvent, TaskEvent } from '../protocol/events.ts';
import { partAddress, partOf } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Report } from '../protocol/report.ts';
import type { Case } from '../protocol/tagged.ts';
import { currentCard } from './card.ts';
import type { Change, Letter } from './effects.ts';
import { newReplies, type On } from './lease.ts';
import { WHOLE_ROSTER } from './listing.ts';
import type { TaskContext } from './task-context.ts';

type Asked = TaskContext['deploys'][number];

const toWatch = ({ id }: TaskContext) => partAddress(partOf(id, 'watch'));

const toDeploys = (task: TaskContext, deploys: Asked[], event: DeployEvent): Letter[] =>
  deploys.map(({ number }) => ({ to: partAddress(partOf(task.id, 'deploy', number)), event }));

const outstanding = ({ deploys }: TaskContext) => deploys.filter(({ ending }) => ending === null);

export const unmended = ({ deploys }: TaskContext): Asked[] =>
  deploys.filter(({ ending, retried }) => (ending === 'failed' || ending === 'stopped') && !retried);

export const hasOpenPull = (task: TaskContext): boolean => task.pull !== null && task.pullEnding === null;
export const isDeploying = (task: TaskContext): boolean => outstanding(task).length > 0;

export function askForDeploy(task: TaskContext, target: string, asker: string | null): Change<TaskContext> {
  if (task.request.project === null || outstanding(task).some((each) => each.target === target))
    return { context: task, letters: [] };
  const deploy = { number: task.deploys.length + 1, target, asker, ending: null, reason: '', retried: false };
  const ask = { ...task.ask, addressed: WHOLE_ROSTER, needs: [], profile: null, deploy: { target, asker } };
  const request = {
    ...task.request,
    title: `Deploy to ${target}`,
    brief: { instruction: '', prefix: '', text: '', suffix: '' },
  };
  return {
    context: { ...task, deploys: [...task.deploys, deploy] },
    letters: toDeploys(task, [deploy], { type: 'open', request, ask }),
  };
}

export function onReport(task: TaskContext, report: Report): Change<TaskContext> {
  if (report.type === 'deploy' && task.deploys.length < LIMITS.deploys)
    return askForDeploy(task, report.target, task.lease.holder?.agent ?? null);
  return {
    context: report.type === 'finished' && report.pull ? { ...task, pull: report.pull } : task,
    letters: [],
  };
}

function tellWatch(before: TaskContext, running: boolean): Change<TaskContext> {
  const { pull, request, lease, shares } = before;
  const opener = currentCard(lease.cards).agent;
  if (!pull || opener === null || before.pullEnding) return { context: before, letters: [] };
  const task = { ...before, watchRun: before.watchRun + 1 };
  const excluded = [
    ...new Set([opener, ...lease.authors, ...shares.flatMap(({ outcome }) => outcome?.authors ?? [])]),
  ];
  const ask = { ...task.ask, addressed: WHOLE_ROSTER, excluded };
  return {
    context: task,
    letters: [
      { to: toWatch(task), event: { type: 'run', run: task.watchRun, running, request, ask, pull, opener } },
    ],
  };
}

export const runWatch = (task: TaskContext): Change<TaskContext> =>
  tellWatch({ ...task, handedOn: true }, true);

export const passToWatch = (
  task: TaskContext,
  event: On<'steer'> | Case<TaskEvent, 'retry'>,
): Change<TaskContext> => ({
  context: task,
  letters: [
    {
      to: toWatch(task),
      event:
        event.type === 'retry'
          ? { type: 'retry', by: event.by }
          : { type: 'steer', replies: newReplies(task.lease, event) },
    },
  ],
});

export function takePullEnding(
  before: TaskContext,
  { news }: Case<TaskEvent, 'pull-ended'>,
): Change<TaskContext> {
  if (before.pullEnding) return { context: before, letters: [] };
  const task = { ...before, pullEnding: news };
  const cancel = { type: 'cancel', reason: 'The pull request was closed without being merged.' } as const;
  return {
    context: task,
    letters: news.state === 'merged' ? [] : toDeploys(task, outstanding(task), cancel),
  };
}

/** With no pull request, a deploy takes the task's own commit if it has one, and else the head of its branch. */
export function startDeploys(task: TaskContext): Change<TaskContext> {
  const { pullEnding } = task;
  const commit = pullEnding
    ? (pullEnding.mergedAs ?? pullEnding.head)
    : (currentCard(task.lease.cards).branch?.commit ?? null);
  return {
    context: { ...task, handedOn: true },
    letters: pullEnding?.state === 'closed' ? [] : toDeploys(task, outstanding(task), { type: 'go', commit }),
  };
}

export const takeDeployEnding = (
  task: TaskContext,
  { number, ending, reason }: Case<TaskEvent, 'deploy-ended'>,
): Change<TaskContext> => ({
  context: {
    ...task,
    deploys: task.deploys.map((each) =>
      each.number === number && each.ending === null ? { ...each, ending, reason } : each,
    ),
  },
  letters: [],
});

/** A deploy is never run twice, so a person's retry asks for a new one. */
export function retryDeploys(before: TaskContext): Change<TaskContext> {
  const again = before.pullEnding?.state === 'closed' ? [] : unmended(before);
  const task = {
    ...before,
    deploys: before.deploys.map((each) => ({ ...each, retried: each.ending !== null })),
  };
  return again.reduce<Change<TaskContext>>(
    ({ context, letters }, { target, asker }) => {
      const asked = askForDeploy(context, target, asker);
      return { context: asked.context, letters: [...letters, ...asked.letters] };
    },
    { context: task, letters: [] },
  );
}

/** The pull request stays open. */
export function stopDelivery(before: TaskContext, event: { force?: boolean }): Change<TaskContext> {
  const { context, letters } =
    before.watchRun > 0 ? tellWatch(before, false) : { context: before, letters: [] };
  return {
    context,
    letters: [
      ...letters,
      ...toDeploys(before, outstanding(before), { type: 'stop', force: event.force ?? false }),
    ],
  };
}
