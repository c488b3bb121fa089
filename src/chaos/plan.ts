// What a run will do. All of it follows from the seed.

import { createHash } from 'node:crypto';
import { LIMITS } from '../protocol/limits.ts';
import { type Fault, FAULT_KINDS, type FaultKind, FAULTS } from './faults.ts';

export const ACCOUNT = 'build';
export const PROJECT = 'repo';
export const TARGET = 'staging';
/** Few, so that deploys meet on a target. */
const DEPLOYING_CHANNELS = 2;

/** What a fault interrupts: the lead's session, one of the watcher's, or a deploy command. */
export type Stage = 'lead' | 'fix' | 'review' | 'deploy';

/** One task of the workload. */
export interface Job {
  /** Such as `job-17`. It is in the task's text, so that an engine can say what it works on. */
  name: string;
  channel: string;
  /** A schedule is run at once, or waited for. */
  origin: 'message' | 'schedule run now' | 'schedule' | 'follow-up';
  /** Its session names a follow-up. */
  followed: boolean;
  /** With several, the lead gives each of the others a share. */
  mentions: string[];
  /** How many files it commits. With none it is talk only. */
  pieces: number;
  /** Its check fails until a watcher has fixed it. */
  flawed: boolean;
  deploys: boolean;
  replies: number;
  /** Its engine waits for the replies, which otherwise race its end. */
  awaitsReplies: boolean;
  /** Each of its messages is sent twice at once. */
  resent: boolean;
  stopped: boolean;
}

export interface PlannedFault {
  kind: FaultKind;
  /** The fault strikes in the middle of this stage of this job. */
  job: Job;
  stage: Stage;
  /** From 0 to 1, for whatever the fault varies. */
  chance: number;
}

export interface Size {
  seed: number;
  tasks: number;
  agents: number;
  faults: number;
}

const computerName = (index: number): string => `node-${index + 1}`;

/** Its number is beyond those of the plan. */
export const followUpOf = (job: Job): Job => ({
  ...job,
  name: `job-${1e9 + Number(job.name.slice('job-'.length))}`,
  origin: 'follow-up',
  mentions: [],
  pieces: 0,
  replies: 0,
  followed: false,
  flawed: false,
  deploys: false,
});

export function textOf(job: Job): string {
  const { mentions, pieces, name, flawed, deploys, followed } = job;
  const wishes = [
    flawed && 'flawed',
    deploys && `deploy=${TARGET}`,
    followed && `next=${followUpOf(job).name}`,
  ];
  return [...mentions, pieces > 0 && `[${PROJECT}]`, name, `pieces=${pieces}`, ...wishes]
    .filter(Boolean)
    .join(' ');
}

/** The witness's name for a stage. A job's own deploy can be superseded, so any on its target will do. */
export const partAt = ({ name, channel }: Job, stage: Stage): string =>
  stage === 'deploy' ? `${channel}/${TARGET}` : stage === 'lead' ? name : `${name}.${stage}`;

export function makePlan({ seed, tasks, agents, faults }: Size) {
  let drawn = 0;
  const random = () => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (count: number) => Math.floor(random() * count);
  const shuffled = <Item>(items: readonly Item[]) =>
    items
      .map((item) => ({ item, order: random() }))
      .sort((a, b) => a.order - b.order)
      .map(({ item }) => item);
  /** Deals from a shuffled deck, so that even a short run has some of everything. */
  function dealer<Item>(deck: readonly Item[]): () => Item {
    const left: Item[] = [];
    return () => {
      if (left.length === 0) left.push(...shuffled(deck));
      return left.pop() as Item;
    };
  }
  const oneIn = (count: number) => dealer(Array.from({ length: count }, (_, index) => index === 0));

  const computers = Array.from({ length: agents }, (_, index) => computerName(index));
  const channels = computers.map((_, index) => `chaos-${index + 1}`);
  const deploying = channels.slice(0, DEPLOYING_CHANNELS);
  const [pieces, replies, kind] = [dealer([1, 2]), dealer([0, 0, 0, 1, 3]), dealer(FAULT_KINDS)];
  const [shared, resent, stopped, awaitsReplies] = [oneIn(6), oneIn(4), oneIn(12), oneIn(2)];
  const [commits, commitsWhenStruck] = [oneIn(8), oneIn(2)];
  const twist = dealer(['none', 'none', 'none', 'flaw', 'deploy', 'deploy', 'both', 'everybody']);
  // Of two agents, both can be authors, and then nobody watches.
  const stage = dealer<Stage>([
    'lead',
    'lead',
    'lead',
    'deploy',
    ...(agents > 2 ? (['fix', 'review'] as const) : []),
  ]);

  function jobAt(index: number, struckAt: Stage | null): Job {
    const isLater = struckAt !== null && struckAt !== 'lead';
    const changes = isLater || (struckAt ? commitsWhenStruck() : commits());
    const turn = isLater ? { fix: 'flaw', review: 'none', deploy: 'deploy' }[struckAt] : changes && twist();
    const helpers = turn === 'everybody' ? LIMITS.shares : !isLater && shared() ? 1 + below(2) : 0;
    const named = shuffled(computers).slice(0, helpers);
    const deploys = turn === 'deploy' || turn === 'both';
    const stops = struckAt === null && stopped();
    const among = deploys ? deploying : channels;
    return {
      name: `job-${index + 1}`,
      channel: String(among[index % among.length]),
      origin:
        helpers > 0 || index % 7 !== 1
          ? 'message'
          : index % 15 === 14 && !struckAt
            ? 'schedule'
            : 'schedule run now',
      followed: !stops && index % 9 === 4,
      mentions: [...named.map((name) => `@${ACCOUNT}/${name}`), ...(turn === 'everybody' ? [] : ['@anyone'])],
      pieces: changes ? pieces() : 0,
      flawed: turn === 'flaw' || turn === 'both',
      deploys,
      replies: stops ? 0 : replies(),
      awaitsReplies: awaitsReplies(),
      resent: resent(),
      stopped: stops,
    };
  }

  const deployers = computers.slice(0, Math.ceil(agents / 3));
  return {
    computers,
    channels,
    deploying,
    /** Those that may deploy, and those that have the target: one more. */
    deployers,
    equipped: computers.slice(0, deployers.length + 1),
    faults: Array.from({ length: faults }, (_, index): PlannedFault => {
      const dealt = kind();
      const at = (FAULTS[dealt] as Fault).stage ?? stage();
      return { kind: dealt, job: jobAt(index, at), stage: at, chance: random() };
    }),
    /** The jobs that no fault waits for. */
    others: Array.from({ length: tasks - faults }, (_, index) => jobAt(faults + index, null)),
  };
}

export type Plan = ReturnType<typeof makePlan>;
