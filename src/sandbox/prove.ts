import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import which from 'which';
import { findBubblewrap } from '../programs/bubblewrap.ts';
import { publicOnly } from '../system/outbound.ts';
import { prepareBase } from './base.ts';
import { findFaults } from './canary.ts';
import { createSandbox } from './cell.ts';
import { inheritedDescriptors } from './launch.ts';
import { diagnose, diagnoseSeatbelt, type Diagnosis, inspectHost, LEAVE_MACOS } from './mend.ts';
import type { Sandbox, SandboxProof } from './sandbox.ts';
import { findSeatbeltFaults } from './seatbelt/canary.ts';
import { type Mac, thisMac } from './seatbelt/mac.ts';
import { createSeatbelt } from './seatbelt/seatbelt.ts';

export interface SandboxOptions {
  /** On Linux, the path of the `bwrap` program. By default it is found, or fetched. */
  bubblewrap?: string;
  onProgress?: (line: string) => void;
  /** A folder for this sandbox alone, for as long as it is open. It is emptied first. */
  scratchDir: string;
  /**
   * Paths that stay hidden even among the system's programs, as the owner's home always does.
   * A mount may come from inside one, but not hold one.
   */
  hidden?: readonly string[];
}

const WINDOWS: Diagnosis = {
  cause: 'Sessions cannot be confined on Windows itself.',
  mend: 'Run the agent in WSL 2: run `wsl --install`, then install Node, git and Muster in that Linux.',
};

const OTHER_SYSTEM: Diagnosis = {
  cause: 'Sessions can only be confined on Linux and macOS.',
  mend: 'Run the agent on a Linux computer or in a Linux virtual machine.',
};

const NO_NSENTER: Diagnosis = {
  cause: 'The sandbox needs nsenter, which is not installed.',
  mend: "Install the system's util-linux package.",
};

const NO_CHILD_LIST: Diagnosis = {
  cause: "This kernel does not list a process's children, so a session could not be stopped.",
  mend: "Use a kernel built with CONFIG_PROC_CHILDREN, as the distributions' own kernels are.",
};

/** One system's way to confine. */
interface Kind {
  /** `folder` is the real path of the empty scratch folder. */
  create(folder: string): Sandbox;
  /** Beyond what the canary of every sandbox finds. */
  moreFaults?(sandbox: Sandbox): Promise<string[]>;
  /** For a sandbox that starts but does not hold. */
  mend: string;
  diagnose(complaint: string): Diagnosis;
}

async function prove(kind: Kind, scratchDir: string): Promise<SandboxProof> {
  let sandbox: Sandbox | undefined;
  let diagnosis: Diagnosis;
  try {
    await fs.rm(scratchDir, { recursive: true, force: true });
    await fs.mkdir(scratchDir, { recursive: true, mode: 0o700 });
    const folder = await fs.realpath(scratchDir);
    sandbox = kind.create(folder);
    const faults = await findFaults(sandbox, path.join(folder, 'canary'));
    faults.push(...((await kind.moreFaults?.(sandbox)) ?? []));
    if (faults.length === 0) return { holds: true, sandbox };
    diagnosis = { cause: `The sandbox does not hold: the canary ${faults.join(', ')}.`, mend: kind.mend };
  } catch (error) {
    diagnosis = kind.diagnose((error as Error).message);
  }
  await sandbox?.close();
  return { holds: false, ...diagnosis };
}

async function proveBubblewrap(options: SandboxOptions): Promise<SandboxProof> {
  const { scratchDir, hidden = [], onProgress } = options;
  const bubblewrap =
    options.bubblewrap ?? (await findBubblewrap({ onProgress }).catch((error: Error) => error));
  if (bubblewrap instanceof Error)
    return { holds: false, cause: 'The sandbox needs bubblewrap.', mend: bubblewrap.message };
  const nsenter = await which('nsenter', { nothrow: true, path: `/usr/bin:/bin:${process.env.PATH ?? ''}` });
  if (!nsenter) return { holds: false, ...NO_NSENTER };
  if (!existsSync('/proc/thread-self/children')) return { holds: false, ...NO_CHILD_LIST };

  const kind: Kind = {
    create: (folder) =>
      createSandbox({
        bubblewrap,
        nsenter,
        inherited: inheritedDescriptors(),
        base: prepareBase(folder, hidden),
        routing: publicOnly,
      }),
    mend: `Replace ${bubblewrap} with your distribution's bubblewrap, 0.8 or later.`,
    diagnose: (complaint) => diagnose(complaint, inspectHost(bubblewrap)),
  };
  return prove(kind, scratchDir);
}

export function proveSeatbelt(mac: Mac, { scratchDir, hidden = [] }: SandboxOptions): Promise<SandboxProof> {
  const kind: Kind = {
    create: (folder) => createSeatbelt({ mac, scratchDir: folder, hidden, routing: publicOnly }),
    moreFaults: (sandbox) => findSeatbeltFaults(sandbox, mac),
    mend: LEAVE_MACOS,
    diagnose: diagnoseSeatbelt,
  };
  return prove(kind, scratchDir);
}

/** Hands out this system's sandbox only after a canary has shown that it holds. Never rejects. */
export async function proveSandbox(options: SandboxOptions): Promise<SandboxProof> {
  if (process.platform === 'linux') return proveBubblewrap(options);
  if (process.platform === 'darwin') return proveSeatbelt(thisMac(), options);
  return { holds: false, ...(process.platform === 'win32' ? WINDOWS : OTHER_SYSTEM) };
}
