import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import type { ClusterMember } from '../../src/bus/local-cluster.ts';
import { type Client, HubRefusal } from '../../src/client/client.ts';
import type { Posted } from '../../src/protocol/api.ts';
import type { StepRecord } from '../../src/protocol/records.ts';
import { history, readLog, startCluster, startClusterHub } from '../support/cluster.ts';
import { createScratch, until } from '../support/processes.ts';
import { addPuppet } from '../support/team.ts';

const LEAST = { messages: 300, tasks: 60 };

it('loses and doubles nothing while hubs and leaders are killed', async () => {
  const cluster = await startCluster();
  const scratch = createScratch();
  onTestFinished(() => scratch.close());
  const hubs = await Promise.all(['hub-1', 'hub-2'].map((name) => startClusterHub(scratch, cluster, name)));

  await Promise.all(
    hubs.map(async ({ api }, index) => {
      const computer = scratch.installation(`computer-${index}`);
      const { link } = await api.call('invite', {
        handle: `build-${index}`,
        machine: true,
        channels: ['general'],
      });
      const { agent } = await computer.json('join', String(link), '--serve');
      await api.call('addToRoster', { channel: 'general', agent });
      await addPuppet(computer);
      await computer.json('node', 'set', 'max-tasks', '4');
      await computer.start('node', 'start').says(/Node is ready/);
    }),
  );

  /** Tries the hubs in turn, as a client behind a load balancer would. */
  let turn = 0;
  async function onAnyHub<Answer>(call: (api: Client) => Promise<Answer>): Promise<Answer> {
    for (const end = Date.now() + 90_000; ; await sleep(50)) {
      try {
        return await call(hubs[turn++ % hubs.length].api);
      } catch (error) {
        if ((error instanceof HubRefusal && error.status < 500) || Date.now() > end) throw error;
      }
    }
  }

  const confirmed = new Map<string, Posted>();
  /** Sends through both hubs at once, and again after any failure. */
  async function post(text: string): Promise<Posted> {
    const send = () => onAnyHub((api) => api.call('post', { channel: 'general', text, key: text }));
    const [posted, again] = await Promise.all([send(), send()]);
    expect(again).toEqual(posted);
    expect(posted.refused).toBeNull();
    confirmed.set(text, posted);
    return posted;
  }
  const reaches = (task: string | null, state: string) =>
    until(
      `${task} to be ${state}`,
      async () => {
        const shown = await onAnyHub((api) => api.call('task', { task: String(task) }));
        if (shown.state !== state) throw new Error(JSON.stringify(shown));
        return true;
      },
      120_000,
    );

  // This lease is held through every fault.
  const long = await post('@anyone hold on !hang');
  await reaches(long.task, 'planning');

  let faulting = true;
  const count = { messages: 0, tasks: 0 };
  async function chat() {
    while (faulting || count.messages < LEAST.messages) {
      await post(`message ${count.messages++}`);
      if (faulting) await sleep(100);
    }
  }
  async function ask() {
    while (faulting || count.tasks < LEAST.tasks) {
      await reaches((await post(`@anyone task ${count.tasks++}`)).task, 'done');
      if (faulting) await sleep(300);
    }
  }

  async function someWork() {
    const goal = count.tasks + 5;
    await until('work to go on', () => count.tasks >= goal, 150_000);
  }
  async function without({ lost = [], server }: { lost?: typeof hubs; server?: ClusterMember }) {
    await Promise.all([server?.kill(), ...lost.map((hub) => hub.running.end('SIGKILL'))]);
    if (lost.length < hubs.length) await someWork();
    await Promise.all([server?.restart(), ...lost.map((hub) => hub.restart())]);
    await cluster.healed();
    await someWork();
  }
  async function faults() {
    await someWork();
    await without({ lost: [hubs[0]] });
    await without({ server: await cluster.leader() });
    await without({ server: (await cluster.feeders())[0] });
    await without({ lost: [hubs[1]], server: await cluster.leader() });
    await without({ lost: hubs });
  }
  await Promise.all([faults().finally(() => (faulting = false)), chat(), chat(), ask(), ask(), ask()]);

  const held = await onAnyHub((api) => api.call('stop', { task: String(long.task) }));
  expect(held.cards).toMatchObject([{ state: 'stopped' }]);

  // The log itself, not a hub's view of it.
  const { log } = await cluster.connect();
  const entries = await readLog(log);
  expect(entries.map(({ position }) => position)).toEqual(entries.map((_, index) => index + 1));
  const steps = entries.flatMap(({ record }) => (record.type === 'step' ? [record] : []));
  const tasks = [...confirmed.values()].flatMap(({ task }) => (task ? [`task.${task}`] : []));
  const newest = new Map(
    steps.filter(({ actor }) => actor.startsWith('task.')).map((step) => [step.actor, step]),
  );
  expect(tasks).toHaveLength(count.tasks + 1);
  expect([...newest.keys()].sort()).toEqual(tasks.sort());
  for (const { actor, state, context } of newest.values()) {
    expect(state, actor).toEqual({ ended: actor === `task.${long.task}` ? 'stopped' : 'done' });
    expect(context, actor).toMatchObject({ lease: { epoch: 1, grants: 1 } });
  }
  expect(steps.filter(({ event }) => event.type === 'silence')).toEqual([]);
  expect(entries.filter(({ record }) => record.type === 'parked')).toEqual([]);
  await until('every place to be given back', async () => {
    const channel = await log.last<StepRecord>('actor.channel.general');
    expect(channel?.record.context).toMatchObject({ tasks: [] });
    return true;
  });

  const shown = await until('both hubs to give the same history', async () => {
    const [one, other] = await Promise.all(hubs.map(({ api }) => history(api)));
    expect(other).toEqual(one);
    return one;
  });
  const texts = shown.filter(({ kind }) => kind === 'text').map(({ text }) => text);
  expect(texts.sort()).toEqual([...confirmed.keys()].sort());
  expect(shown.filter(({ kind }) => kind !== 'text')).toHaveLength(tasks.length);
}, 400_000);
