import type { Readable, Writable } from 'node:stream';

/** A file or folder of this computer, as a confined process sees it. */
export interface Mount {
  source: string;
  target: string;
  writable: boolean;
}

export interface ConfinedCommand {
  command: string;
  args: readonly string[];
  /** Added to the sandbox's own allow-listed environment. Never visible in a process list. */
  env?: Record<string, string>;
  /** Added to the mounts that every process of this session gets. */
  mounts?: readonly Mount[];
  cwd?: string;
}

export interface Exit {
  /** Null when the process was ended by a signal, or could not be started. */
  code: number | null;
}

export interface ConfinedProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles once the process and everything that it started are gone. Never rejects. */
  exited: Promise<Exit>;
  /** Ends the whole process tree. Harmless after the exit. */
  kill(): void;
}

export type ConfinedSpawn = (command: ConfinedCommand) => ConfinedProcess;

export interface Placing {
  /** Set where the system cannot mount, so that a confined process finds each mount at its source. */
  cannotMount?: true;
}

const holds = (folder: string, file: string): boolean => `${file}/`.startsWith(folder.replace(/\/?$/, '/'));

/** Where a path inside the mounts lies on this computer. Any other path, or any other text, stays as it is. */
export function sourceOf(mounts: readonly Mount[], file: string): string {
  const outermostFirst = mounts.toSorted((a, b) => a.target.length - b.target.length);
  const mount = outermostFirst.findLast(({ target }) => holds(target, file));
  return mount ? mount.source + file.slice(mount.target.length) : file;
}

/**
 * The path by which a confined process reaches `file`. A sandbox sees to the paths in a command itself,
 * so this is for those that a process is told in any other way: in a file, a prompt or its input.
 */
export const seenAt = ({ cannotMount }: Placing, mounts: readonly Mount[], file: string): string =>
  cannotMount ? sourceOf(mounts, file) : file;
