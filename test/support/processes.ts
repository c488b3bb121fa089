import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { builtFile } from '../../src/system/installation.ts';

/** Polls until `check` gives something truthy, ever more rarely. A check that throws is tried again. */
export async function until<Value>(what: string, check: () => Value | Promise<Value>, limit = 90_000) {
  let failure: unknown;
  const start = Date.now();
  const pause = () => sleep(Math.min(20 + (Date.now() - start) / 6, 400));
  for (; Date.now() < start + limit; await pause()) {
    try {
      const value = await check();
      if (value) return value as NonNullable<Exclude<Value, false>>;
    } catch (error) {
      failure = error;
    }
  }
  throw new Error(`Timed out waiting for ${what}.`, { cause: failure });
}

const processesWhere = (matches: (commandLine: string) => boolean): number[] =>
  readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .filter((pid) => {
      try {
        return matches(readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' '));
      } catch {
        return false;
      }
    })
    .map(Number);

/** The processes of this machine whose command line holds `text`. */
export const processesWith = (text: string): number[] => processesWhere((line) => line.includes(text));

/** A shell command that holds a session, whatever its sandbox shows, until the test lets it pass. */
export function createGate() {
  const sleeping = `sleep 600.${randomInt(1e11, 1e12)}`;
  const reached = () =>
    until('a session to reach the gate', () => processesWhere((line) => line.trim() === sleeping)[0]);
  return {
    command: `{ ${sleeping} || true; } 2>/dev/null`,
    reached,
    /** Lets one session pass, once it is there. */
    async open() {
      const pid = await reached();
      process.kill(pid, 'SIGKILL');
      await until('it to pass', () => !processesWith(sleeping).includes(pid));
    },
  };
}

const ENGINES = ['claude', 'codex', 'gemini', 'opencode'];

/** This process's PATH, without any coding CLI that the machine has. */
function pathWithoutEngines(shadows: string): string {
  const folders = (process.env.PATH ?? '').split(':').map((dir, index) => {
    if (!ENGINES.some((name) => existsSync(path.join(dir, name)))) return dir;
    const shadow = path.join(shadows, String(index));
    mkdirSync(shadow, { recursive: true });
    for (const name of readdirSync(dir))
      if (!ENGINES.includes(name)) symlinkSync(path.join(dir, name), path.join(shadow, name));
    return shadow;
  });
  return folders.join(':');
}

export interface Running {
  child: ChildProcess;
  /** Standard output and error so far. */
  output(): string;
  /** Gives the first match in the output, once there is one. */
  says(pattern: RegExp): Promise<RegExpExecArray>;
  exited: Promise<number | null>;
  /** Sends the signal and waits for the exit. */
  end(signal?: NodeJS.Signals): Promise<number | null>;
}

export type Scratch = ReturnType<typeof createScratch>;
export type Installation = ReturnType<Scratch['installation']>;

/** The command of the copy that `.ci/run` installs outside the checkout, or else the checkout's own. */
export const INSTALLED = process.env.MUSTER_TEST_INSTALLED || builtFile('muster.js');

/** A folder for homes of the built `muster`. `close` ends every process that they started. */
export function createScratch(command = builtFile('muster.js')) {
  const dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'muster-test-')));
  const PATH = pathWithoutEngines(path.join(dir, 'path'));
  const started: Running[] = [];

  /** One computer: a user's home folder, with Muster's own home inside. `within` runs its commands. */
  function installation(name: string, extraEnv: NodeJS.ProcessEnv = {}, within: string[] = []) {
    const userHome = path.join(dir, name);
    const home = path.join(userHome, '.muster');
    const bin = path.join(userHome, '.bin');
    mkdirSync(bin, { recursive: true });
    const { MUSTER_NATS_SERVER } = process.env;
    const env = {
      PATH: `${bin}:${PATH}`,
      HOME: userHome,
      MUSTER_HOME: home,
      MUSTER_NATS_SERVER,
      ...extraEnv,
    };

    function launch(args: string[], options: { cwd?: string; input?: string | Buffer } = {}) {
      const [program, ...words] = [...within, process.execPath, command, ...args];
      const child = spawn(String(program), words, {
        env,
        cwd: options.cwd ?? userHome,
      });
      const text = { stdout: '', stderr: '', both: '' };
      for (const stream of ['stdout', 'stderr'] as const) {
        child[stream].setEncoding('utf8').on('data', (piece) => {
          text[stream] += piece;
          text.both += piece;
        });
      }
      child.stdin.on('error', () => {}).end(options.input);
      let over = false;
      const exited = once(child, 'close').then(([code]) => ((over = true), code as number | null));
      const running: Running = {
        child,
        exited,
        output: () => text.both,
        async says(pattern) {
          await until(
            `${pattern} from muster ${args.join(' ')}`,
            () => over || pattern.test(text.both),
          ).catch(() => {});
          const match = pattern.exec(text.both);
          if (!match) throw new Error(`muster ${args.join(' ')} did not say ${pattern}:\n${text.both}`);
          return match;
        },
        end(signal = 'SIGTERM') {
          child.kill(signal);
          return exited;
        },
      };
      started.push(running);
      return { running, text };
    }

    /** Runs a command to its end. */
    async function exec(args: string[], options?: { cwd?: string; input?: string | Buffer }) {
      const { running, text } = launch(args, options);
      return { code: await running.exited, stdout: text.stdout, stderr: text.stderr };
    }

    return {
      userHome,
      home,
      /** First on its PATH, and empty. */
      bin,
      env,
      exec,
      /** Starts a command that goes on running. */
      start: (...args: string[]) => launch(args).running,
      /** Runs a command with `--json`, and throws unless it succeeds. */
      async json(...args: string[]) {
        const { code, stdout, stderr } = await exec(['--json', ...args]);
        if (code !== 0) throw new Error(`muster ${args.join(' ')} ended with ${code}: ${stderr}`);
        return JSON.parse(stdout);
      },
    };
  }

  return {
    dir,
    installation,
    async close() {
      await Promise.all(started.map((each) => each.end('SIGKILL')));
      await until('the bus to follow its hub', () => processesWith(`--config ${dir}`).length === 0);
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
