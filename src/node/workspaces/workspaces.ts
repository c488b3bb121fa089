import { realpathSync } from 'node:fs';
import path from 'node:path';
import { quietEnv } from '../../git/run.ts';
import { checkGit } from '../../git/version.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { makePrivateFolder } from '../../system/json-file.ts';
import { childrenOf, discard, emptyTrash, sizeOf } from './disk.ts';
import type { Folders } from './folders.ts';
import { leave } from './in-place.ts';
import { createLocks } from './locks.ts';
import { DAY_MS, evictMirrors } from './mirrors.ts';
import { createQueue } from './queue.ts';
import { digest } from './source.ts';
import { openTask } from './task.ts';
import { type Workspace, WorkspaceError } from './workspace.ts';

interface WorkspacesOptions {
  /** A folder for these workspaces alone. */
  dir: string;
  sandbox: Sandbox;
  /** The keys and tokens that no commit may carry off this computer. */
  secrets: () => readonly string[];
  /** Where git finds the owner's configuration and credentials. */
  ownerEnv?: NodeJS.ProcessEnv;
}

export interface WorkspaceRequest {
  task: string;
  branch: string;
  /** As commits name it, such as `build/laptop`. */
  agent: string;
  folders: Folders;
  /**
   * Starts at exactly this commit of the remote's `branch`, without any checkpoint, and only ever adds to it.
   * `open` throws `HeadMoved` if the branch is not there. `task` is then an id for this one use.
   */
  at?: string;
  /** Gives the checkpoint to start from. Called only if the workspace is new. If it fails, so does `open`. */
  checkpoint?: () => Promise<Buffer>;
  /**
   * `commit` is for every share, with or without a checkpoint: its lead's uncommitted changes become part of
   * the point that it starts from. Those in a share's own checkpoint are restored all the same.
   */
  uncommitted?: 'restore' | 'commit';
  signal?: AbortSignal;
}

export interface Workspaces {
  /** Gives the task's workspace as it was left, or a new one. If it fails, the task's folders are free again. */
  open(request: WorkspaceRequest): Promise<Workspace>;
  /** Locks the folders that are worked on in place, or gives the reason why they cannot be had now. */
  reserve(task: string, folders: Folders): string | null;
  /** Undoes `reserve` for a task that is not open. */
  unreserve(task: string): void;
  /** Deletes the workspace of a task that is not open, whatever it holds. There need not be one. */
  discard(task: string): Promise<void>;
  /** In bytes: workspaces, mirrors and kept branches. */
  diskUsage(): Promise<number>;
}

export function createWorkspaces({
  dir,
  sandbox,
  secrets,
  ownerEnv = process.env,
}: WorkspacesOptions): Workspaces {
  makePrivateFolder(dir);
  const home = realpathSync(dir);
  const tasks = path.join(home, 'tasks');
  const env = quietEnv(ownerEnv);
  let gitWorks = false;
  async function checkGitOnce(): Promise<void> {
    if (!gitWorks) await checkGit(env);
    gitWorks = true;
  }
  const shared = { home, sandbox, secrets, env, queue: createQueue(), checkGit: checkGitOnce };
  const locks = createLocks();
  const inUse = new Set<string>();
  /** Of the workspaces that are not in use, and so do not change. */
  const sizes = new Map<string, number>();

  const dirOf = (task: string) =>
    path.join(tasks, `${task.replaceAll(/\W/g, '-').slice(0, 64)}-${digest(task)}`);

  // What a crash interrupted.
  for (const taskDir of childrenOf(tasks)) leave(taskDir);
  const emptied = emptyTrash(path.join(home, 'trash'));
  const evict = () => emptied.then(() => evictMirrors(home, shared.queue));
  let evicted = evict();
  setInterval(() => void (evicted = evict()), DAY_MS).unref();

  return {
    async open({ task, branch, agent, folders, at, checkpoint, uncommitted, signal }) {
      const refusal = locks.take(task, folders);
      if (refusal) throw new WorkspaceError(refusal);
      const taskDir = dirOf(task);
      const release = () => {
        locks.free(task);
        inUse.delete(taskDir);
        sizes.delete(taskDir);
      };
      inUse.add(taskDir);
      try {
        const opening = at
          ? { signal, at, share: false }
          : { signal, checkpoint, share: uncommitted === 'commit' };
        return await openTask({ ...shared, dir: taskDir, branch, agent }, folders, opening, release);
      } catch (error) {
        release();
        leave(taskDir);
        throw error;
      }
    },
    reserve: (task, folders) => locks.take(task, folders),
    unreserve(task) {
      if (!inUse.has(dirOf(task))) locks.free(task);
    },
    discard(task) {
      const taskDir = dirOf(task);
      if (inUse.has(taskDir)) return Promise.reject(new Error(`The workspace of ${task} is open.`));
      return shared.queue(taskDir, async () => {
        leave(taskDir);
        sizes.delete(taskDir);
        await discard(taskDir, path.join(home, 'trash'));
      });
    },
    async diskUsage() {
      await evicted;
      let total = 0;
      for (const part of childrenOf(home)) if (part !== tasks) total += await sizeOf(part);
      for (const taskDir of childrenOf(tasks)) {
        const size = (inUse.has(taskDir) ? undefined : sizes.get(taskDir)) ?? (await sizeOf(taskDir));
        total += size;
        sizes.set(taskDir, size);
      }
      return total;
    },
  };
}
