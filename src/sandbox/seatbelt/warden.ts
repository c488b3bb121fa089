import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { ConfinedProcess, Exit } from '../../system/confined.ts';

/**
 * The first process in each sandbox. Nothing ties a process to its parent on macOS, but none can leave its
 * sandbox, and from inside only those of the same sandbox can be signalled. So the warden finds them by
 * trying each id, and ends them when the program has ended or the channel to the node has closed.
 *
 * Unconfined, that would end all of the owner's processes. So it does nothing until it has been refused
 * a signal to the node, and the node has shown by its answer that it was still there to be signalled.
 */
const WARDEN = `
  const complain = (text) => require('node:fs').writeSync(2, text + '\\n');
  // process.kill would throw for nearly every id, which takes ten times as long.
  const reaches = (pid, signal) => process._kill(pid, signal) === 0;
  if (reaches(Number(process.argv[1]), 0)) {
    complain('The sandbox does not confine: a program in it could signal the node.');
    process.exit();
  }
  function sweep() {
    const ended = new Set([process.pid]);
    for (let before = 0; before < ended.size; ) {
      before = ended.size;
      for (let pid = 2; pid <= 99999; pid++) if (!ended.has(pid) && reaches(pid, 9)) ended.add(pid);
    }
  }
  function finish(code) {
    sweep();
    process.send({ code }, () => process.exit());
  }
  for (const name of ['HUP', 'INT', 'QUIT', 'TERM', 'USR1', 'USR2']) process.on('SIG' + name, () => {});
  process.once('message', ({ command, args, env, cwd }) => {
    process.on('disconnect', () => finish(null));
    process.on('message', (pids) => process.send({ own: pids.filter((pid) => reaches(pid, 0)) }, () => {}));
    function failed(error) {
      complain(command + ': could not be started in the sandbox (' + error.code + ')');
      finish(null);
    }
    try {
      require('node:child_process').spawn(command, args, { env, cwd, stdio: 'inherit' })
        .on('error', failed).on('exit', finish);
    } catch (error) {
      failed(error);
    }
  });
  process.send({ ready: true }, () => {});
`;

const PATIENCE_MS = 30_000;

/** It travels by pipe, where no process list shows it. */
interface Order {
  command: string;
  args: readonly string[];
  env: Record<string, string>;
  cwd: string;
}

export interface Warded extends ConfinedProcess {
  /** Those of the processes that run in this sandbox. */
  owns(pids: readonly number[]): Promise<number[]>;
  /** Whether the warden was killed, so that a process which had left its group may live on. */
  wasKilled(): boolean;
}

/** Starts a program under `sandbox-exec`, whose arguments are given up to the command. */
export function startWarded(sandboxExec: string, profile: readonly string[], order: Order): Warded {
  const args = [...profile, process.execPath, '-e', WARDEN, String(process.pid)];
  // Detached, so that Ctrl-C in the node's terminal leaves the order of stopping to the node.
  const warden = spawn(sandboxExec, args, {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
  });
  warden.on('error', () => {});
  const { pid, stdin, stdout, stderr } = warden;
  if (pid === undefined || !stdin || !stdout || !stderr)
    throw new Error(`This computer could not start ${sandboxExec}.`);
  stdin.on('error', () => {});

  let code: number | null = null;
  let hasOrder = false;
  let timer: NodeJS.Timeout | undefined;
  const asking: ((own: number[]) => void)[] = [];
  warden.on('message', (message: { ready?: true; own?: number[]; code?: number | null }) => {
    if (message.ready) {
      hasOrder = true;
      warden.send(order, () => {});
    } else if (message.own) asking.shift()?.(message.own);
    else code = message.code ?? null;
  });
  const disconnected = once(warden, 'disconnect').catch(() => {});
  const ended = new Promise((resolve) => warden.once('exit', resolve));
  const isRunning = () => warden.exitCode === null && warden.signalCode === null;

  function killGroup(): void {
    try {
      process.kill(-pid!, 'SIGKILL');
    } catch {
      // It is empty.
    }
  }

  async function waitForExit(): Promise<Exit> {
    await ended;
    clearTimeout(timer);
    if (warden.signalCode !== null) killGroup();
    await disconnected;
    for (const answer of asking.splice(0)) answer([]);
    return { code };
  }

  return {
    stdin,
    stdout,
    stderr,
    exited: waitForExit(),
    // The warden cannot tell this from the node's death, so proving the one proves the other.
    kill() {
      if (warden.connected) warden.disconnect();
      if (!isRunning()) return;
      warden.kill('SIGCONT');
      timer ??= setTimeout(killGroup, PATIENCE_MS);
    },
    owns: (pids) =>
      new Promise((resolve) => {
        if (!warden.connected || !hasOrder) return resolve([]);
        asking.push(resolve);
        warden.send(pids, () => {});
      }),
    wasKilled: () => warden.signalCode !== null,
  };
}
