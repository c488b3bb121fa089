// Runs a plan: its faults in order, overlapping where they can, and the other jobs spread over them.

import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../protocol/limits.ts';
import type { Cluster, Computer } from './cluster.ts';
import { type Fault, type FaultKind, FAULTS } from './faults.ts';
import { isAuthoring } from './parts.ts';
import { within } from './patience.ts';
import { partAt, type Plan, type PlannedFault, type Stage } from './plan.ts';
import { PATIENCE, type Workload } from './workload.ts';

/** More would fill a healthy computer's slots with tasks that wait for their fault to end. */
const MOST_VICTIMS = 4;
/** How many faults may begin ahead of their share of the other jobs, so that both end together. */
const LEAD = 3;
const JOBS_PER_COMPUTER = 2;

export interface Struck {
  kind: FaultKind;
  target: string;
  job: string;
  stage: Stage;
  from: number;
  to: number;
  /** When another computer's engine had the task, for a fault that waits for that. */
  succeededAt: number | null;
  /** What should have followed, and did not. */
  missed: string[];
}

/** A time in which a computer could hear no hub. */
export interface Absence {
  computer: string;
  how: 'killed' | 'unreachable';
  from: number;
  to: number;
}

export function createCampaign(cluster: Cluster, workload: Workload, onFault: (fault: Struck) => void) {
  const { computers, witness } = cluster;
  const { signal } = cluster.site;
  const struck: Struck[] = [];
  const absences: Absence[] = [];
  const victims = new Set<Computer>();
  const active = new Map<string, Fault['scope']>();
  const pause = (milliseconds: number) => sleep(milliseconds, undefined, { signal });

  function hasRoom({ kind, job, stage }: PlannedFault): boolean {
    const [{ scope }, scopes] = [FAULTS[kind], [...active.values()]];
    if (scope === 'everything' || scopes.includes('everything')) return active.size === 0;
    const most = scope === 'servers' ? 1 : Math.min(computers.length - 1, MOST_VICTIMS);
    return !active.has(partAt(job, stage)) && scopes.filter((each) => each === scope).length < most;
  }

  /** Whether the hub has missed a holder whom nobody can succeed: a deployer, or the last who could watch. */
  async function isMissed(job: string, stage: Stage): Promise<boolean> {
    const task = workload.asked.find((each) => each.job.name === job)?.task;
    const couldWatch = (computer: Computer) =>
      !victims.has(computer) &&
      !witness.runs.some(
        (run) => cluster.agents[run.computer] === cluster.agents[computer.name] && isAuthoring(run, job),
      );
    if (!task || stage === 'lead' || (stage !== 'deploy' && computers.some(couldWatch))) return false;
    const { actions, cards } = await cluster.call('task', { task });
    if (stage === 'deploy') return actions.includes('release');
    return cards.some(({ role, state }) => role === 'watch' && state === 'waiting');
  }

  /** The engine that has the job, once it is on a computer that this fault may have. */
  function catchEngine(part: string, scope: Fault['scope']) {
    const engine = witness.heldOn(part).at(-1);
    const victim = computers.find(({ name }) => name === engine?.computer);
    if (!engine || !victim || (scope === 'computer' && victims.has(victim))) return undefined;
    if (scope === 'computer') victims.add(victim);
    return { engine, victim };
  }

  async function strike({ kind, job, stage, chance }: PlannedFault): Promise<void> {
    const part = partAt(job, stage);
    const fault: Fault = FAULTS[kind];
    const caught = await within(PATIENCE, signal, () => catchEngine(part, fault.scope));
    // The checker reports a job that reached no engine.
    if (!caught) return;
    const { engine, victim } = caught;
    // What the node has to report so far goes out, so that the result is next.
    await pause(SECOND / 2);
    const record: Struck = {
      kind,
      target: victim.name,
      job: workload.asked.find(({ task }) => task === engine.task)?.job.name ?? job.name,
      stage,
      from: Date.now(),
      to: 0,
      succeededAt: null,
      missed: [],
    };
    async function until<Found>(what: string, look: () => Found | undefined | Promise<Found>) {
      const found = await within(2 * MINUTE, signal, look, 100);
      if (!found) record.missed.push(what);
      return found;
    }
    await fault.inflict({
      cluster,
      victim,
      chance,
      sleep: pause,
      until,
      letFinish: () => witness.letGo(engine),
      strikes: (target) => void (record.target = target),
      async successor() {
        const next = () => witness.heldOn(part).find(({ computer }) => computer !== victim.name);
        const what = stage === 'deploy' ? 'its outcome to be unknown' : 'a successor';
        await until(what, async () => (stage !== 'deploy' && next()) || isMissed(record.job, stage));
        if (stage !== 'deploy') record.succeededAt = next()?.from ?? null;
      },
      away(gone, how) {
        const from = Date.now();
        return () =>
          void absences.push(...gone.map(({ name }) => ({ computer: name, how, from, to: Date.now() })));
      },
    });
    if (fault.scope === 'computer') victims.delete(victim);
    record.to = Date.now();
    struck.push(record);
    onFault(record);
  }

  async function run(plan: Plan): Promise<void> {
    const pending: Promise<unknown>[] = [];
    let [begun, next] = [0, 0];
    let fail!: (error: unknown) => void;
    const failed = new Promise<never>((_, reject) => (fail = reject));
    const track = (work: Promise<unknown>) => void pending.push(work.catch(fail));

    async function askOn(): Promise<void> {
      while (next < plan.others.length) {
        const job = next * plan.faults.length <= begun * plan.others.length && plan.others[next++];
        await (job ? workload.run(job) : pause(50));
      }
    }

    async function strikeOn(): Promise<void> {
      const left = [...plan.faults];
      while (left.length > 0) {
        // A fault may pass one that waits for room, but none passes the one that needs it all.
        const barrier = left.findIndex(({ kind }) => FAULTS[kind].scope === 'everything');
        const index = left.findIndex(
          (each, at) => (barrier < 0 || at < barrier || at === 0) && hasRoom(each),
        );
        const isAhead = (begun - LEAD) * plan.others.length > next * plan.faults.length;
        const [planned] = index < 0 || isAhead ? [] : left.splice(index, 1);
        if (planned) {
          const part = partAt(planned.job, planned.stage);
          const release = witness.hold(part);
          active.set(part, FAULTS[planned.kind].scope);
          track(workload.run(planned.job));
          track(
            strike(planned).then(() => {
              release();
              active.delete(part);
            }),
          );
          begun++;
        }
        await pause(100);
      }
    }

    for (let count = 0; count < JOBS_PER_COMPUTER * computers.length; count++) track(askOn());
    await Promise.race([failed, strikeOn().then(() => Promise.all(pending))]);
  }

  return { struck, absences, run };
}

export type Campaign = ReturnType<typeof createCampaign>;
