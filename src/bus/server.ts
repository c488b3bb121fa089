import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { makePrivateFolder } from '../system/json-file.ts';
import { lifeline } from '../system/lifeline.ts';
import type { BusKeys } from './credentials.ts';
import { serverConfig, type ServerPlace } from './server-config.ts';

export interface ServerOptions extends Omit<ServerPlace, 'storeDir'> {
  program: string;
  keys: BusKeys;
  dir: string;
  onProblem?: (line: string) => void;
}

export interface Server {
  url: string;
  port: number;
  pid: number;
  exited: Promise<unknown>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

function runs(pid: number, config: string): boolean {
  try {
    // Small Linux systems have no ps.
    const command =
      process.platform === 'linux'
        ? readFileSync(`/proc/${pid}/cmdline`)
        : execFileSync('ps', ['-ww', '-o', 'command=', '-p', String(pid)]);
    return command.includes(config);
  } catch {
    return false;
  }
}

/** Two servers on one store would corrupt it, and the last one may still be shutting down. */
async function outlivePredecessor(pidFile: string, config: string): Promise<void> {
  if (!existsSync(pidFile)) return;
  const pid = Number(readFileSync(pidFile, 'utf8'));
  for (const end = performance.now() + 10_000; pid > 0 && runs(pid, config); await sleep(20)) {
    if (performance.now() > end) process.kill(pid, 'SIGKILL');
  }
}

/** Starts a nats-server that cannot outlive this process. */
export async function startServer(options: ServerOptions): Promise<Server> {
  const { program, keys, dir } = options;
  const [config, pidFile] = [path.join(dir, 'server.conf'), path.join(dir, 'server.pid')];
  makePrivateFolder(dir);
  await outlivePredecessor(pidFile, config);
  writeFileSync(config, serverConfig(keys, { ...options, storeDir: dir }), { mode: 0o600 });

  // Detached, so that Ctrl-C reaches the hub first and lets it finish its writes.
  const child = spawn('/bin/sh', lifeline([program, '--config', config], 'TERM'), {
    stdio: ['pipe', 'ignore', 'pipe'],
    detached: true,
  });
  const exited = once(child, 'exit').finally(() => child.stdin.destroy());
  const pid = Number(child.pid);
  writeFileSync(pidFile, String(pid));

  const port = await new Promise<number>((resolve, reject) => {
    let [listening, lastLine] = [0, ''];
    createInterface(child.stderr)
      .on('line', (line) => {
        lastLine = line;
        listening ||= Number(/Listening for client connections on .*:(\d+)/.exec(line)?.[1]);
        if (line.includes('Server is ready')) resolve(listening);
        if (/\[(WRN|ERR|FTL)\]/.test(line)) options.onProblem?.(line);
      })
      .on('close', () => reject(new Error(`nats-server did not start: ${lastLine}`)));
  });

  return {
    url: `nats://127.0.0.1:${port}`,
    port,
    pid,
    exited,
    async stop(signal) {
      child.kill(signal);
      await exited;
      rmSync(pidFile, { force: true });
    },
  };
}

/** Keeps a server running, on the same port, until it is stopped. */
export async function superviseServer(options: ServerOptions): Promise<Pick<Server, 'url' | 'stop'>> {
  let server = await startServer(options);
  let stopping = false;
  const supervision = (async () => {
    for (await server.exited; !stopping; await server.exited) {
      options.onProblem?.('nats-server ended, and is being started again');
      await sleep(200);
      server = await startServer({ ...options, port: server.port }).catch((error: Error) => {
        options.onProblem?.(error.message);
        return server;
      });
      if (stopping) await server.stop();
    }
  })();
  return {
    url: server.url,
    async stop() {
      stopping = true;
      await Promise.all([server.stop(), supervision]);
    },
  };
}
