// The checks on watches, merges and deploys.

import { type Case, distinct, type Findings, short } from './case.ts';
import type { Evidence } from './evidence.ts';
import { isAuthoring } from './parts.ts';
import { partAt } from './plan.ts';

/** The agents whose files are on the task's branch, by the sessions that those files name. */
function writersOf({ job, task, branches, engines, agents }: Case) {
  const sessions = branches.find(({ name }) => name.includes(task.id))?.sessions ?? [];
  const runs = engines.filter(({ session }) => sessions.includes(session));
  const agentsOf = (some: typeof runs) => distinct(some.map(({ computer }) => agents[computer]));
  return {
    authors: agentsOf(runs.filter((run) => isAuthoring(run, job.name))),
    fixers: agentsOf(runs.filter((run) => !isAuthoring(run, job.name))),
  };
}

function mergesOf({ task, pushes, merges }: Case) {
  const heads = new Set(pushes.flatMap(({ branch, commit }) => (branch.includes(task.id) ? commit : [])));
  return merges.filter(({ head }) => heads.has(head));
}

function* nobodyWatchesOwnWork(evidence: Case): Findings {
  const { job, engines, tenures, agents } = evidence;
  const { authors, fixers } = writersOf(evidence);
  // An author may confirm a watcher's fixes, and that is a review.
  const forbidden = fixers.length > 0 ? [`${job.name}.fix`] : [`${job.name}.fix`, `${job.name}.review`];
  const watchers = [
    ...tenures.filter(({ part }) => part === `${job.name}.watch`).map(({ agent }) => agent),
    ...engines.filter(({ part }) => forbidden.includes(part)).map(({ computer }) => agents[computer]),
  ];
  for (const agent of authors.filter((author) => watchers.includes(author)))
    yield ['doubled', `${Object.keys(agents).find((name) => agents[name] === agent)} watched its own work.`];
}

function* onlyReviewedWorkIsMerged(evidence: Case): Findings {
  const { job, engines, agents, interventions } = evidence;
  const { authors, fixers } = writersOf(evidence);
  for (const { computer, head, at } of mergesOf(evidence)) {
    if (interventions.some((each) => each.type === 'merge' && each.about === head && each.at <= at)) continue;
    const approvers = engines
      .filter(({ commit, answers }) => commit === head && answers.some((answer) => answer.at <= at))
      .map((run) => agents[run.computer]);
    const isVouchedFor = (writers: typeof authors) => approvers.some((agent) => !writers.includes(agent));
    const merged = `${computer} merged ${short(head)}`;
    if (approvers.length === 0) yield ['lost', `${merged}, which nobody had reviewed.`];
    else if (![authors, ...fixers.map((fixer) => [fixer])].every(isVouchedFor))
      yield ['lost', `${merged}, with work that only its own writer had approved.`];
    if (job.flawed && !engines.some(({ part, answers }) => part === `${job.name}.fix` && answers.length > 0))
      yield ['lost', `${merged}, whose check fails.`];
  }
}

function* itIsMergedOnce(evidence: Case): Findings {
  const { job, task, branches, baseFiles } = evidence;
  const merges = mergesOf(evidence);
  const due = job.pieces > 0 && !job.stopped ? 1 : 0;
  if (merges.length > due) yield ['doubled', `It was merged ${merges.length} times, and not ${due}.`];
  const branch = branches.find(({ name }) => name.includes(task.id));
  if (task.state !== 'done' || !branch) return;
  if (merges.length === 0) yield ['lost', 'It is done, and was never merged.'];
  for (const file of branch.files) if (!baseFiles.includes(file)) yield ['lost', `The base lacks ${file}.`];
}

function* itIsDeployedOnce(evidence: Case): Findings {
  const { job, task, deploys, merges, interventions } = evidence;
  const own = deploys.filter((run) => run.task === task.id);
  const [merge] = mergesOf(evidence);
  const since = new Set(merge ? merges.slice(merges.indexOf(merge)).map(({ commit }) => commit) : []);
  const holdsIt = ({ commit = '' }) => since.has(commit);
  for (const [index, run] of own.entries()) {
    // A command that was slow to start can show itself only after its release.
    const releases = interventions.filter(({ type, at }) => type === 'release' && at <= run.from);
    if (index > releases.length)
      yield ['doubled', `${run.computer} ran its deploy again, and nobody had released the last.`];
    if (!holdsIt(run))
      yield ['lost', `${run.computer} deployed ${short(run.commit)}, which is no merge of its work.`];
  }
  // A newer commit that was sent to the target makes its own deploy needless.
  const isSuperseded = deploys.some(
    (run) => run.part === partAt(job, 'deploy') && !own.includes(run) && holdsIt(run),
  );
  if (job.deploys && task.state === 'done' && !isSuperseded && !own.some(({ answers }) => answers.length > 0))
    yield ['lost', 'It is done, and no deploy of it ran to its end.'];
}

