// The checker. It is pure, and uses none of the rules that it checks.

import type { Task } from '../protocol/resources.ts';
import { type Case, distinct, type Findings, short, type Violation } from './case.ts';
import { OF_ALL_DELIVERIES, OF_EACH_DELIVERY } from './delivery-checks.ts';
import type { Evidence } from './evidence.ts';
import { isAuthoring, jobOf, partIn } from './parts.ts';
import type { Push } from './remote.ts';
import type { EngineRun } from './witness.ts';
import { type Asked, goalOf } from './workload.ts';

const count = <Item>(items: readonly Item[], item: Item) => items.filter((each) => each === item).length;
const giverOf = (engines: EngineRun[], part: string, result: string | null) =>
  engines.find((run) => run.part === part && run.answers.some(({ text }) => text === result));
const finishedShares = (task: Task) =>
  task.cards.filter(({ role, state }) => role === 'share' && state === 'done');

function* messagesAreThereOnce({ confirmed, messages }: Evidence): Findings {
  const shown = new Set(messages.map(({ id }) => id));
  const known = new Set(confirmed.map(({ ids }) => ids[0]));
  for (const { ids, text } of confirmed) {
    if (!shown.has(ids[0] ?? '')) yield ['lost', `The confirmed message "${text}" is not in its channel.`];
  }
  for (const { id, text } of messages)
    if (!known.has(id)) yield ['doubled', `The message "${text}" is there again.`];
  for (const { ids, text } of confirmed)
    if (ids.some((id) => !shown.has(id)) && shown.has(ids[0] ?? ''))
      yield ['lost', `The resend of "${text}" was confirmed as a message that does not exist.`];
}

function* nothingIsUnaskedFor({ asked, tasks, branches }: Evidence): Findings {
  const ids = new Set(asked.flatMap(({ task }) => task ?? []));
  for (const { id, title } of tasks)
    if (!ids.has(id)) yield ['doubled', `"${title}" has a further task, ${id}.`];
  for (const { name } of branches)
    if (![...ids].some((id) => name.includes(id)))
      yield ['doubled', `The branch ${name} belongs to no task.`];
}

function* faultsHaveTheirEffect({ faults }: Evidence): Findings {
  for (const { kind, target, job, missed } of faults)
    for (const what of missed)
      yield ['stuck', `${target} was ${kind} during ${job}, and the run waited in vain for ${what}.`];
}

function* nothingIsLeft({ leftovers, crashes }: Evidence): Findings {
  for (const text of leftovers) yield ['stuck', text];
  for (const { who, text } of crashes) yield ['stuck', `${who} ended by itself: ${text}`];
}

function* resultsAreTheLastHolders({ job, task, engines, tenures, agents }: Case): Findings {
  if (task.state !== 'done') return;
  const shares = finishedShares(task).map(({ title, result }) => ({ part: partIn(title), result }));
  for (const { part, result } of [{ part: job.name, result: task.result }, ...shares]) {
    const giver = giverOf(engines, part, result);
    if (!giver) yield ['lost', `${part} is done, but no engine gave its result (${result}).`];
    else if (agents[giver.computer] !== tenures.findLast((each) => each.part === part)?.agent)
      yield [
        'doubled',
        `The result of ${part} was taken from ${giver.computer} after a successor had the work.`,
      ];
  }
}

function* workIsRedoneOnlyAfterHandOver({ job, engines, tenures, agents }: Case): Findings {
  for (const part of distinct(engines.flatMap((run) => (isAuthoring(run, job.name) ? run.part : [])))) {
    const own = engines.filter((run) => run.part === part);
    for (const agent of distinct(own.map(({ computer }) => agents[computer]))) {
      const runs = own.filter(({ computer }) => agents[computer] === agent);
      const sessions = distinct(runs.map(({ session }) => session)).length;
      const grants = tenures.filter((each) => each.part === part && each.agent === agent).length;
      if (sessions > grants)
        yield ['doubled', `${runs[0]?.computer} began ${part} in ${sessions} sessions, on ${grants} grants.`];
    }
  }
}

/** What a session heard. A node that is killed before it has noted a delivery makes that delivery again. */
function heardBy({ engines, absences }: Case, session: string) {
  const all = engines
    .filter((run) => run.session === session)
    .flatMap((run) => run.heard.map((each) => ({ ...each, run })));
  return all.filter(({ text, run }, index) => {
    const earlier = all.slice(0, index).findLast((each) => each.text === text);
    if (!earlier || earlier.run === run) return true;
    return !absences.some(
      ({ computer, how, to }) =>
        how === 'killed' && computer === run.computer && earlier.at <= to && to <= run.from,
    );
  });
}

