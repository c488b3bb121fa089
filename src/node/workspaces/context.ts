import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Queue } from './queue.ts';

/** What every step of one task's workspace works with. */
export interface Context {
  /** The folder of all workspaces. */
  home: string;
  /** This task's folder. A session sees only the clones in it. */
  dir: string;
  branch: string;
  agent: string;
  /** The owner's environment, made quiet for git. */
  env: NodeJS.ProcessEnv;
  sandbox: Sandbox;
  secrets: () => readonly string[];
  queue: Queue;
  /** Throws `GitError` if git is missing or too old. */
  checkGit: () => Promise<void>;
  signal?: AbortSignal;
}
