import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import { Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { ConfinedProcess, Exit } from '../system/confined.ts';
import { shellQuoted } from '../system/shell.ts';
import { NO_KEYRING } from './keyring.ts';

export interface Launchpad {
  nsenter: string;
  entrance: readonly string[];
  bubblewrap: string;
  /** See `inheritedDescriptors`. */
  inherited: readonly number[];
}

/** Both travel by pipe, so that bubblewrap can be started before they are known. */
export interface Launch {
  /** Bubblewrap's. No process list shows them. */
  options: readonly string[];
  command: readonly string[];
}

/** A bubblewrap that waits to be told what to confine, and how. It is used once. */
export interface Launcher {
  isWaiting(): boolean;
  launch(launch: Launch): ConfinedProcess;
  dismiss(): void;
}

const COMMAND_FILE = '/dev/.command';

/**
 * Process 1 of the sandbox: when it ends, the kernel ends all others, and only then does
 * bubblewrap exit. `--die-with-parent` misses a parent that died before it took effect. By this
 * point it has, so a write that the node's socket still takes shows that no death was missed.
 */
const INIT = `
  . ${COMMAND_FILE}
  command -v -- "$1" >/dev/null || { printf '%s: no such program in the sandbox\\n' "$1" >&2; exit 127; }
  echo >&4 || exit
  exec 4>&-
  (exec "$@")
  exit $?
`;

/** The shell reports the end by a signal as 128 plus the signal's number. */
const isSignal = (code: number): boolean => code > 128 && code <= 128 + 64;

function readProc(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const childOf = (pid: number): number | undefined =>
  parseInt(readProc(`${pid}/task/${pid}/children`)) || undefined;
const isAlive = (pid: number): boolean => /^State:\s+[^ZX\s]/m.test(readProc(`${pid}/status`));

const CLOSE_ON_EXEC = 0o2000000;

/** Descriptors that whatever started the node left open. Node and bubblewrap would both pass them on. */
export const inheritedDescriptors = (): number[] =>
  fs
    .readdirSync('/proc/self/fd')
    .map(Number)
    .filter((fd) => {
      const flags = /^flags:\s+(\d+)/m.exec(readProc(`self/fdinfo/${fd}`))?.[1];
      return flags !== undefined && (parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
    });

const SUPERVISED = [
  ['--unshare-pid', '--as-pid-1', '--die-with-parent', '--new-session'],
  ['--args', '3', '--seccomp', '5', '--file', '6', COMMAND_FILE],
  ['--', '/bin/sh', '-c', INIT, 'sandbox'],
].flat();

type Pipes = [Socket, Socket, Socket, Socket, Socket, Socket, Socket, ...(Socket | null)[]];

/** The standard streams, the options, the gate, the filter and the command, and a pipe over each inherited descriptor. */
function pipesOver(inherited: readonly number[]): ('pipe' | 'ignore')[] {
  const piped = [0, 1, 2, 3, 4, 5, 6, ...inherited];
  return Array.from({ length: Math.max(...piped) + 1 }, (_, fd) => (piped.includes(fd) ? 'pipe' : 'ignore'));
}

/** A process that could not be started, and says why where its caller looks for errors. */
export const notStarted = (reason: string): ConfinedProcess => ({
  stdin: new Writable({ write: (_chunk, _encoding, done) => done() }),
  stdout: Readable.from([], { objectMode: false }),
  stderr: Readable.from([`${reason}\n`], { objectMode: false }),
  exited: Promise.resolve({ code: null }),
  kill() {},
});

export function startLauncher({ nsenter, entrance, bubblewrap, inherited }: Launchpad): Launcher {
  const args = [...entrance, '--', bubblewrap, ...SUPERVISED];
  // Detached, so that Ctrl-C in the node's terminal leaves the order of stopping to the node.
  const child = spawn(nsenter, args, { cwd: '/', env: {}, detached: true, stdio: pipesOver(inherited) });
  child.on('error', () => {});
  const { pid } = child;
  if (pid === undefined) throw new Error(`This computer could not start ${nsenter}.`);

  const [stdin, stdout, stderr, optionsPipe, gate, filter, commandPipe, ...plugs] =
    child.stdio as unknown as Pipes;
  for (const plug of plugs) plug?.destroy();
  // A process may end before it has read its input. `exited` tells of that.
  for (const pipe of [stdin, optionsPipe, gate, filter, commandPipe]) pipe.on('error', () => {});
  filter.end(NO_KEYRING);
  const handles = [child, stdin, stdout, stderr, optionsPipe, gate, filter, commandPipe];
  for (const handle of handles) handle.unref();

  return {
    isWaiting: () => isRunning(child) && !gate.destroyed,
    dismiss: () => void child.kill('SIGKILL'),
    launch({ options, command }) {
      if ([...options, ...command].some((word) => word.includes('\0'))) {
        child.kill('SIGKILL');
        throw new Error(
          'An argument, path or variable holds a NUL character, which no program can be given.',
        );
      }
      for (const handle of handles) handle.ref();
      optionsPipe.end(options.map((word) => `${word}\0`).join(''));
      commandPipe.end(`set -- ${command.map(shellQuoted).join(' ')}\n`);
      return { stdin, stdout, stderr, ...supervise(child, pid, gate) };
    },
  };
}

const isRunning = (child: ChildProcess) => child.exitCode === null && child.signalCode === null;

function supervise(child: ChildProcess, pid: number, gate: Socket): Pick<ConfinedProcess, 'exited' | 'kill'> {
  let started = false;
  let killed = false;
  let init: number | undefined;

  /** Ends process 1 rather than bubblewrap, which stays to report when the last process is gone. */
  function kill(): void {
    killed = true;
    const target = isRunning(child) && childOf(pid);
    try {
      if (target) process.kill(target, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  }

  gate.once('data', () => {
    started = true;
    init = childOf(pid);
    if (killed) kill();
  });
  const gateClosed = new Promise((resolve) => gate.once('close', resolve));
  const ended = new Promise<number | null>((resolve) => child.once('exit', resolve));

  async function waitForExit(): Promise<Exit> {
    const [code] = await Promise.all([ended, gateClosed]);
    if (code !== null) return { code: started && !isSignal(code) ? code : null };
    // Bubblewrap itself was killed, and its sandbox is only now following it.
    if (init) while (isAlive(init)) await delay(2);
    return { code };
  }

  return { exited: waitForExit(), kill };
}
