import { type Card as CardRecord, currentCard } from '../machines/card.ts';
import type { DeployContext } from '../machines/deploy-context.ts';
import { taskOfFollowUp } from '../machines/follow-ups.ts';
import { hasLead, type TaskContext } from '../machines/task-context.ts';
import { nobodyIsEquipped } from '../machines/tool-needs.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { messageOf, partAddress, type PartKind, partOf } from '../protocol/ids.ts';
import type { FollowUp, MemberRole, Task, TaskAction } from '../protocol/resources.ts';
import { mergeCommands } from '../rules/merge-commands.ts';
import { isoTime, type Reader, reasonOf, showCards, stateOf } from './card-view.ts';
import { isIn, type Snapshots } from './snapshots.ts';

/** The parts that a task has given rise to, as far as they have been opened. */
export function partsOf({ context: task }: Snapshot<TaskContext>, snapshots: Snapshots) {
  const all = (kind: PartKind, count: number) =>
    Array.from({ length: count }, (_, index) => snapshots.part(partAddress(partOf(task.id, kind, index + 1))))
      .filter((part) => part !== undefined)
      .filter(({ context }) => context.createdAt > 0);
  const watch = task.watchRun > 0 ? snapshots.watchOf(task.id) : undefined;
  return {
    shares: all('share', task.shares.length),
    watch,
    confirmations: all('confirmation', watch?.context.confirmations ?? 0),
    deploys: all('deploy', task.deploys.length) as Snapshot<DeployContext>[],
  };
}

type Parts = ReturnType<typeof partsOf>;

/** The newest card that shows the whole change. */
export const changeOf = (task: Snapshot<TaskContext>, { watch }: Parts): CardRecord =>
  watch?.context.lease.cards.findLast(({ changedFiles }) => changedFiles.length > 0) ??
  currentCard(task.context.lease.cards);

export const canCancel = (deploy: Snapshot<DeployContext>): boolean =>
  !deploy.context.started && !isIn(deploy, 'ended');

const canWiden = (task: Snapshot<TaskContext>): boolean =>
  task.context.standing.widenable &&
  (isIn(task, 'seeking.waiting', 'seeking.lost', 'queued.forAgent') ||
    (isIn(task, 'needsInput') && nobodyIsEquipped(task.context)));

function actionsOf(task: Snapshot<TaskContext>, parts: Parts, reader: Reader): TaskAction[] {
  const { id, request } = task.context;
  const watchIn = (state: string) =>
    isIn(task, 'prOpen') && parts.watch !== undefined && isIn(parts.watch, state);
  const possible: Record<TaskAction, boolean> = {
    stop: !isIn(task, 'ended'),
    retry:
      isIn(task, 'needsInput') ||
      watchIn('needsInput') ||
      (isIn(task, 'ended.failed', 'ended.stopped') && reader.latestOf(id) === id),
    widen: canWiden(task),
    rerun: request.project === null,
    diff: changeOf(task, parts).diff !== null,
    merge: watchIn('open.mergeOrder.none'),
    confirm: watchIn('held.confirmingFixes'),
    'cancel-deploy': parts.deploys.some(canCancel),
    release: parts.deploys.some((deploy) => isIn(deploy, 'outcomeUnknown')),
  };
  return (Object.keys(possible) as TaskAction[]).filter((action) => possible[action]);
}

/** Whether the task cannot go on until somebody acts, and this person is one who is told or who can. */
export function waitsFor(
  task: Snapshot<TaskContext>,
  person: { handle: string; role: MemberRole },
  snapshots: Snapshots,
): boolean {
  const { request, standing, lease } = task.context;
  const { watch, deploys } = partsOf(task, snapshots);
  const isTold = [request.requester, ...standing.notify].includes(person.handle);
  const needsAdmin =
    deploys.some((deploy) => isIn(deploy, 'outcomeUnknown')) ||
    (watch !== undefined && isIn(watch, 'held.readyForPerson', 'held.confirmingFixes', 'seeking.waiting'));
  const isStuck =
    [task, watch].some((part) => part && stateOf(part) === 'needs-input') ||
    lease.waitingSince !== null ||
    canWiden(task);
  return (isTold && (isStuck || needsAdmin)) || (person.role === 'admin' && needsAdmin);
}

function showPull({ context: task }: Snapshot<TaskContext>, { watch }: Parts): Task['pullRequest'] {
  const pull = watch?.context.pull ?? task.pull;
  if (!pull) return null;
  const { branch, base, url, number, head } = pull;
  const { sight, checked } = watch?.context ?? {};
  const own = checked?.commit === head ? (checked.passed ? 'passed' : 'failed') : 'none';
  const checks = sight?.checks === 'none' ? own : (sight?.checks ?? null);
  return {
    branch,
    base,
    url,
    number,
    head,
    state: task.pullEnding?.state ?? 'open',
    checks,
    commands: mergeCommands(pull),
  };
}

export const showFollowUps = ({ id, followUps }: TaskContext, reader: Reader): Promise<FollowUp[]> =>
  Promise.all(
    followUps.map(async ({ title, brief, sendings, refusal }, index) => {
      const number = index + 1;
      const sent = sendings === 0 ? undefined : reader.snapshots.task(taskOfFollowUp(id, number, sendings));
      const turnedAway = sent?.state === 'refused' ? sent.context.lease.reason : null;
      const reason = refusal ?? turnedAway;
      const task = sent && reason === null ? sent.context.id : null;
      const state = reason !== null ? 'refused' : task === null ? 'written' : 'opened';
      const sendable = refusal === null && (sendings === 0 || turnedAway !== null);
      return { number, title, brief: await reader.text(brief), state, task, reason, sendable };
    }),
  );

export async function showTask(task: Snapshot<TaskContext>, reader: Reader): Promise<Task> {
  const { id, request, createdAt, lease } = task.context;
  const parts = partsOf(task, reader.snapshots);
  const { shares, watch, confirmations, deploys } = parts;
  const shown = [
    ...(hasLead(task.context) ? [task] : []),
    ...shares,
    ...(watch ? [watch] : []),
    ...confirmations,
    ...deploys,
  ];
  const cards = (await Promise.all(shown.map((part) => showCards(part, reader)))).flat();

  // While the work is with a part, the task says what that part says.
  const active = isIn(task, 'prOpen')
    ? [watch]
    : isIn(task, 'deploying')
      ? deploys.filter((each) => !isIn(each, 'ended'))
      : [];
  const stuck = active.find((part) => part && stateOf(part) === 'needs-input');
  const speaker = stuck ?? active[0] ?? (isIn(task, 'ended.done') ? watch : undefined) ?? task;
  const { result, branch } = cards.findLast(({ role }) => role === 'lead') ??
    cards.at(-1) ?? { result: null, branch: null };
  return {
    id,
    channel: request.channel,
    project: request.project?.tag ?? null,
    requester: request.requester,
    schedule: request.origin?.type === 'schedule' ? request.origin.name : null,
    followUpOf: request.origin?.type === 'follow-up' ? request.origin.task : null,
    continues: request.earlier?.task ?? null,
    message: messageOf(id),
    title: request.title,
    mentions: task.context.mentions,
    addressed: task.context.ask.addressed,
    createdAt: isoTime(createdAt),
    state: stuck ? 'needs-input' : stateOf(task),
    reason: reasonOf(speaker) ?? lease.reason,
    result,
    branch,
    pullRequest: showPull(task, parts),
    actions: actionsOf(task, parts, reader),
    cards,
    followUps: await showFollowUps(task.context, reader),
  };
}
