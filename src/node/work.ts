import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Mount } from '../system/confined.ts';
import type { EngineShelf } from './engine-shelf.ts';
import type { Hold } from './hold.ts';
import type { JobFile, JobState } from './job-file.ts';
import type { Link } from './link.ts';
import type { Reporter } from './reporter.ts';
import type { Settings } from './settings.ts';
import type { Slots } from './slots.ts';
import type { Workspace } from './workspaces/workspace.ts';
import type { Workspaces } from './workspaces/workspaces.ts';

/** What a job uses of its node. */
export interface Workshop {
  link: Link;
  sandbox: Sandbox;
  shelf: EngineShelf;
  slots: Slots;
  workspaces: Workspaces;
  /** `account/name` */
  agent(): string;
  settings(): Settings;
  toolchains(): Mount[];
  secrets(): string[];
  log(task: string | null, text: string): void;
}

/** One lease's work in progress. */
export interface Work {
  shop: Workshop;
  hold: Hold;
  file: JobFile;
  state: JobState;
  reporter: Reporter;
  /** Aborts when the lease has ended, or the node lets go of it. */
  signal: AbortSignal;
  workspace?: Workspace;
}

/** The reason of a job's signal when the node itself lets go of the work. */
export class Withdrawn extends Error {}
