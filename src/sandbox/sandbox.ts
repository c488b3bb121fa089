import type { RequestListener } from 'node:http';
import type { ConfinedSpawn, Mount, Placing } from '../system/confined.ts';
import type { Endpoint } from '../system/outbound.ts';

/** What one session may reach, beyond the system's programs and public addresses. */
export interface Confinement {
  mounts: readonly Mount[];
  /** Where processes start. The default is the session's empty home. */
  cwd?: string;
  env?: Record<string, string>;
  /** Folders, as seen from inside, that go before the system's on its `PATH`. */
  path?: readonly string[];
  /** What it may connect to even if the address is not public. The proxy lets these through. */
  hosts?: readonly Endpoint[];
  /** Answers the session's plain HTTP requests to its `origin`: the model and the node's tools. */
  serve?: RequestListener;
  /** Told of each address that the proxy refused. */
  onRefused?: (target: string, reason: string) => void;
}

/** The confinement of one session: its mounts and a network of its own. */
export interface Cell {
  /** The node as seen from inside, such as `http://127.0.0.1:3128`. Also the proxy's address. */
  origin: string;
  /** The home folder as seen from inside. */
  home: string;
  spawn: ConfinedSpawn;
  /** Ends every process and connection of the session. Harmless a second time. */
  close(): Promise<void>;
}

export interface Sandbox extends Placing {
  open(confinement: Confinement): Promise<Cell>;
  close(): Promise<void>;
}

/** The outcome of the canary. Without a proven sandbox the node takes no work. */
export type SandboxProof = { holds: true; sandbox: Sandbox } | { holds: false; cause: string; mend: string };
