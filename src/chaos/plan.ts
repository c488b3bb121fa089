// What a run will do. All of it follows from the seed.
import { createHash } from 'node:crypto';

export const ACCOUNT = 'build';
export const PROJECT = 'repo';

/** One task of the workload. */
export interface Job {
  /** Such as `job-17`. It is in the task's text, so that an engine can say what it works on. */
  name: string;
  channel: string;
  /** With several, the lead gives each of the others a share. */
  mentions: string[];
  /** How many files it commits. With none it is talk only. */
  pieces: number;
  replies: number;
  /** Its engine waits for the replies, which otherwise race its end. */
  awaitsReplies: boolean;
  /** Each of its messages is sent twice at once. */
  resent: boolean;
  stopped: boolean;
}

export interface PlannedFault<Kind> {
  kind: Kind;
  /** The fault strikes while an engine is in the middle of this job. */
  job: Job;
  /** From 0 to 1, for whatever the fault varies. */
  chance: number;
}

export interface Size {
  seed: number;
  tasks: number;
  agents: number;
  faults: number;
}

export const computerName = (index: number): string => `node-${index + 1}`;

export function textOf({ mentions, pieces, name }: Job): string {
  return [...mentions, ...(pieces > 0 ? [`[${PROJECT}]`] : []), name, `pieces=${pieces}`].join(' ');
}

export function makePlan<Kind>({ seed, tasks, agents, faults }: Size, kinds: readonly Kind[]) {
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
  const [pieces, replies, kind] = [dealer([0, 0, 0, 1, 2]), dealer([0, 0, 0, 1, 3]), dealer(kinds)];
  const [shared, resent, stopped, awaitsReplies] = [oneIn(6), oneIn(4), oneIn(12), oneIn(2)];

  const jobs = Array.from({ length: tasks }, (_, index): Job => {
    const named = shared() ? shuffled(computers).slice(0, 1 + below(2)) : [];
    const stops = index >= faults && stopped();
    return {
      name: `job-${index + 1}`,
      channel: String(channels[index % channels.length]),
      mentions: [...named.map((name) => `@${ACCOUNT}/${name}`), '@anyone'],
      pieces: pieces(),
      replies: stops ? 0 : replies(),
      awaitsReplies: awaitsReplies(),
      resent: resent(),
      stopped: stops,
    };
  });
  return {
    computers,
    channels,
    faults: jobs.slice(0, faults).map((job): PlannedFault<Kind> => ({ kind: kind(), job, chance: random() })),
    /** The jobs that no fault waits for. */
    others: jobs.slice(faults),
  };
}
