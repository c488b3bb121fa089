import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import which from 'which';
import { prepareBase } from './base.ts';
import { findFaults } from './canary.ts';
import { createSandbox } from './cell.ts';
import { inheritedDescriptors } from './launch.ts';
import { diagnose, type Diagnosis, inspectHost } from './mend.ts';
import { publicOnly } from './outbound.ts';
import type { Sandbox, SandboxProof } from './sandbox.ts';

export interface SandboxOptions {
  /** The path of the `bwrap` program. */
  bubblewrap: string;
  /** A folder for this sandbox alone, for as long as it is open. It is emptied first. */
  scratchDir: string;
  /**
   * Paths that stay hidden even among the system's programs, as the owner's home always does.
   * A mount may come from inside one, but not hold one.
   */
  hidden?: readonly string[];
}

const NOT_LINUX: Diagnosis = {
  cause: 'Sessions can only be confined on Linux.',
  mend: 'Run the agent on a Linux computer, in a Linux virtual machine, or in WSL 2.',
};

const NO_NSENTER: Diagnosis = {
  cause: 'The sandbox needs nsenter, which is not installed.',
  mend: "Install the system's util-linux package.",
};

const NO_CHILD_LIST: Diagnosis = {
  cause: "This kernel does not list a process's children, so a session could not be stopped.",
  mend: "Use a kernel built with CONFIG_PROC_CHILDREN, as the distributions' own kernels are.",
};

/** Hands out the sandbox only after a canary has shown that it holds. Never rejects. */
export async function proveSandbox({
  bubblewrap,
  scratchDir,
  hidden = [],
}: SandboxOptions): Promise<SandboxProof> {
  if (process.platform !== 'linux') return { holds: false, ...NOT_LINUX };
  const nsenter = await which('nsenter', { nothrow: true, path: `/usr/bin:/bin:${process.env.PATH ?? ''}` });
  if (!nsenter) return { holds: false, ...NO_NSENTER };
  if (!existsSync('/proc/thread-self/children')) return { holds: false, ...NO_CHILD_LIST };

  let sandbox: Sandbox | undefined;
  let diagnosis: Diagnosis;
  try {
    await fs.rm(scratchDir, { recursive: true, force: true });
    await fs.mkdir(scratchDir, { recursive: true, mode: 0o700 });
    const folder = await fs.realpath(scratchDir);
    const base = prepareBase(folder, hidden);
    sandbox = createSandbox({
      bubblewrap,
      nsenter,
      inherited: inheritedDescriptors(),
      base,
      routing: publicOnly,
    });
    const faults = await findFaults(sandbox, path.join(folder, 'canary'));
    if (faults.length === 0) return { holds: true, sandbox };
    diagnosis = {
      cause: `The sandbox does not hold: the canary ${faults.join(', ')}.`,
      mend: `Replace ${bubblewrap} with your distribution's bubblewrap, 0.8 or later.`,
    };
  } catch (error) {
    diagnosis = diagnose((error as Error).message, inspectHost(bubblewrap));
  }
  await sandbox?.close();
  return { holds: false, ...diagnosis };
}
