import { chmodSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { admit } from '../../../src/node/admission.ts';
import { openComputer } from '../../../src/node/computer.ts';
import { setUp } from '../../../src/node/confined-command.ts';
import { runScript } from '../../../src/node/reach/script.ts';
import { Settings } from '../../../src/node/settings.ts';
import { createWorkspaces } from '../../../src/node/workspaces/workspaces.ts';
import { homeAt } from '../../../src/system/home.ts';
import { scratch } from '../../git/scratch.ts';
import { createRepository, type Files, writeFiles } from '../../support/repository.ts';

export const CORE = { channel: 'general', tag: 'core' };

/** Writes shell scripts that can be run. */
export function plant(dir: string, scripts: Record<string, string>): void {
  for (const [name, script] of Object.entries(scripts))
    chmodSync(path.join(writeFiles(dir, { [name]: `#!/bin/sh\n${script}\n` }), name), 0o755);
}

/** An owner's computer with a real sandbox, and the checkout `~/code/app`. Its PATH has nothing but `~/bin`. */
export async function computerWith(files?: Files) {
  const top = scratch();
  const owner = { home: writeFiles(path.join(top, 'owner'), {}), env: { PATH: path.join(top, 'owner/bin') } };
  const home = homeAt(path.join(top, 'muster'));
  const app = createRepository(path.join(owner.home, 'code/app'), files);
  const channels = ['general', 'other'];
  let settings = Settings.parse({ serves: channels, roots: [{ path: app, channels, readOnly: false }] });
  const computer = await openComputer(home, settings, { owner, scratchDir: home.node.scratch });
  onTestFinished(() => computer.close());
  const { sandbox, secrets } = computer;
  const ownerEnv = { PATH: process.env.PATH, HOME: owner.home, GIT_CONFIG_NOSYSTEM: '1' };
  const workspaces = createWorkspaces({ dir: home.node.workspaces, sandbox, secrets, ownerEnv });
  const { signal } = new AbortController();
  let tasks = 0;

  async function furnish(project, place) {
    const cell = await computer.furnish({ project, place, token: 'token', signal });
    onTestFinished(() => cell.close());
    async function sh(script: string): Promise<string> {
      const { code, output, errors } = await runScript(cell, `set -e\n${script}`);
      if (code !== 0) throw new Error(errors + output);
      return output.trim();
    }
    return { ...cell, sh, setUp: (command) => setUp(cell, command, { signal, reporter: { safe: String } }) };
  }

  return {
    owner,
    home,
    app,
    computer,
    workspaces,
    settings: () => settings,
    change: (change) => computer.stock((settings = Settings.parse({ ...settings, ...change }))),
    /** A session with no project. */
    talk: () => furnish(null, null),
    /** A session in a new workspace. It is a lead's unless `more` says otherwise. */
    async session({ project = CORE, dirs = [app], branch = `muster/t${tasks + 1}`, ...more } = {}) {
      const task = `t${++tasks}`;
      const { folders } = await admit(home, settings, project.channel, {
        dirs,
        readDirs: [],
        repo: null,
        base: null,
      });
      const workspace = await workspaces.open({ task, branch, agent: 'build/laptop', folders });
      const jobDir = path.join(home.node.sessions, task);
      const place = { workspace, folders, jobDir, hasSetup: false, isTask: true, mayBeBase: true, ...more };
      return { ...(await furnish(project, place)), workspace, nextTurn: () => furnish(project, place) };
    },
  };
}