function* steeringArrivesOnceInOrder(evidence: Case): Findings {
  const { job, task, engines, replies, messages } = evidence;
  for (const session of distinct(engines.map((run) => run.session))) {
    const heard = heardBy(evidence, session).map(({ text }) => text);
    for (const text of distinct(heard))
      if (count(heard, text) > 1)
        yield ['doubled', `One session was told "${text}" ${count(heard, text)} times.`];
    const order = distinct(heard).filter((text) => replies.includes(text));
    if (order.join() !== replies.filter((text) => order.includes(text)).join())
      yield ['lost', `One session got the replies out of order: ${order.join(', ')}.`];
  }
  const giver = task.state === 'done' && giverOf(engines, job.name, task.result);
  if (!giver) return;
  const answered = giver.answers.find(({ text }) => text === task.result)?.at ?? 0;
  const known = heardBy(evidence, giver.session).filter(({ at }) => at <= answered);
  // A reply that comes after the pull request is the watcher's, unless the merge comes first.
  const wentOn = (text: string) =>
    engines.some(
      ({ part, heard }) => part === `${job.name}.fix` && heard.some((each) => each.text === text),
    ) ||
    (job.pieces > 0 && messages.some((each) => each.text === text && each.steering === 'missed'));
  for (const text of [
    ...replies.filter((each) => !wentOn(each)),
    ...finishedShares(task).map(({ result }) => result),
  ])
    if (!known.some((each) => each.text === text)) yield ['lost', `The result was given without "${text}".`];
}

/** A permit comes after the engine's answer, while the node can hear a hub and nobody has succeeded it. */
function couldBePermitted(
  { engines, tenures, agents, absences }: Case,
  { computer, at }: Push,
  [lease, session]: [string, string],
): boolean {
  const own = tenures.filter(({ part }) => part === lease);
  const answers = engines
    .filter((run) => run.part === session && run.computer === computer)
    .flatMap((run) => run.answers);
  return own.some((tenure, index) => {
    const from = Math.max(tenure.at, answers[0]?.at ?? Infinity);
    const to = Math.min(own[index + 1]?.at ?? Infinity, at);
    const away = absences.some((each) => each.computer === computer && each.from <= from && to <= each.to);
    return tenure.agent === agents[computer] && from <= to && !away;
  });
}

function* pushesArePermitted(evidence: Case): Findings {
  const { name } = evidence.job;
  for (const push of evidence.pushes.filter(({ branch }) => branch.includes(evidence.task.id))) {
    const asLead = couldBePermitted(evidence, push, [name, name]);
    if (!asLead && !couldBePermitted(evidence, push, [`${name}.watch`, `${name}.fix`]))
      yield ['doubled', `${push.computer} pushed ${short(push.commit)} when it could have had no permit.`];
  }
}

function* oneBranchHoldsAllWork({ job, task, branches }: Case): Findings {
  const [branch, ...others] = branches.filter(({ name }) => name.includes(task.id));
  for (const { name } of others) yield ['doubled', `It has a further branch, ${name}.`];
  if (task.state !== 'done' || job.pieces === 0) return;
  if (!branch) {
    yield ['lost', 'It is done, and the remote has no branch of it.'];
    return;
  }
  if (task.pullRequest?.head !== branch.commit)
    yield [
      'lost',
      `Its card names the commit ${task.pullRequest?.head}, and its branch is at ${branch.commit}.`,
    ];
  const pieces = [
    ...Array.from({ length: job.pieces }, (_, index) => `${job.name}-${index + 1}`),
    ...finishedShares(task).map(({ title }) => `${partIn(title)}-1`),
  ];
  for (const file of pieces.map((piece) => `${job.name}/${piece}`)) {
    if (!branch.files.includes(file)) yield ['lost', `Its branch lacks ${file}.`];
    else if (count(branch.written, file) > 1) yield ['doubled', `Its branch has ${file} in several commits.`];
  }
}

function* itEnds({ job, task }: Case): Findings {
  if (task.state !== goalOf(job))
    yield ['stuck', `It is ${task.state}, and should be ${goalOf(job)}. ${task.reason ?? ''}`.trim()];
  // The engine never fails, so neither may a share. One that nobody took goes back to its lead as stopped.
  for (const { role, state, title, reason } of task.cards)
    if (role === 'share' && !['done', 'stopped', 'handed-over'].includes(state))
      yield ['stuck', `The share ${partIn(title)} is ${state}. ${reason ?? ''}`.trim()];
}

const OF_THE_RUN = [
  messagesAreThereOnce,
  nothingIsUnaskedFor,
  faultsHaveTheirEffect,
  nothingIsLeft,
  ...OF_ALL_DELIVERIES,
];
const OF_EACH_TASK = [
  itEnds,
  resultsAreTheLastHolders,
  workIsRedoneOnlyAfterHandOver,
  steeringArrivesOnceInOrder,
  pushesArePermitted,
  oneBranchHoldsAllWork,
  ...OF_EACH_DELIVERY,
];

function findingsOn(evidence: Evidence, asked: Asked): Findings {
  if (asked.task === null) return [['stuck', 'Every request for it was refused.']];
  const task = evidence.tasks.find(({ id }) => id === asked.task);
  if (!task) return [['lost', `Its confirmed task ${asked.task} does not exist.`]];
  const isOwn = ({ part }: { part: string }) => jobOf(part) === asked.job.name;
  const [engines, tenures] = [evidence.engines.filter(isOwn), evidence.tenures.filter(isOwn)];
  return OF_EACH_TASK.flatMap((rule) => [...rule({ ...evidence, ...asked, task, engines, tenures })]);
}

export function check(evidence: Evidence): Violation[] {
  const about = (job: string | null, findings: Findings) =>
    [...findings].map(([kind, text]) => ({ kind, job, text }));
  return [
    ...evidence.asked.flatMap((asked) => about(asked.job.name, findingsOn(evidence, asked))),
    ...OF_THE_RUN.flatMap((rule) => about(null, rule(evidence))),
  ];
}
