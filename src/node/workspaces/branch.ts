import type { Mount } from '../../system/confined.ts';
import type { RepositoryFolders } from './folders.ts';

/** Work that is on a branch of its own in the clone, since it conflicts. Plain JSON. */
export interface Aside {
  name: string;
  branch: string;
  /** Its last commit as it came, and as a real commit of this task. */
  source: string;
  commit: string;
}

/** A merge of the base that was begun in the clone. Plain JSON. */
interface BaseMerge {
  /** The base's commit, and what stands for it in the clone. */
  parent: string;
  standIn: string;
  /** A real commit of the files as git merged them, and the same as the clone shows it. */
  files: string;
  filesShown: string;
  conflicts: string[];
}

/** A task's branch in the repository that it writes to. Plain JSON. */
export interface Branch {
  repository: RepositoryFolders;
  /** The store of this task's commits. No session sees it. */
  store: string;
  /** What git needs to work in the clone. */
  mounts: Mount[];
  env: Record<string, string>;
  lfs: boolean;
  unpublished: boolean;
  base: string | null;
  baseName: string;
  /** The pushed commit that the workspace was opened at. What is pushed is then only added to. */
  at?: string;
  merge?: BaseMerge;
  /** The base, or what earlier work on this branch came to. */
  start: string | null;
  /** The commits that the clone began with. */
  shown: string[];
  /** Those of their history that the task's commits may stand on. */
  footing: string[];
  /** The clone's HEAD when it was last collected. */
  head: string | null;
  /** The last collected commit. Null while the task has none. */
  tip: string | null;
  /** What the branch was last seen at, or set to. */
  remote: string | null;
  local: string | null;
  /** Every tip so far. Wherever one of them has landed, a later one may replace it. */
  sent: string[];
  /** A tip that is known to be somewhere else. */
  safe: string | null;
  /** What a share started from. Only what it adds to that is its own work. */
  given?: string | null;
  /** The snapshots of the shares that were merged here. */
  absorbed?: string[];
  asides?: Aside[];
  /** What was found when work was committed for a share to come in. The next collection says it. */
  untold?: string[];
}
