import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import which from 'which';
import { scratch } from '../git/scratch.ts';
import { until } from './processes.ts';
import { writeFiles } from './repository.ts';

/** A bus that starts no service by itself. */
export const busConfig = (dir: string) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${dir}/bus</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

const SESSION = `
printf password | gnome-keyring-daemon --foreground --unlock --components=secrets &
echo "daemon $!"
until dbus-send --session --print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets/aliases/default \\
  org.freedesktop.DBus.Properties.Get string:org.freedesktop.Secret.Collection string:Locked 2>&1 | grep -q false
do sleep 0.05; done
echo ready
cat
`;

/** The libraries beside a program that was unpacked for the tests. */
export function librariesOf(program: string): string[] {
  const root = path.resolve(which.sync(program), '../../..');
  const folders =
    root === '/' ? [] : ['lib', 'usr/lib'].map((name) => path.join(root, name)).filter(existsSync);
  return folders.flatMap((dir) => readdirSync(dir).map((name) => path.join(dir, name)));
}

/** The environment of a computer with no keychain. */
export const withoutKeyring = () => ({ DBUS_SESSION_BUS_ADDRESS: `unix:path=${scratch()}/no-bus` });

/** An unlocked gnome-keyring on a bus of its own, until the test ends. */
export async function startKeyring() {
  const dir = scratch();
  writeFiles(dir, { 'bus.conf': busConfig(dir) });
  const LD_LIBRARY_PATH = ['gnome-keyring-daemon', 'dbus-run-session'].flatMap(librariesOf).join(':');
  const session = spawn('dbus-run-session', [`--config-file=${dir}/bus.conf`, '--', 'sh', '-c', SESSION], {
    env: { PATH: process.env.PATH, HOME: dir, XDG_RUNTIME_DIR: dir, LD_LIBRARY_PATH },
    detached: true,
  });
  const exited = once(session, 'exit');
  onTestFinished(async () => {
    if (session.exitCode === null) process.kill(-session.pid!, 'SIGKILL');
    await exited;
  });
  let said = '';
  for (const stream of [session.stdout, session.stderr]) stream.on('data', (piece) => (said += piece));
  await until('the keyring', () => said.includes('ready\n')).catch(() => Promise.reject(new Error(said)));
  return {
    env: { DBUS_SESSION_BUS_ADDRESS: `unix:path=${dir}/bus`, LD_LIBRARY_PATH },
    pid: Number(/daemon (\d+)\n/.exec(said)[1]),
  };
}
