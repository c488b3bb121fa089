import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EngineState } from '../protocol/session.ts';
import type { Home } from '../system/home.ts';
import { readJson } from '../system/json-file.ts';
import { isLocked } from '../system/lock.ts';
import type { Approval } from './approvals.ts';

/** What a running node says of itself, in a file that commands on this computer read. */
export interface NodeStatus {
  /** When it said so, in milliseconds since 1970. */
  at: number;
  /** The settings that it runs by, and has told the hub of if it is connected. */
  settingsRevision: number;
  connected: boolean;
  /** Why it is not connected, once that is known. */
  trouble: string | null;
  agent: string | null;
  /** `account/name` */
  name: string | null;
  sandbox: { holds: true } | { holds: false; cause: string; mend: string };
  engines: { name: string; state: EngineState; detail?: string }[];
  /** Those that can be used now, the default first. */
  profiles: string[];
  /** Those that were found by running them. `on` is the owner's switch. */
  tools: { name: string; on: boolean; detail?: string }[];
  channels: { name: string; onRoster: boolean; projects: { tag: string; problem: string | null }[] }[];
  /** The tasks that it holds. */
  tasks: string[];
  /** The tasks that wait for the owner's yes. */
  approvals: Approval[];
  warnings: string[];
}

/** How long a node has to say how it stands now, and to take new settings. */
const PATIENCE = { fresh: 3000, settings: 20_000 };

/**
 * Null while no node runs. The node writes the file when it is asked to, which then shows all that the hub
 * has already been told. With `revision`, it also gives the node time to take those settings.
 */
export async function readStatus(home: Home, revision = 0): Promise<NodeStatus | null> {
  if (!(await isLocked(home.node.lock))) return null;
  const asked = Date.now();
  writeFileSync(home.node.statusWanted, String(asked), { mode: 0o600 });
  for (const start = performance.now(); await isLocked(home.node.lock); await sleep(5)) {
    const status = readJson(home.node.status) as NodeStatus | undefined;
    const waited = performance.now() - start;
    const isFresh = status && (status.at >= asked || waited > PATIENCE.fresh);
    if ((isFresh && status.settingsRevision >= revision) || waited > PATIENCE.settings) return status ?? null;
  }
  return null;
}
