import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { ConfinedCommand, ConfinedProcess } from '../../system/confined.ts';
import { erase } from '../../system/erase.ts';
import type { Routing } from '../../system/outbound.ts';
import { HOME } from '../base.ts';
import { notStarted } from '../launch.ts';
import { ORIGIN } from '../network.ts';
import { createProxy } from '../proxy.ts';
import type { Cell, Confinement, Sandbox } from '../sandbox.ts';
import { areasFor, arrange, linksTo } from './access.ts';
import type { Mac } from './mac.ts';
import { openPort, type Port } from './port.ts';
import { argumentsFor, profileFor } from './profile.ts';
import { translator } from './translate.ts';
import { startWarded, type Warded } from './warden.ts';

interface SeatbeltParts {
  mac: Mac;
  /** A real path. */
  scratchDir: string;
  hidden: readonly string[];
  routing: Routing;
}

const existing = (files: readonly string[]): string[] => files.filter((file) => fs.existsSync(file));
const realPaths = (files: readonly string[]): string[] => [
  ...new Set(existing(files).map((file) => fs.realpathSync.native(file))),
];

/** Node piece by piece, since the folder around it may be `~/.local` or the home itself. */
function nodeInstall(): string[] {
  const parts = ['npm', 'npx', 'corepack', '../lib/node_modules/npm', '../lib/node_modules/corepack'];
  const bin = path.dirname(process.execPath);
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  const libraries = sharedObjects.filter((file) => path.isAbsolute(file) && !file.endsWith('.node'));
  return [
    process.execPath,
    ...libraries,
    ...[...parts, '../include/node'].map((part) => path.resolve(bin, part)),
  ];
}

/** What every session gets, whatever its project. */
function prepareBase({ mac, scratchDir, hidden }: SeatbeltParts) {
  // Engines find an earlier session by its working folder, so one without a project needs a path that stays.
  const lobby = path.join(scratchDir, 'empty');
  fs.mkdirSync(lobby, { recursive: true });
  const shown = existing([...mac.programs, ...nodeInstall(), lobby]);
  const ownersOwn = realPaths([os.homedir(), scratchDir, ...hidden]);
  return {
    lobby,
    temp: fs.realpathSync.native(mac.temp),
    programs: realPaths(shown),
    links: [...shown, mac.temp].flatMap(linksTo),
    ownersOwn,
    unreadable: [...ownersOwn, ...realPaths(mac.notPrograms)],
  };
}

type Base = ReturnType<typeof prepareBase>;

const proxyEnv = (origin: string): Record<string, string> =>
  Object.fromEntries(
    Object.entries({ HTTP_PROXY: origin, HTTPS_PROXY: origin, NO_PROXY: LOOPBACK.join() }).flatMap(
      ([name, value]) => [name, name.toLowerCase()].map((spelling) => [spelling, value]),
    ),
  );

const originOf = ({ number }: Port): string => `http://127.0.0.1:${number}`;

type Session = Confinement & {
  port: Port;
  path?: readonly string[];
  hosts?: readonly { host: string; port: number }[];
};

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
const LINUX_PORT = new RegExp(String.raw`(?<=127\.0\.0\.1:|proxyPort=)${new URL(ORIGIN).port}\b`, 'g');

function variablesFor(mac: Mac, session: Session, temp: string): Record<string, string> {
  const { username } = os.userInfo();
  const given = Object.entries(session.env ?? {});
  return {
    ...mac.env,
    PATH: [...(session.path ?? []), mac.env.PATH].join(':'),
    HOME,
    USER: username,
    LOGNAME: username,
    TERM: 'dumb',
    TMPDIR: temp,
    // Zsh and Claude Code go to /tmp unless they are told by variables of their own.
    TMPPREFIX: path.join(temp, 'zsh'),
    CLAUDE_CODE_TMPDIR: temp,
    ...proxyEnv(originOf(session.port)),
    // These were written before the cell had a port, so they name the one that it always has on Linux.
    ...Object.fromEntries(
      given.map(([name, text]) => [name, text.replaceAll(LINUX_PORT, `${session.port.number}`)]),
    ),
  };
}

