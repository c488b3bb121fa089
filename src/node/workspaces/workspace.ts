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
  /** A read-only root is a toolchain that every session may read; its `channels` are not looked at. */
  roots: readonly { path: string; channels: readonly string[]; readOnly: boolean }[];
  /** `from` is a path as a project names it, or a repository URL. */
  maps: readonly { from: string; to: string }[];
  /** Repository URLs that the owner agreed to have cloned. */
  clones: readonly string[];
}

/** What a session has changed, as far as it is now safe in the node's own repository. */
export interface Work {
  /** Subjects of the task's commits, oldest first. */
  commits: string[];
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
  /** `remote`: pushed. `local`: in the owner's repository. */
  place: 'remote' | 'local';
  /** The remote's URL without credentials, or the repository's path. */
  location: string;
  /** Why the branch is not where it would normally go, and what to do. */
  note: string | null;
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
   * Call it only while no engine is writing. Throws `WorkspaceError` if a commit holds a secret.
   */
  collect(message: string): Promise<Work>;
  /** Pushes the collected commits, or puts them into the owner's repository. Safe to repeat. Null if none. */
  land(): Promise<Landing | null>;
  /** Keeps the collected commits on a branch of this computer, without pushing. Null if none. */
  keep(): Promise<Landing | null>;
  /** Lets go of folder locks, and leaves the files for a later `open` of the same task. */
  release(): void;
  /** Releases, and deletes the files. Refuses with `WorkspaceError` while commits are nowhere else. */
  remove(): Promise<void>;
}

/** A failure that the card can explain: its message names the cause and the next step. */
export class WorkspaceError extends Error {
  override name = 'WorkspaceError';
}
