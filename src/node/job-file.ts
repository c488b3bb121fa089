import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { isPartAddress } from '../protocol/ids.ts';
import type { Report } from '../protocol/report.ts';
import type { Case } from '../protocol/tagged.ts';
import { coalesce } from '../system/coalesce.ts';
import { readJson, writeOwnJson } from '../system/json-file.ts';
import type { Folders } from './workspaces/folders.ts';

/** A report as it waits on disk: a result still has its whole text. */
export type Unsent =
  | Exclude<Report, { type: 'finished' }>
  | (Omit<Case<Report, 'finished'>, 'result' | 'diff'> & { result: string; diff: string | null });

/** What a restarted node needs in order to go on with a part, or to clear it away. */
export interface JobState {
  format: 1;
  part: string;
  task: string;
  epoch: number;
  /** The run of this node that last worked on it, and any that has claimed it since. */
  runs: string[];
  /** Its channel and project, outside which its session is never resumed. */
  place: string;
  folders: Folders | null;
  /** Its own, or an earlier task's that it goes on with. Null until it has a workspace. */
  branch: string | null;
  /** The engine's own session, which a resume names. */
  session: { id: string; profile: string } | null;
  /** How much of the steering that session has had. */
  steered: number;
  /** The engine's last word, from when it has answered everything until it is asked more. */
  result: string | null;
  /** Those of this node's own sessions. */
  milestones: string[];
  commits: number;
  /** What the session wants done with its changes, where it has said. */
  proposal: { title: string; body: string } | 'discard' | null;
  /** What the session has said in this turn that it cannot go on without. */
  lacks: { answerTo: string } | { tool: string } | null;
  /** The commit that was last pushed, or put into the owner's repository. */
  landed: string | null;
  /** How this epoch's work was last reported to have ended. */
  ending: 'resting' | 'asked' | 'finished' | 'gave-up' | null;
  /** Identifies what the hub's checkpoint holds. */
  checkpoint: string | null;
  /** Where its commits were kept, from when its workspace is gone until the hub has been told. */
  kept?: string;
  /** `first` is the number of the first of them. */
  outbox: { first: number; reports: Unsent[] };
}

export interface JobFile {
  state: JobState;
  /** For what else belongs to the job, such as the engine's own files. */
  dir: string;
  /** Settles once the state, as it is now, is on disk. */
  save(): Promise<void>;
  remove(): Promise<void>;
}

export function jobFile(sessionsDir: string, state: JobState): JobFile {
  const dir = path.join(sessionsDir, state.part);
  let removed = false;
  const sync = coalesce(() =>
    removed ? rm(dir, { recursive: true, force: true }) : writeOwnJson(path.join(dir, 'job.json'), state),
  );
  return {
    state,
    dir,
    save: sync,
    remove() {
      removed = true;
      return sync();
    },
  };
}

export const blankJob = (part: string, task: string): JobState => ({
  format: 1,
  part,
  task,
  epoch: 0,
  runs: [],
  place: '',
  folders: null,
  branch: null,
  lacks: null,
  session: null,
  steered: 0,
  result: null,
  milestones: [],
  commits: 0,
  proposal: null,
  landed: null,
  ending: null,
  checkpoint: null,
  outbox: { first: 1, reports: [] },
});

/** What earlier runs left. A folder without its file is from a session that never got far. */
export const readJobFiles = (sessionsDir: string): JobFile[] =>
  (existsSync(sessionsDir) ? readdirSync(sessionsDir).filter(isPartAddress) : []).map((part) =>
    jobFile(
      sessionsDir,
      (readJson(path.join(sessionsDir, part, 'job.json')) as JobState | undefined) ?? blankJob(part, ''),
    ),
  );

/** Whether the hub has confirmed the job's result. */
export const isDelivered = ({ ending, outbox }: JobState): boolean =>
  ending === 'finished' && outbox.reports.length === 0;
