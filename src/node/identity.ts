import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Client } from '../client/client.ts';
import type { Output } from '../protocol/api.ts';
import type { Home } from '../system/home.ts';
import type { Settings } from './settings.ts';

const MACHINE_ID = '/etc/machine-id';

/** The host name is the last resort, since a Mac's changes with the network that it is on. */
function readMachineId(): string {
  if (process.platform !== 'darwin')
    return (existsSync(MACHINE_ID) && readFileSync(MACHINE_ID, 'utf8').trim()) || hostname();
  const { stdout } = spawnSync('/usr/sbin/ioreg', ['-rd1', '-c', 'IOPlatformExpertDevice'], {
    encoding: 'utf8',
  });
  return /"IOPlatformUUID" = "(.+)"/.exec(stdout)?.[1] ?? hostname();
}
let machine: string | undefined;

export function driverIdOf(home: Home, settings: Settings): string {
  if (settings.driverId !== null) return settings.driverId;
  machine ??= readMachineId();
  return createHash('sha256')
    .update(`${machine}\n${realpathSync(home.root)}`)
    .digest('hex')
    .slice(0, 16);
}

/** Tells the hub who this computer is and what it serves. Safe to repeat. `client` is the node's sign-in. */
export const enrol = (
  client: Client,
  home: Home,
  settings: Settings,
  signal?: AbortSignal,
): Promise<Output<'enrol'>> =>
  client.call(
    'enrol',
    {
      driverId: driverIdOf(home, settings),
      displayName: settings.name,
      serves: settings.serves,
    },
    signal,
  );
