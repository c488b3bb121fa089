// Runs a project's own commands as a task would, with no engine.

import { homedir } from 'node:os';
import path from 'node:path';
import type { ProjectSetup } from '../../protocol/project.ts';
import { erase } from '../../system/erase.ts';
import type { Home } from '../../system/home.ts';
import { randomId } from '../../system/ids.ts';
import { takeLock } from '../../system/lock.ts';
import { admit, placesOf } from '../admission.ts';
import type { Computer } from '../computer.ts';
import { runCommand, setUp } from '../confined-command.ts';
import { mask } from '../masking.ts';
import type { Settings } from '../settings.ts';
import { withComputer } from '../survey.ts';
import type { Folders } from '../workspaces/folders.ts';
import { realPlaces } from '../workspaces/grants.ts';
import { createWorkspaces } from '../workspaces/workspaces.ts';
import { allowanceOf, hostAdvice } from './allowances.ts';
import { copyFolder } from './caches.ts';
import { type Denial, likelyDenials } from './denials.ts';

interface TrialRequest {
  home: Home;
  settings: Settings;
  channel: string;
  project: ProjectSetup;
  signal: AbortSignal;
  onProgress(line: string): void;
}

export interface TrialStep {
  name: 'set-up' | 'check';
  command: string;
  passed: boolean;
  ending: string;
  /** Its masked end. */
  output: string;
  /** The set-up began with the dependencies of an earlier one. */
  reused?: boolean;
}

interface Trial {
  passed: boolean;
  steps: TrialStep[];
  denied: Denial[];
  notes: string[];
}

/** What a task would write to in place is copied, since one may be at work there. */
async function openFresh(computer: Computer, dir: string, folders: Folders, signal: AbortSignal) {
  const { sandbox, secrets } = computer;
  if (!sandbox) throw new Error(computer.unable() ?? '');
  const plain = folders.plain.map((folder) => ({ ...folder, writable: false }));
  const request = { task: 'trial', branch: `muster/trial-${randomId(8)}`, agent: 'trial', signal };
  const workspace = await createWorkspaces({ dir, sandbox, secrets }).open({
    ...request,
    folders: { ...folders, plain },
  });
  const mounts = [...workspace.mounts];
  for (const [index, mount] of mounts.entries()) {
    if (!folders.plain.some((folder) => folder.writable && folder.path === mount.target)) continue;
    const source = path.join(dir, `copy-${index}`);
    await copyFolder(mount.source, source, signal);
    mounts[index] = { ...mount, source, writable: true };
  }
  return { ...workspace, mounts };
}

async function runSteps(
  computer: Computer,
  dir: string,
  folders: Folders,
  request: TrialRequest,
): Promise<Trial> {
  const { home, settings, channel, project, signal, onProgress } = request;
  const allowed = allowanceOf(settings, { channel, tag: project.tag });
  onProgress('Making a workspace…');
  const [workspace] = await Promise.all([
    openFresh(computer, dir, folders, signal),
    computer.toolShelf.detect(),
    computer.keys.load(),
  ]);
  const missing = project.needs.filter((name) => !computer.tools().includes(name));
  const denied: Denial[] = missing.map((name) => ({
    what: name,
    certain: true,
    command: `muster node tool on ${name}`,
  }));
  const cell = await computer.furnish({
    project: allowed,
    place: {
      workspace,
      folders,
      jobDir: dir,
      hasSetup: project.setup !== null,
      isTask: false,
      mayBeBase: true,
    },
    token: randomId(32),
    signal,
    onRefused(what, reason) {
      if (!denied.some((each) => each.what === what))
        denied.push({ what, certain: true, command: hostAdvice(allowed, what, reason) });
    },
  });
  const safe = (text: string) => mask(text, [...computer.secrets(), ...computer.keys.known()]);
  const steps: TrialStep[] = [];
  try {
    for (const [name, command, run] of [
      ['set-up', project.setup, setUp],
      ['check', project.check, runCommand],
    ] as const) {
      if (command === null || steps.some(({ passed }) => !passed)) continue;
      onProgress(`Running the ${name} command: ${command}`);
      steps.push({ name, command, ...(await run(cell, command, { signal, reporter: { safe } })) });
    }
    const failed = steps.find(({ passed }) => !passed);
    if (failed) {
      const keys = (await computer.keys.list()).map(({ name }) => name);
      const [owner, places] = [{ env: process.env, home: homedir() }, realPlaces(placesOf(home))];
      const likely = await likelyDenials({
        output: failed.output,
        cell,
        allowed,
        folders,
        owner,
        places,
        keys,
      });
      denied.push(
        ...likely.filter(
          ({ what }) => !denied.some((each) => each.what.replace('127.0.0.1', 'localhost') === what),
        ),
      );
    }
    return {
      passed: !failed && missing.length === 0,
      steps,
      denied,
      notes: [...workspace.notes, ...cell.notes],
    };
  } finally {
    await cell.close();
    workspace.release();
  }
}

/** Throws if this computer would not take the project's work at all. */
export async function tryProject(request: TrialRequest): Promise<Trial> {
  const { home, settings, channel, project, onProgress } = request;
  const admitted = await admit(home, settings, channel, project);
  if ('refusal' in admitted)
    throw new Error(`This computer cannot work on [${project.tag}]. ${admitted.refusal}`);
  const { folders } = admitted;
  if (!folders) throw new Error(`[${project.tag}] has no folders, so there is nothing to run.`);
  // Apart from a running node's workspaces, which only it may tidy.
  const dir = path.join(home.node.workspaces, 'trial');
  const lock = await takeLock(`${dir}.lock`);
  if (!lock) throw new Error('Another project is being tested on this computer. Wait for it to end.');
  try {
    await erase(dir);
    return await withComputer(home, settings, (computer) => runSteps(computer, dir, folders, request), {
      onProgress,
    });
  } finally {
    await erase(dir).finally(() => lock.release());
  }
}
