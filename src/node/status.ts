import { setTimeout as sleep } from 'node:timers/promises';
import type { EngineState } from '../protocol/session.ts';
import type { Home } from '../system/home.ts';
import { readJson } from '../system/json-file.ts';
import { isLocked } from '../system/lock.ts';

/** What a running node says of itself, in a file that commands on this computer read. */
export interface NodeStatus {
  /** The settings that it runs by, and has told the hub of if it is connected. */
  settingsRevision: number;
  connected: boolean;
  agent: string | null;
  /** `account/name` */
  name: string | null;
  sandbox: { holds: true } | { holds: false; cause: string; mend: string };
  engines: { name: string; state: EngineState; detail?: string }[];
  /** Those that can be used now, the default first. */
  profiles: string[];
  channels: { name: string; onRoster: boolean; projects: { tag: string; problem: string | null }[] }[];
  /** The tasks that it holds. */
  tasks: string[];
  warnings: string[];
}

/** Null while no node runs. With `revision`, first gives the node some time to take those settings. */
export async function readStatus(home: Home, revision = 0): Promise<NodeStatus | null> {
  for (const end = performance.now() + 20_000; await isLocked(home.node.lock); await sleep(20)) {
    const status = readJson(home.node.status) as NodeStatus | undefined;
    if ((status && status.settingsRevision >= revision) || performance.now() > end) return status ?? null;
  }
  return null;
}
