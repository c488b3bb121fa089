// What a run measured, in words.

import type { Struck } from './campaign.ts';
import type { Evidence } from './evidence.ts';
import { FAULTS } from './faults.ts';
import type { Intervention } from './workload.ts';

export const seconds = (milliseconds: number): string =>
  `${(milliseconds / 1000).toFixed(milliseconds < 10_000 ? 2 : 1)} s`;

/** From the fault until another agent was granted the task, and until its engine had it. */
export function handOverOf({ tenures, agents, faults }: Evidence, fault: Struck) {
  const { job, from, stage, target, succeededAt } = fault;
  const lease = stage === 'lead' ? job : `${job}.watch`;
  const next = tenures.find(
    ({ part, at, agent }) => part === lease && at >= from && agent !== agents[target],
  );
  if (!next || succeededAt === null) return null;
  // Time without a bus or a hub does not count against a lease.
  const disturbed = faults.some(
    (other) => FAULTS[other.kind].scope !== 'computer' && other.from < next.at && from < other.to,
  );
  return { granted: next.at - from, working: succeededAt - from, disturbed };
}

function handOvers(evidence: Evidence, kind: Struck['kind']): string {
  const all = evidence.faults.flatMap((fault) => (fault.kind === kind && handOverOf(evidence, fault)) || []);
  const slowest = (some: typeof all, when: string) =>
    some.length === 0
      ? []
      : `granted within ${seconds(Math.max(...some.map(({ granted }) => granted)))}, at work within ` +
        `${seconds(Math.max(...some.map(({ working }) => working)))} (${some.length}${when})`;
  const calm = all.filter(({ disturbed }) => !disturbed);
  const others = all.filter(({ disturbed }) => disturbed);
  return [slowest(calm, ''), slowest(others, " during a server's fault")].flat().join('; ') || 'not measured';
}

const listed = (counts: Record<string, number>) =>
  Object.entries(counts)
    .map(([what, count]) => `${count} ${what}`)
    .join(', ');

export function figuresOf(evidence: Evidence): [label: string, value: string][] {
  const { confirmed, asked, tasks, engines, pushes, tenures, merges, deploys } = evidence;
  const shares = tasks
    .flatMap(({ cards }) => cards)
    .filter(({ role, state }) => role === 'share' && state === 'done');
  const counts = {
    messages: confirmed.length,
    resent: confirmed.filter(({ ids }) => ids.length > 1).length,
    replies: asked.flatMap(({ replies }) => replies).length,
    shares: shares.length,
    'scheduled runs': asked.filter(({ job }) => job.origin.startsWith('schedule')).length,
    'follow-ups': asked.filter(({ job }) => job.origin === 'follow-up').length,
    stops: asked.filter(({ job }) => job.stopped).length,
    'engine runs': engines.length,
    'further grants': tenures.length - new Set(tenures.map(({ part }) => part)).size,
    pushes: pushes.length,
  };
  const ran = (duty: string) => engines.filter(({ part }) => part.endsWith(`.${duty}`)).length;
  const done = (type: Intervention['type']) =>
    asked.filter(({ interventions }) => interventions.some((each) => each.type === type)).length;
  const delivered = {
    merges: merges.length,
    fixes: ran('fix'),
    reviews: ran('review'),
    confirmations: tenures.filter(({ part }) => part.includes('.confirmation-')).length,
    deploys: deploys.length,
  };
  return [
    ['Seen', listed(counts)],
    ['Delivered', listed(delivered)],
    ['By a person', listed({ merges: done('merge'), releases: done('release'), retries: done('retry') })],
    ['After a clean stop', handOvers(evidence, 'stopped')],
    ['After a freeze', handOvers(evidence, 'frozen')],
  ];
}
