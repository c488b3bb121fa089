import type { Report } from '../protocol/report.ts';
import type { Case } from '../protocol/tagged.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Home } from '../system/home.ts';
import type { Computer } from './computer.ts';
import type { Urgency } from './desktop.ts';
import type { EngineShelf } from './engine-shelf.ts';
import type { createForges } from './forge-access.ts';
import type { Hold } from './hold.ts';
import type { JobFile, JobState } from './job-file.ts';
import type { createKeys } from './keys.ts';
import type { Link } from './link.ts';
import type { Reporter } from './reporter.ts';
import type { Settings } from './settings.ts';
import type { Slots } from './slots.ts';
import type { Workspace } from './workspaces/workspace.ts';
import type { Workspaces } from './workspaces/workspaces.ts';

/** What a job uses of its node. */
export interface Workshop {
  home: Home;
  computer: Computer;
  link: Link;
  sandbox: Sandbox;
  shelf: EngineShelf;
  slots: Slots;
  workspaces: Workspaces;
  forges: ReturnType<typeof createForges>;
  keys: ReturnType<typeof createKeys>;
  /** `account/name` */
  agent(): string;
  settings(): Settings;
  secrets(): string[];
  /** To the activity log and, with an urgency, to the desktop. */
  log(task: string | null, text: string, urgency?: Urgency): void;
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

/** Thrown, or the reason of a job's signal, when the node lets go of the work. The message is for the card. */
export class GiveUp extends Error {
  override name = 'GiveUp';
  readonly kind: Case<Report, 'gave-up'>['cause'];

  constructor(kind: GiveUp['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}
