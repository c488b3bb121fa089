import type { Client } from '../../client/client.ts';
import type { Bell } from '../../system/bell.ts';
import type { Settings } from './settings.ts';
import type { State } from './state.ts';
import type { Workspace } from './workspace.ts';

/** What the bridge's loops work with. */
export interface Parts {
  /** The hub, in a person's name. */
  as: (handle: string) => Client;
  slack: Workspace;
  settings: Settings;
  state: State;
  /** Rung when there may be something to do. */
  bell: Bell;
  report: (problem: string) => void;
  signal: AbortSignal;
}
