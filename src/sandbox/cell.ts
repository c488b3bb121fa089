import type { ConfinedCommand, ConfinedProcess } from '../system/confined.ts';
import type { Endpoint, Routing } from '../system/outbound.ts';
import { type Base, HOME, HOSTNAME, USER_ID } from './base.ts';
import { type Door, doorsFor, hostLines } from './doors.ts';
import { notStarted } from './launch.ts';
import { contains, mountLayers, showsAsItIs, stack } from './layout.ts';
import { createNetwork, ORIGIN } from './network.ts';
import { createPool } from './pool.ts';
import { createProxy } from './proxy.ts';
import type { Cell, Confinement, Sandbox } from './sandbox.ts';
import { type Berth, berthIn } from './standby.ts';

interface SandboxParts {
  bubblewrap: string;
  nsenter: string;
  inherited: readonly number[];
  base: Base;
  routing: Routing;
}

/** This user namespace lies below the one that owns the network, so it gives no power over it. */
const ISOLATION = [
  ['--unshare-user', '--uid', USER_ID, '--gid', USER_ID, '--cap-drop', 'ALL'],
  ['--unshare-ipc', '--unshare-cgroup-try', '--unshare-uts', '--hostname', HOSTNAME],
].flat();

const PROXY_ENV = Object.fromEntries(
  Object.entries({ HTTP_PROXY: ORIGIN, HTTPS_PROXY: ORIGIN, NO_PROXY: 'localhost,127.0.0.1,::1' }).flatMap(
    ([name, value]) => [name, name.toLowerCase()].map((spelling) => [spelling, value]),
  ),
);

function optionsFor(base: Base, confinement: Confinement, command: ConfinedCommand): string[] {
  const given = [...confinement.mounts, ...(command.mounts ?? [])];
  const mounts = mountLayers(given, base.hidden);
  const layers = base.layers.filter(
    ({ yields, target }) =>
      !yields || !given.some((mount) => showsAsItIs(mount) && contains(mount.target, target)),
  );
  const sealed = base.sealed.filter((folder) => !mounts.some(({ target }) => target === folder));
  const PATH = [...(confinement.path ?? []), base.env.PATH].join(':');
  const env = { ...base.env, PATH, ...PROXY_ENV, ...confinement.env, ...command.env };
  return [
    ...ISOLATION,
    ...stack([...layers, ...mounts]),
    ...sealed.flatMap((folder) => ['--remount-ro', folder]),
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
    '--chdir',
    command.cwd ?? confinement.cwd ?? HOME,
  ];
}

function openCell(
  parts: SandboxParts,
  confinement: Confinement,
  network: Berth,
  doors: readonly Door[],
  release: () => Promise<void>,
): Cell {
  const names = hostLines(doors);
  const base = {
    ...parts.base,
    layers: [...parts.base.layers, ...(names.length > 0 ? [parts.base.hostsWith(names)] : [])],
  };
  const proxy = createProxy({ ...confinement, origin: ORIGIN, routing: parts.routing });
  const running = new Set<ConfinedProcess>();
  let closing: Promise<void> | undefined;
  network.route((socket, index) => {
    const door = doors[index];
    if (door) proxy.relay(socket, door.to);
    else proxy.accept(socket);
  });

  function spawn(command: ConfinedCommand): ConfinedProcess {
    if (closing) return notStarted('The session has ended, so nothing more can start in its sandbox.');
    try {
      const child = network.launch({
        options: optionsFor(base, confinement, command),
        command: [command.command, ...command.args],
      });
      running.add(child);
      void child.exited.then(() => running.delete(child));
      return child;
    } catch (error) {
      return notStarted(`Could not start ${command.command}: ${(error as Error).message}`);
    }
  }

  async function close(): Promise<void> {
    network.route();
    for (const child of running) child.kill();
    proxy.close();
    await Promise.all([...running].map(({ exited }) => exited));
    await release();
  }

  return { origin: ORIGIN, home: HOME, spawn, close: () => (closing ??= close()) };
}

/** A sandbox that is not yet proven. */
export function createSandbox(parts: SandboxParts): Sandbox {
  const create = async (doors?: Endpoint[]) => berthIn(await createNetwork(parts.bubblewrap, doors), parts);
  const pool = createPool(create);
  const cells = new Set<Cell>();
  let closed = false;

  function refuseIfClosed(network?: Berth): void {
    if (!closed) return;
    network?.destroy();
    throw new Error('The sandbox is closed.');
  }

  return {
    async open(confinement) {
      refuseIfClosed();
      const doors = doorsFor(confinement.hosts ?? []);
      // A network with doors is made for one session, and not used again.
      const places = doors.map(({ at }) => at);
      const network = await (doors.length > 0 ? create(places) : pool.take());
      refuseIfClosed(network);
      const cell = openCell(parts, confinement, network, doors, async () => {
        if (doors.length > 0) network.destroy();
        else await pool.giveBack(network);
        cells.delete(cell);
      });
      cells.add(cell);
      return cell;
    },
    async close() {
      closed = true;
      await Promise.all([pool.close(), ...[...cells].map((cell) => cell.close())]);
    },
  };
}
