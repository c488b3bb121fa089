import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { resolveFolders } from '../../../src/node/workspaces/folders.ts';
import type { FolderGrants, ProjectFolders } from '../../../src/node/workspaces/workspace.ts';
import { createWorkspaces, type WorkspaceRequest } from '../../../src/node/workspaces/workspaces.ts';
import { proveSandbox } from '../../../src/sandbox/prove.ts';
import type { Sandbox } from '../../../src/sandbox/sandbox.ts';
import { scratch } from '../../git/scratch.ts';
import { createRemote, createRepository, type Files, writeFiles } from '../../support/repository.ts';

let shared: Sandbox;
let scratchDir: string;

beforeAll(async () => {
  scratchDir = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'muster-sandbox-')));
  const proof = await proveSandbox({ scratchDir });
  if (!proof.holds) throw new Error(`${proof.cause} ${proof.mend}`);
  shared = proof.sandbox;
});

afterAll(async () => {
  await shared.close();
  rmSync(scratchDir, { recursive: true });
});

export const BRANCH = 'muster/one';

/** An owner's computer, with `~/code` granted to the channel. */
export function computer(agent = 'build/laptop', sandbox = shared) {
  const top = scratch();
  const home = writeFiles(path.join(top, 'home'), {
    '.gitconfig': '[user]\nname = owner\nemail = owner@example.com\n',
  });
  const code = writeFiles(path.join(home, 'code'), {});
  const places = { ownerHome: home, musterHome: path.join(home, '.muster') };
  // With a space, as Muster's data has on macOS.
  const dir = path.join(places.musterHome, 'work spaces');
  const secrets: string[] = [];
  const grants: FolderGrants = {
    roots: [{ path: code, channels: ['general'], readOnly: false }],
    maps: [],
    clones: [],
  };
  const ownerEnv = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  const start = () => createWorkspaces({ dir, sandbox, secrets: () => secrets, ownerEnv });

  const self = {
    top,
    home,
    code,
    dir,
    secrets,
    grants,
    workspaces: start(),
    restart: () => void (self.workspaces = start()),

    folders: async (project: Partial<ProjectFolders>) => {
      const whole = { dirs: [], readDirs: [], repo: null, base: null, ...project };
      const resolved = await resolveFolders(whole, 'general', grants, places);
      if (!resolved.usable) throw new Error(resolved.reason);
      return JSON.parse(JSON.stringify(resolved.folders));
    },

    /** A workspace, with `sh` to run what a session would. */
    open: async (
      project: Partial<ProjectFolders>,
      task = 'one',
      branch = `muster/${task}`,
      more: Partial<WorkspaceRequest> = {},
    ) => {
      const folders = await self.folders(project);
      const workspace = await self.workspaces.open({ task, branch, agent, folders, ...more });
      onTestFinished(() => workspace.release());
      async function sh(script: string): Promise<string> {
        const cell = await sandbox.open(workspace);
        const child = cell.spawn({ command: 'sh', args: ['-ec', script] });
        child.stdin.end();
        const [output, errors, exit] = await Promise.all([
          text(child.stdout),
          text(child.stderr),
          child.exited,
        ]);
        await cell.close();
        if (exit.code !== 0) throw new Error(errors + output);
        return output.trim();
      }
      return { ...workspace, sh };
    },
  };
  return self;
}

/** A computer with the checkout `~/code/app`. */
export function withCheckout(files?: Files) {
  const owner = computer();
  const app = createRepository(path.join(owner.code, 'app'), files);
  return Object.assign(owner, { app, project: { dirs: [app] } });
}

/** The same, with a remote. */
export function withRemote(files?: Files) {
  const owner = withCheckout(files);
  return Object.assign(owner, { remote: createRemote(owner.app, path.join(owner.top, 'forge/app.git')) });
}