function* itGivesRiseToNothing({ job, task, tenures, deploys, interventions }: Case): Findings {
  const parts = distinct(tenures.map(({ part }) => part));
  if (task.cards.some(({ role, title }) => role === 'share' && title.includes('.unasked')))
    yield ['doubled', 'Its watcher gave a share.'];
  if (parts.some((part) => part.includes('.watch-'))) yield ['doubled', 'It has a further watch.'];
  const due =
    job.deploys && !job.stopped ? 1 + interventions.filter(({ type }) => type === 'retry').length : 0;
  const granted = parts.filter((part) => part.includes('.deploy-')).length;
  if (Math.max(granted, deploys.some((run) => run.task === task.id) ? 1 : 0) > due)
    yield ['doubled', 'It has a deploy that nobody asked for.'];
}

/** No engine or command of a fault run fails, so only a released deploy is retried, or an older one that came behind it. */
function* onlyUnknownOutcomesNeedAPerson({ job, deploys, interventions }: Case): Findings {
  const cutShort = deploys.filter(
    ({ part, answers }) => part === partAt(job, 'deploy') && answers.length === 0,
  );
  const cameBehindOne = (about: string) =>
    cutShort.some(({ commit }) => about.includes(`A newer commit, ${short(commit)},`));
  for (const [index, { type, about }] of interventions.entries())
    if (type === 'retry' && interventions[index - 1]?.type !== 'release' && !cameBehindOne(about))
      yield ['stuck', `It needed a person. ${about}`];
}

/** Only a computer that died, or whose twin took the lease, cannot report how its command ended. */
function* outcomesAreReported({ task, deploys, interventions, faults, agents }: Case): Findings {
  const own = deploys.filter((run) => run.task === task.id);
  for (const [index, { computer, from, answers }] of own.entries()) {
    const release = interventions.find(({ type, at }) => type === 'release' && at >= from);
    if (!release || answers.length === 0 || release.at > (own[index + 1]?.from ?? Infinity)) continue;
    const couldNot = faults.some(
      (fault) =>
        ['died', 'duplicated'].includes(fault.kind) &&
        agents[fault.target] === agents[computer] &&
        fault.from <= release.at &&
        from <= fault.to,
    );
    if (!couldNot) yield ['lost', `${computer} never reported that its deploy had ended.`];
  }
}

function* targetsTakeDeploysInTurn({ deploys, merges, deployers, agents }: Evidence): Findings {
  const permitted = deployers.map((name) => agents[name]);
  const placeOf = (commit?: string) => merges.findIndex((merge) => merge.commit === commit);
  for (const [index, { computer, part, commit, from }] of deploys.entries()) {
    const said = `${computer} deployed ${short(commit)} to ${part}`;
    const earlier = deploys.slice(0, index).filter((run) => run.part === part);
    if (!permitted.includes(agents[computer])) yield ['doubled', `${said} without permission.`];
    if (earlier.some(({ to }) => to === null || to > from))
      yield ['doubled', `${said} while another deploy ran there.`];
    if (placeOf(commit) < placeOf(earlier.at(-1)?.commit)) yield ['lost', `${said} after a newer commit.`];
  }
}

function* everyMergeIsOfATask({ merges, pushes }: Evidence): Findings {
  const heads = new Set(pushes.map(({ commit }) => commit));
  for (const { computer, head } of merges)
    if (!heads.has(head))
      yield ['doubled', `${computer} put ${short(head)} on the base, which no task had pushed.`];
}

export const OF_ALL_DELIVERIES = [targetsTakeDeploysInTurn, everyMergeIsOfATask];
export const OF_EACH_DELIVERY = [
  nobodyWatchesOwnWork,
  onlyReviewedWorkIsMerged,
  itIsMergedOnce,
  itIsDeployedOnce,
  itGivesRiseToNothing,
  onlyUnknownOutcomesNeedAPerson,
  outcomesAreReported,
];
