import type { Mount } from '../../system/confined.ts';

/** A project's folders as an admin typed them. */
export interface ProjectFolders {
  dirs: readonly string[];
  readDirs: readonly string[];
  /** With a repository URL the folders are relative to that repository. */
  repo: string | null;
  base: string | null;
}

/** What this computer's owner allows. Paths are absolute. */
export interface FolderGrants {
  /** A read-only root is a toolchain that every project may read; its `channels` are not looked at. */
  roots: readonly { path: string; channels: readonly string[]; readOnly: boolean }[];
  /** `from` is a path as a project names it, or a repository URL. */
  maps: readonly { from: string; to: string }[];
  /** Repository URLs that the owner agreed to have cloned. */
  clones: readonly string[];
}

/** What a session has changed, as far as it is now safe in the node's own repository. */
export interface Work {
  /** Subjects of the task's commits, oldest first. In a workspace opened `at` a commit, of the new ones. */
  commits: string[];
  /** The commit that `land` would push. */
  tip: string | null;
  changedFiles: { path: string; added: number; removed: number }[];
  /** The change against the base, as a patch. Null when it is empty or too large to send. */
  diff: string | null;
  /** What the card should say about the state that the session left its repository in. */
  notes?: string[];
}

/** Where a task's branch went. */
export interface Landing {
  branch: string;
  commit: string;
  /** The base branch's name. */
  base: string;
  /** It should have gone to a remote, and did not. */
  refused: boolean;
  /** `remote`: pushed. `local`: in the owner's repository. */
  place: 'remote' | 'local';
  /** The remote's URL without credentials, or the repository's path. */
  location: string;
  /** Why the branch is not where it would normally go, and what to do. */
  note: string | null;
}

/** A session's commits and uncommitted changes, in a form that another computer can go on from. */
export type Checkpoint =
  /** `mark` identifies the content. */
  | { type: 'taken'; bundle: Buffer; mark: string }
  /** The same as at the given mark or, without one, as the base. */
  | { type: 'unchanged' }
  /** `reason` is worded for the card. */
  | { type: 'impossible'; reason: string };

/** What became of a share's work in its lead's workspace. */
export interface Absorbed {
  merged: boolean;
  /** The branch of the session's clone that has the work: the task's own, or else one for `git merge`. */
  branch: string;
  /** Relative to the top of the repository. */
  conflicts: string[];
}

/** One task's files on this computer. */
export interface Workspace {
  mounts: Mount[];
  /** The session's working folder, as seen from inside. */
  cwd: string;
  /** For the session's environment: its git identity. */
  env: Record<string, string>;
  /** What the card should say about how the folders were set up. */
  notes: string[];
  /**
   * Commits what the session left uncommitted, under `message`, and takes its commits out of the sandbox.
   * Call it only while no engine is writing. Throws `WorkspaceError` if a commit holds a secret, or a
   * conflict of `mergeBase` is not resolved.
   */
  collect(message: string): Promise<Work>;
  /**
   * Pushes the collected commits, or puts them into the owner's repository. Safe to repeat. Null if none.
   * `replaces` are commits that an earlier holder was permitted to push: one that landed late gives way.
   */
  land(options?: { replaces?: readonly string[] }): Promise<Landing | null>;
  /** The whole branch against its merge base, within the folders that the project shows. */
  change(): Promise<Pick<Work, 'diff' | 'changedFiles'>>;
  /**
   * Merges the base as it is now into the clone, and leaves `conflicts` for the session to resolve and commit.
   * `outside` are conflicts that it could not mend: with any of those nothing is merged. Safe to repeat.
   * Call it only while no engine is writing.
   */
  mergeBase(): Promise<{ conflicts: string[]; outside: string[] }>;
  /** Keeps the collected commits on a branch of this computer, without pushing. Null if none. */
  keep(): Promise<Landing | null>;
  /** May be called while an engine is writing, and changes nothing that it sees. `since` is an earlier mark. */
  checkpoint(since: string | null): Promise<Checkpoint>;
  /**
   * Brings in the work of a share's checkpoint. Safe to repeat. Call it only while no engine is writing.
   * Throws `WorkspaceError` if the bundle cannot be used.
   */
  absorb(bundle: Buffer, name: string): Promise<Absorbed>;
  /** Records that the collected commits are safe elsewhere, as a share's are with the hub. */
  markSent(): Promise<void>;
  /** Lets go of folder locks, and leaves the files for a later `open` of the same task. */
  release(): void;
  /** Releases, and deletes the files. Refuses with `WorkspaceError` while commits are nowhere else. */
  remove(): Promise<void>;
  /** Releases, and deletes the files whatever they hold. */
  discard(): Promise<void>;
}

/** A failure that the card can explain: its message names the cause and the next step. */
export class WorkspaceError extends Error {
  override name = 'WorkspaceError';
}

/** The remote's branch is gone, or no longer at the commit that a workspace was to start at. */
export class HeadMoved extends WorkspaceError {
  override name = 'HeadMoved';
}