/** Starts a program whose home and temporary folder are made in `folder`. */
function start(
  { mac }: SeatbeltParts,
  base: Base,
  session: Session,
  command: ConfinedCommand,
  folder: string,
): Warded {
  const [home, temp] = [path.join(folder, 'home'), path.join(folder, 'tmp')];
  for (const made of [home, temp]) fs.mkdirSync(made);
  const given = [...session.mounts, ...(command.mounts ?? [])];
  const { mounts, linked } = arrange(given, base.ownersOwn, {
    source: home,
    target: HOME,
    writable: true,
  });
  // What a mount would have covered, such as a checkout that lies among the programs.
  const covered = realPaths(mounts.map(({ target }) => target));
  const profile = profileFor({
    ...areasFor(
      base.programs,
      [...base.unreadable, ...covered],
      [...mounts, { source: temp, target: temp, writable: true }],
    ),
    links: [...base.links, ...[...linked, ...given.map(({ source }) => source)].flatMap(linksTo)],
    sockets: temp,
    port: session.port.number,
    allowedPorts: (session.hosts ?? []).filter(({ host }) => LOOPBACK.includes(host)).map(({ port }) => port),
  });

  const translate = translator(mounts.filter(({ target }) => !linked.includes(target)));
  const env = { ...variablesFor(mac, session, temp), ...command.env };
  if ([command.command, ...command.args, ...Object.entries(env).flat()].some((word) => word.includes('\0')))
    throw new Error('An argument, path or variable holds a NUL character, which no program can be given.');
  return startWarded(mac.sandboxExec, argumentsFor(profile), {
    command: translate.file(command.command),
    args: command.args.map((arg) => translate.argument(arg)),
    env: Object.fromEntries(
      Object.entries(env).map(([name, text]) => [name, translate.variable(name, text)]),
    ),
    cwd: translate.file(command.cwd ?? session.cwd ?? HOME),
  });
}

/** `release` gets the port when it is no longer used, and whether a process may have survived. */
async function openCell(
  parts: SeatbeltParts,
  base: Base,
  confinement: Confinement,
  release: (port: Port, survivors: boolean) => void,
): Promise<Cell> {
  const running = new Map<Warded, Promise<unknown>>();
  let survivors = false;
  let closing: Promise<void> | undefined;
  const port = await openPort(parts.mac.lsof, {
    owns: async (pids) => (await Promise.all([...running.keys()].map((child) => child.owns(pids)))).flat(),
    accept: (socket) => (closing ? socket.destroy() : proxy.accept(socket)),
  });
  const proxy = createProxy({ ...confinement, origin: originOf(port), routing: parts.routing });

  function spawn(command: ConfinedCommand): ConfinedProcess {
    if (closing) return notStarted('The session has ended, so nothing more can start in its sandbox.');
    let folder: string | undefined;
    // The system clears its temporary folder of what cannot be deleted now.
    const tidy = async () => folder && erase(folder).catch(() => {});
    try {
      folder = fs.mkdtempSync(path.join(base.temp, 'muster-'));
      const child = start(parts, base, { ...confinement, port }, command, folder);
      const gone = child.exited.then(async () => {
        survivors ||= child.wasKilled();
        await tidy();
        running.delete(child);
      });
      running.set(child, gone);
      return child;
    } catch (error) {
      void tidy();
      return notStarted(`Could not start ${command.command}: ${(error as Error).message}`);
    }
  }

  async function close(): Promise<void> {
    for (const child of running.keys()) child.kill();
    proxy.close();
    await Promise.all(running.values());
    release(port, survivors);
  }

  return { origin: originOf(port), home: base.lobby, spawn, close: () => (closing ??= close()) };
}

/** A sandbox that is not yet proven. */
export function createSeatbelt(parts: SeatbeltParts): Sandbox {
  const base = prepareBase(parts);
  const cells = new Set<Cell>();
  /** A survivor could reach whatever listened on its port next. */
  const held: Port[] = [];
  let closed = false;

  return {
    cannotMount: true,
    async open(confinement) {
      const cell = await openCell(parts, base, confinement, (port, survivors) => {
        cells.delete(cell);
        if (survivors) held.push(port);
        else port.close();
      });
      cells.add(cell);
      if (!closed) return cell;
      await cell.close();
      throw new Error('The sandbox is closed.');
    },
    async close() {
      closed = true;
      await Promise.all([...cells].map((cell) => cell.close()));
      for (const port of held.splice(0)) port.close();
    },
  };
}
