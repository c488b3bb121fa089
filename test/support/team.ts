import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { changeComputer } from '../../src/cli/computer.ts';
import { readLink } from '../../src/cli/link.ts';
import { createClient } from '../../src/client/client.ts';
import { enrol } from '../../src/node/identity.ts';
import { changeSettings, type Settings } from '../../src/node/settings.ts';
import type { Task } from '../../src/protocol/resources.ts';
import { homeAt } from '../../src/system/home.ts';
import { builtFile } from '../../src/system/installation.ts';
import { updateSignIn } from '../../src/system/sign-in.ts';
import { createScratch, type Installation, type Running, until } from './processes.ts';

export { createGate, processesWith, until } from './processes.ts';

const PUPPET = builtFile('../test/support/puppet-agent.js');

export const signInOf = ({ home }: Installation) =>
  JSON.parse(readFileSync(path.join(home, 'sign-in.json'), 'utf8'));

/** What the `muster node` commands do, without the cost of starting one. A running node has it when this settles. */
export const configure = (
  { home }: Installation,
  change: Partial<Settings> | ((settings: Settings) => Partial<Settings>),
) => changeComputer(homeAt(home), typeof change === 'function' ? change : () => change);

/** Grants a folder, given by its real path, to the channels that the computer serves. */
export const grant = (computer: Installation, dir: string) =>
  configure(computer, ({ roots, serves }) => ({
    roots: [...roots, { path: dir, channels: serves, readOnly: false }],
  }));

/** Gives a computer the engine of `puppet-agent.js`, which does what a message says. */
export const addPuppet = (computer: Installation) =>
  configure(computer, ({ engines }) => ({
    engines: [
      ...engines.filter(({ name }) => name !== 'puppet'),
      { name: 'puppet', command: process.execPath, args: [PUPPET] },
    ],
  }));

export type Team = Awaited<ReturnType<typeof startTeam>>;

/**
 * A real `muster up` in a scratch home, with no engine. Its person is an admin of `general`, and unless
 * `node` is false its computer is on that roster as `@agent`. Call `close` at the end.
 */
export async function startTeam(
  options: {
    node?: boolean;
    command?: string;
    env?: NodeJS.ProcessEnv;
    prepare?(owner: Installation): unknown;
  } = {},
) {
  const scratch = createScratch(options.command);
  const owner = scratch.installation('owner', options.env);
  await options.prepare?.(owner);

  async function up(port: string): Promise<{ hub: Running; link: string }> {
    const hub = owner.start(
      'up',
      '--no-open',
      '--port',
      port,
      ...(options.node === false ? ['--no-node'] : []),
    );
    return { hub, link: String((await hub.says(/Muster is ready: (\S+)\n/))[1]) };
  }

  const first = await up('0');
  const { url, person } = signInOf(owner);
  const api = createClient({ url, token: person.token });

  /** A home that is signed in, as `muster join` leaves it. Gives that home's own client too. */
  async function signedIn(name: string, invite: { handle: string; channels: string[]; machine?: boolean }) {
    const installation = scratch.installation(name);
    const { secret } = readLink(String((await api.call('invite', invite)).link));
    const { account, token } = await createClient({ url }).call('signIn', { secret, device: hostname() });
    const slot = invite.machine ? 'node' : 'person';
    await updateSignIn(homeAt(installation.home), { url, [slot]: { account: account.handle, token } });
    return { ...installation, api: createClient({ url, token }) };
  }

  const team = {
    ...first,
    scratch,
    url: url as string,
    /** The home that runs the hub. */
    owner,
    /** The handle of its person. */
    handle: person.account as string,
    /** The hub's API, as that person. */
    api,

    /** Starts `muster up` again on the same port, once `team.hub` has ended. */
    restart: async () => void Object.assign(team, await up(new URL(url).port)),

    /** Another person, with a home of their own, as a member of these channels. */
    addPerson: (handle: string, channels = ['general']) => signedIn(handle, { handle, channels }),

    /** Another computer, with the puppet as its engine: joined, on the roster of `general` and running. */
    async addComputer(
      account: string,
      name: string,
      prepare: (computer: Installation) => unknown = addPuppet,
    ) {
      const channels = ['general'];
      const installation = await signedIn(`${account}-${name}`, { handle: account, machine: true, channels });
      const home = homeAt(installation.home);
      const settings = await changeSettings(home, () => ({ name, serves: channels }));
      const { agent } = await enrol(installation.api, home, settings);
      await api.call('addToRoster', { channel: 'general', agent });
      await prepare(installation);
      const start = async () => {
        const node = installation.start('node', 'start');
        await node.says(/Node is ready/);
        return node;
      };
      const computer = {
        ...installation,
        agent,
        node: await start(),
        /** Starts the node again, once `computer.node` has ended. */
        restart: async () => void (computer.node = await start()),
      };
      return computer;
    },

    /** Posts in `general`, and gives the id of the task that this must start. */
    async ask(text: string): Promise<string> {
      const { task, refused } = await api.call('post', { channel: 'general', text });
      if (!task) throw new Error(`"${text}" started no task: ${refused}`);
      return task;
    },

    /** Replies to the task's newest card. */
    async reply(task: string, text: string) {
      const { cards, channel } = await api.call('task', { task });
      return api.call('post', { channel, text, replyTo: cards.at(-1)?.message });
    },

    /** Gives the task once it is in that state, or meets that condition. */
    async reaches(
      id: string,
      goal: Task['state'] | ((task: Task) => unknown),
      limit?: number,
    ): Promise<Task> {
      let task: Task | undefined;
      const met = async () => {
        task = await api.call('task', { task: id });
        return (typeof goal === 'string' ? task.state === goal : goal(task)) ? task : undefined;
      };
      return until('a task', met, limit).catch((cause) => {
        throw new Error(`The task never reached ${String(goal)}:\n${JSON.stringify(task, null, 2)}`, {
          cause,
        });
      });
    },

    close: () => scratch.close(),
  };
  return team;
}
