// The kinds of fault. Each strikes while an engine or a deploy command is in the middle of a task, and mends what it broke.

import { DAY, SECOND } from '../protocol/limits.ts';
import type { Cluster, Computer } from './cluster.ts';
import type { Condition } from './network.ts';
import type { Stage } from './plan.ts';

/** What a fault has at hand. */
interface Scene {
  cluster: Cluster;
  /** The computer that has the task. */
  victim: Computer;
  /** From 0 to 1. */
  chance: number;
  sleep(this: void, milliseconds: number): Promise<void>;
  /** It is a violation if this does not come about. */
  until(
    this: void,
    what: string,
    condition: () => boolean | undefined | Promise<boolean | undefined>,
  ): Promise<unknown>;
  /** Lets the victim's engine finish its turn. Other engines of the task still wait. */
  letFinish(this: void): void;
  /** Waits until another computer's engine has the work or, where none may, until the hub misses the victim. */
  successor(this: void): Promise<void>;
  /** Notes that these computers can hear no hub, until the result is called. */
  away(this: void, computers: Computer[], how: 'killed' | 'unreachable'): () => void;
  /** Names what is struck, if that is not the victim. */
  strikes(this: void, target: string): void;
}

export interface Fault {
  /** A computer has one fault at a time, and so have the servers. `everything` runs alone. */
  scope: 'computer' | 'servers' | 'everything';
  /** The only stage that it strikes. */
  stage?: Stage;
  inflict(scene: Scene): Promise<void>;
}

const onComputer = (inflict: Fault['inflict']): Fault => ({ scope: 'computer', inflict });

/** The victim finishes while it is away, and comes back with its result when a successor has the work. */
async function outlast(scene: Scene, leave: () => void, comeBack: () => void): Promise<void> {
  const { victim, sleep } = scene;
  leave();
  const back = scene.away([victim], 'unreachable');
  scene.letFinish();
  await scene.successor();
  await sleep(SECOND);
  back();
  comeBack();
  await sleep(SECOND);
  await scene.until('it to connect again', async () => (await victim.status())?.connected);
}

const cutOff = (condition: Condition) =>
  onComputer((scene) => {
    const { set } = scene.victim.network;
    return outlast(
      scene,
      () => set(condition),
      () => set('open'),
    );
  });

async function kill({ victim, away }: Scene, meanwhile: () => Promise<void>): Promise<void> {
  const back = away([victim], 'killed');
  await victim.end('SIGKILL');
  await meanwhile();
  back();
  await victim.start();
}

export const FAULTS = {
  killed: onComputer((scene) => kill(scene, scene.successor)),

  died: {
    scope: 'computer',
    stage: 'deploy',
    inflict: (scene) => kill(scene, async () => scene.cluster.witness.hangUpOn(scene.victim.name)),
  },

  restarted: onComputer(async (scene) => {
    // Somewhere between the engine's answer and the hub's confirmation.
    scene.letFinish();
    await scene.sleep(400 * scene.chance ** 2);
    await kill(scene, async () => {});
  }),

  stopped: onComputer(async ({ victim, successor }) => {
    await Promise.all([victim.end('SIGTERM'), successor()]);
    await victim.start();
  }),

  frozen: onComputer((scene) => {
    const { signal } = scene.victim;
    return outlast(
      scene,
      () => signal('SIGSTOP'),
      () => signal('SIGCONT'),
    );
  }),

  'cut off': cutOff('silent'),

  refused: cutOff('refusing'),

  flapping: onComputer(async ({ victim, chance, sleep, letFinish }) => {
    for (const [flap, condition] of (
      ['refusing', 'silent', 'refusing', 'silent', 'refusing'] as const
    ).entries()) {
      victim.network.set(condition);
      await sleep(200 + 800 * chance);
      victim.network.set('open');
      if (flap === 1) letFinish();
      await sleep(600 - 500 * chance);
    }
  }),

  duplicated: onComputer(async ({ cluster, victim, until }) => {
    const twin = await cluster.setUpTwin(victim);
    await twin.start();
    await until('both to warn of it', async () =>
      (await Promise.all([victim.status(), twin.status()])).every((status) =>
        status?.warnings.join().includes('identity'),
      ),
    );
    await twin.end('SIGTERM');
  }),

  'wrong clock': onComputer(async ({ victim, chance, sleep, letFinish }) => {
    const off = (chance < 0.5 ? -DAY : DAY) * (1 + 400 * chance);
    victim.setClock(Math.round(off));
    await sleep(3 * SECOND);
    victim.setClock(Math.round(-off));
    letFinish();
    await sleep(3 * SECOND);
    victim.setClock(0);
  }),

  'hub killed': {
    scope: 'servers',
    async inflict({ cluster: { hubs }, chance, sleep, letFinish, strikes }) {
      const doomed = chance < 0.25 ? hubs : hubs.filter((_, index) => index === Number(chance > 0.625));
      strikes(doomed.map(({ name }) => name).join(', '));
      letFinish();
      await Promise.all(doomed.map((hub) => hub.end('SIGKILL')));
      await sleep(2 * SECOND);
      await Promise.all(doomed.map((hub) => hub.start()));
    },
  },

  'leader killed': {
    scope: 'servers',
    async inflict({ cluster: { bus }, letFinish, strikes }) {
      const leader = await bus.leader();
      strikes(leader.name);
      letFinish();
      await leader.kill();
      await bus.leader();
      await leader.restart();
      await bus.healed();
    },
  },

  'all down': {
    scope: 'everything',
    async inflict({ cluster: { bus, hubs, computers }, away, strikes }) {
      strikes('everything');
      const processes = [...hubs, ...computers];
      const back = away(computers, 'killed');
      await Promise.all([
        ...bus.members.map((each) => each.kill()),
        ...processes.map((each) => each.end('SIGKILL')),
      ]);
      back();
      await Promise.all([
        ...bus.members.map((each) => each.restart()),
        ...processes.map((each) => each.start()),
      ]);
      await bus.healed();
    },
  },
} satisfies Record<string, Fault>;

export type FaultKind = keyof typeof FAULTS;
export const FAULT_KINDS = Object.keys(FAULTS) as FaultKind[];
