import { EventEmitter, once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Client, createClient } from '../src/client/client.ts';
import { follow } from '../src/client/feed.ts';
import type { Input } from '../src/protocol/api.ts';
import { LIMITS } from '../src/protocol/limits.ts';
import type { Task } from '../src/protocol/resources.ts';
import { homeAt } from '../src/system/home.ts';
import { builtFile } from '../src/system/installation.ts';
import { sparePorts } from '../src/system/ports.ts';
import { readSignIn } from '../src/system/sign-in.ts';
import {
  type Installation,
  processesWith,
  type Running,
  type Scratch,
  until,
} from '../test/support/processes.ts';
import type { Bus } from './bus.ts';
import { inLanes, now, numbers } from './figures.ts';

const ENGINE = builtFile('../bench/engine.js');
const TASK_PATIENCE = 120_000;
/** One less than a channel's places, since a task gives its own back just after it shows as done. */
export const PER_CHANNEL = LIMITS.places - 1;

export const addEngine = (computer: Installation) =>
  computer.json('node', 'engine', 'add', 'bench', '--', process.execPath, ENGINE);

/** Starts a command, and settles the moment that it prints `line`. */
export function startUntil(computer: Installation, line: string, ...args: string[]): Promise<Running> {
  const running = computer.start(...args);
  return new Promise((resolve, reject) => {
    running.child.stdout?.on('data', () => running.output().includes(line) && resolve(running));
    void running.exited.then(() => reject(new Error(`muster ${args.join(' ')} ended:\n${running.output()}`)));
  });
}

export type Muster = Awaited<ReturnType<typeof startMuster>>;

/** A real `muster up` in a new home, whose `@agent` has the benchmark's engine. With `bus`, a `muster hub` on that. */
export async function startMuster(
  scratch: Scratch,
  name: string,
  { bus, prepare = addEngine }: { bus?: Bus; prepare?: (owner: Installation) => unknown } = {},
) {
  const owner = scratch.installation(name);
  const home = homeAt(owner.home);
  const port = String(await sparePorts(1));
  const command = bus ? ['hub', '--nats', bus.urls.join(',')] : ['up'];
  const up = () => startUntil(owner, 'Muster is ready', ...command, '--no-open', '--port', port);
  if (bus) {
    mkdirSync(path.dirname(home.hub.keys), { recursive: true });
    writeFileSync(home.hub.keys, JSON.stringify(bus.keys));
  } else await prepare(owner);
  let running = await up();
  const signIn = readSignIn(home);
  const url = String(signIn?.url);
  const api = createClient({ url, token: signIn?.person?.token });

  return {
    owner,
    home,
    url,
    api,
    start: async () => void (running = await up()),
    /** Settles once its nats-server has gone too. */
    async stop(signal?: NodeJS.Signals) {
      await running.end(signal);
      await until('the bus to end', () => processesWith(`--config ${home.hub.bus}`).length === 0);
    },
    /** The process of hub and node, and the nats-server. */
    pids: () => [
      Number(running.child.pid),
      ...(bus?.pids ?? [Number(readFileSync(path.join(home.hub.bus, 'server.pid'), 'utf8'))]),
    ],
  };
}

/** Channels that are switched on. */
export const addChannels = (api: Client, count: number): Promise<string[]> =>
  inLanes(numbers(count), 4, async (number) => {
    const { name } = await api.call('createChannel', { name: `channel-${number}` });
    await api.call('setChannel', { channel: name, enabled: true });
    return name;
  });

/** Another computer of the account `agent`, with a node of its own, on the roster of these channels. Gives its process. */
export async function addComputer(scratch: Scratch, { api }: Muster, name: string, channels: string[]) {
  const computer = scratch.installation(name);
  const { link } = await api.call('invite', { handle: 'agent', machine: true, channels });
  const { agent } = (await computer.json('join', String(link), '--serve')) as { agent: string };
  for (const channel of channels) await api.call('addToRoster', { channel, agent });
  await addEngine(computer);
  return Number((await startUntil(computer, 'Node is ready', 'node', 'start')).child.pid);
}

export interface Outcome {
  task: string;
  /** From the start of the HTTP request to the start of the engine's process, or to a protocol client's grant. */
  dispatch: number;
  engineCpu: number;
  /** What the engine thought or wrote. */
  kib?: number;
}

export type Run = (text: string, more?: Partial<Input<'post'>>) => Promise<Outcome>;

/** Runs `work` with a way to post a task and await its end. Any end but done stops the part. */
export async function withTasks<Result>(
  { api }: Muster,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const ended = new Map<string, Task>();
  const endings = new EventEmitter().setMaxListeners(0);
  const watching = new AbortController();
  const { position } = await api.call('messages', { channel: 'general', limit: 1 });
  const feed = follow(api, {
    after: position,
    signal: watching.signal,
    onEvent(event) {
      const task = event.type === 'message' ? event.message.task : null;
      if (!task || ['waiting', 'planning', 'working'].includes(task.state)) return;
      ended.set(task.id, task);
      endings.emit(task.id);
    },
  });

  async function run(text: string, more = {}): Promise<Outcome> {
    const postedAt = now();
    const { task: id, refused } = await api.call('post', { channel: 'general', text, ...more });
    if (id === null) throw new Error(`"${text}" started no task: ${refused}`);
    if (!ended.has(id)) await once(endings, id, { signal: AbortSignal.timeout(TASK_PATIENCE) });
    const task = ended.get(id);
    if (task?.state !== 'done') throw new Error(`A task did not end as done: ${JSON.stringify(task)}`);
    const { startedAt, cpu, kib } = JSON.parse(String(task.result)) as Record<
      'startedAt' | 'cpu' | 'kib',
      number
    >;
    return { task: id, dispatch: startedAt - postedAt, engineCpu: cpu, kib };
  }

  try {
    return await work(run);
  } finally {
    watching.abort();
    await feed;
  }
}
