import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createClient } from '../src/client/client.ts';
import { follow } from '../src/client/feed.ts';
import type { Input } from '../src/protocol/api.ts';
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

const ENGINE = builtFile('../bench/engine.js');
const TASK_PATIENCE = 60_000;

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

/** A real `muster up` in a new home, whose `@agent` has the benchmark's engine. */
export async function startMuster(scratch: Scratch, name: string) {
  const owner = scratch.installation(name);
  const home = homeAt(owner.home);
  const port = String(await sparePorts(1));
  const up = () => startUntil(owner, 'Muster is ready', 'up', '--no-open', '--port', port);
  await addEngine(owner);
  let running = await up();
  const signIn = readSignIn(home);
  const api = createClient({ url: String(signIn?.url), token: signIn?.person?.token });

  return {
    owner,
    home,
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
      Number(readFileSync(path.join(home.hub.bus, 'server.pid'), 'utf8')),
    ],
  };
}

export interface Outcome {
  /** From the start of the HTTP request to the start of the engine's process, in milliseconds. */
  dispatch: number;
  engineCpu: number;
}

/** Runs `work` with a way to post a task and await its end. Any end but done stops the benchmark. */
export async function withTasks<Result>(
  { api }: Muster,
  work: (run: (text: string, more?: Partial<Input<'post'>>) => Promise<Outcome>) => Promise<Result>,
): Promise<Result> {
  const ended = new Map<string, Task>();
  const endings = new EventEmitter();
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
    const postedAt = performance.timeOrigin + performance.now();
    const { task: id, refused } = await api.call('post', { channel: 'general', text, ...more });
    if (id === null) throw new Error(`"${text}" started no task: ${refused}`);
    if (!ended.has(id)) await once(endings, id, { signal: AbortSignal.timeout(TASK_PATIENCE) });
    const task = ended.get(id);
    if (task?.state !== 'done') throw new Error(`A task did not end as done: ${JSON.stringify(task)}`);
    const { startedAt, cpu } = JSON.parse(String(task.result)) as { startedAt: number; cpu: number };
    return { dispatch: startedAt - postedAt, engineCpu: cpu };
  }

  try {
    return await work(run);
  } finally {
    watching.abort();
    await feed;
  }
}
