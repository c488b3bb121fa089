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
