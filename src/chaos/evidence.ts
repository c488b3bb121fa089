// All that the checker judges, as plain data, and how it is gathered.

import { readdirSync, readFileSync } from 'node:fs';
import { connectHub } from '../bus/hub-side.ts';
import type { Part } from '../machines/part.ts';
import { kindOfPart, numberOfPart, splitAddress, taskOfPart } from '../protocol/ids.ts';
import { MINUTE } from '../protocol/limits.ts';
import type { StepRecord } from '../protocol/records.ts';
import type { Message, Task } from '../protocol/resources.ts';
import type { Absence, Campaign, Struck } from './campaign.ts';
import type { Cluster } from './cluster.ts';
import { partIn } from './parts.ts';
import { within } from './patience.ts';
import type { Merge, Push, RemoteBranch } from './remote.ts';
import type { Said } from './site.ts';
import type { EngineRun } from './witness.ts';
import { type Asked, type Confirmed, isAtRest, type Workload } from './workload.ts';

/** From `at` until the part's next tenure, one run of one agent's node has the part. */
interface Tenure {
  /** As an engine names it, or such as `job-1.watch`, `job-1.confirmation-1` and `job-1.deploy-1`. */
  part: string;
  agent: string;
  at: number;
}

export interface Evidence {
  // What the run did.
  asked: Asked[];
  confirmed: Confirmed[];
  faults: Struck[];
  absences: Absence[];
  /** By computer. */
  agents: Record<string, string>;
  /** The computers that were permitted to deploy. */
  deployers: string[];

  // What was seen outside Muster.
  engines: EngineRun[];
  deploys: EngineRun[];
  pushes: Push[];
  merges: Merge[];
  baseFiles: string[];
  branches: RemoteBranch[];
  crashes: Said[];
  /** Processes, slots and folders that were still there when all work had ended. */
  leftovers: string[];

  // What Muster says.
  messages: Pick<Message, 'id' | 'channel' | 'text' | 'steering'>[];
  tasks: Task[];
  tenures: Tenure[];
}

async function readChat({ call }: Cluster, channels: string[]) {
  const [messages, tasks] = [[] as Message[], [] as Task[]];
  for (const channel of channels) {
    for (let more = true, before: number | undefined; more;) {
      const page = await call('messages', { channel, limit: 500, before });
      messages.push(...page.messages.filter(({ kind }) => kind === 'text'));
      [more, before] = [page.more, page.messages[0]?.order];
    }
  }
  for (let more = true; more;) {
    const page = await call('tasks', { limit: 500, before: tasks.at(-1)?.id });
    tasks.push(...page.tasks);
    more = page.more;
  }
  return { messages, tasks };
}

async function readTenures({ bus, keys }: Cluster, asked: Asked[]): Promise<Tenure[]> {
  const { log, connection, endAtStart: end } = await connectHub(bus.urls, keys);
  const [tenures, holders, reading] = [[] as Tenure[], new Map<string, string>(), new AbortController()];
  const jobs = new Map(asked.map(({ task, job }) => [task, job.name]));
  function nameOf(id: string, title: string): string {
    const [kind, job = id] = [kindOfPart(id), jobs.get(taskOfPart(id))];
    if (kind === 'task' || kind === 'share') return kind === 'task' ? job : partIn(title);
    return kind === 'watch' && numberOfPart(id) === 1 ? `${job}.watch` : `${job}.${kind}-${numberOfPart(id)}`;
  }
  function take({ actor, at, context }: StepRecord): void {
    const { lease, request } = context as Partial<Part>;
    if (!lease?.holder || !request) return;
    const holder = `${lease.epoch} ${lease.holder.boot}`;
    if (holders.get(actor) !== holder)
      tenures.push({ part: nameOf(splitAddress(actor).id, request.title), agent: lease.holder.agent, at });
    holders.set(actor, holder);
  }
  let cursor = 0;
  await log.follow({
    signal: reading.signal,
    cursor: () => cursor,
    onEntry({ position, record }) {
      if (record.type === 'step') take(record);
      if ((cursor = position) >= end) reading.abort();
    },
  });
  await connection.close();
  return tenures;
}

function commandOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  } catch {
    return '';
  }
}

async function findLeftovers({ computers, call, site }: Cluster, channels: string[]): Promise<string[]> {
  const views = await Promise.all(channels.map((channel) => call('channel', { channel })));
  const statuses = await Promise.all(computers.map((computer) => computer.status()));
  const engines = readdirSync('/proc').filter((pid) => {
    const command = commandOf(pid);
    return command.includes(site.dir) && /engine\.mjs|chaos-deploy\.js/.test(command);
  });
  return [
    ...engines.map((pid) => `Process ${pid} of an engine or a deploy still runs.`),
    ...views.flatMap(({ name, roster }) =>
      roster
        .filter(({ load, health }) => load > 0 || health !== 'online')
        .map((agent) => `#${name} shows ${agent.name} as ${agent.health}, with a load of ${agent.load}.`),
    ),
    ...computers.flatMap((computer, index) => [
      ...(statuses[index]?.tasks ?? []).map((task) => `${computer.name} still holds a slot for ${task}.`),
      ...computer.folders().map((folder) => `${computer.name} still has the folder ${folder}.`),
    ]),
    ...(await call('parked', {})).map(({ actor, error }) => `A message to ${actor} is parked: ${error}`),
  ];
}

/** First gives late replies their turn, and the nodes time to clear away. */
export async function gatherEvidence(
  cluster: Cluster,
  workload: Workload,
  campaign: Campaign,
  channels: string[],
): Promise<Evidence> {
  const { site, remote, witness, agents, deployers } = cluster;
  const { asked, confirmed } = workload;
  async function isQuiet(): Promise<boolean> {
    if ((await findLeftovers(cluster, channels)).length > 0) return false;
    const { messages, tasks } = await readChat(cluster, channels);
    return tasks.every(isAtRest) && messages.every(({ steering }) => steering !== 'pending');
  }
  await within(MINUTE, site.signal, isQuiet, 500);
  return {
    asked,
    confirmed,
    faults: campaign.struck,
    absences: campaign.absences,
    agents,
    deployers,
    leftovers: await findLeftovers(cluster, channels),
    ...(await readChat(cluster, channels)),
    tenures: await readTenures(cluster, asked),
    branches: await remote.branches(
      (name) => asked.find(({ task }) => task && name.includes(task))?.job.name,
    ),
    pushes: remote.pushes(),
    merges: await remote.merges(),
    baseFiles: await remote.baseFiles(),
    engines: witness.runs,
    deploys: witness.deploys,
    crashes: site.crashes,
  };
}
