// The throw-away folder of a run, and the processes that live in it. Neither outlives this process.

import { spawn } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import which from 'which';
import { findBubblewrap } from '../programs/bubblewrap.ts';
import { homeAt } from '../system/home.ts';
import { builtFile } from '../system/installation.ts';
import { lifeline } from '../system/lifeline.ts';

// Its input ends when this process does. Servers that are still shutting down may write again.
const JANITOR =
  'read _; while [ -e "$1" ] && [ $((tries += 1)) -le 20 ]; do sleep 1; rm -rf "$1"; sleep 1; done';

/** What a node and the remote's hook run. */
const PROGRAMS = ['git', 'nsenter', 'rm', 'chmod', 'du', 'date'];

export interface Said {
  at: number;
  who: string;
  text: string;
}

export async function openSite(onProgress: (line: string) => void) {
  // The only programs on a process's PATH, so that it finds none of this user's engines.
  const programs = {
    bwrap: await findBubblewrap({ onProgress }),
    ...Object.fromEntries(PROGRAMS.map((name) => [name, which.sync(name)])),
  };
  const dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'muster-chaos-')));
  const janitor = spawn('/bin/sh', ['-c', JANITOR, 'sh', dir], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const bin = path.join(dir, 'bin');
  mkdirSync(bin);
  for (const [name, file] of Object.entries(programs)) symlinkSync(file, path.join(bin, name));

  const envOf = (name: string) => ({
    PATH: bin,
    HOME: path.join(dir, name),
    GIT_CONFIG_NOSYSTEM: '1',
    CHAOS_NAME: name,
  });
  const output: Said[] = [];
  /** Processes that ended by themselves. */
  const crashes: Said[] = [];
  const ends = new Set<() => Promise<void>>();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  /** A `muster` command with a home of its own, which can be ended and started again. */
  function install(who: string, args: string[], nodeArgs: string[] = []) {
    const env = envOf(who);
    const home = homeAt(path.join(env.HOME, '.muster'));
    mkdirSync(home.root, { recursive: true });
    let current: { signal(name: NodeJS.Signals): void; end(name: NodeJS.Signals): Promise<void> } | undefined;

    async function start(): Promise<void> {
      closing.signal.throwIfAborted();
      const command = [process.execPath, ...nodeArgs, builtFile('muster.js'), '--home', home.root, ...args];
      const child = spawn('/bin/sh', lifeline(command, 'KILL'), { env, cwd: env.HOME, detached: true });
      let [expected, lastLine] = [false, ''];
      const exited = once(child, 'exit').finally(() => child.stdin.destroy());
      const end = async (name: NodeJS.Signals = 'SIGKILL') => {
        expected = true;
        child.kill(name);
        await exited;
      };
      current = { signal: (name) => void child.kill(name), end };
      ends.add(end);
      await new Promise<void>((resolve, reject) => {
        createInterface(child.stdout).on('line', (line) => line.includes(' is ready') && resolve());
        createInterface(child.stderr).on('line', (text) =>
          output.push({ at: Date.now(), who, text: (lastLine = text) }),
        );
        child.on('close', () => {
          ends.delete(end);
          if (!expected) crashes.push({ at: Date.now(), who, text: lastLine });
          reject(new Error(`${who} did not start: ${lastLine}`));
        });
      });
    }

    return {
      name: who,
      home,
      folder: env.HOME,
      start,
      signal: (name: NodeJS.Signals) => current?.signal(name),
      end: async (name: NodeJS.Signals) => current?.end(name),
    };
  }

  return {
    dir,
    envOf,
    install,
    output,
    crashes,
    /** Aborts when the run is over. */
    signal: closing.signal,
    async endProcesses(): Promise<void> {
      closing.abort();
      await Promise.all([...ends].map((end) => end()));
    },
    remove(): void {
      rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
      janitor.stdin.end();
    },
  };
}

export type Site = Awaited<ReturnType<typeof openSite>>;
