// Deploy commands, which outlive the node that starts them, and the project's check command.

import { SECOND } from '../../../src/protocol/limits.ts';
import type { Computer } from './computer.ts';
import type { Simulation } from './simulation.ts';

export interface DeployFolder {
  commit: string;
  /** Undefined until the command starts. Null while it runs. */
  outcome?: { type: string; code?: number | null; tail?: string } | null;
}

/** Ends a command, if it still runs. */
export function endCommand(sim: Simulation, folder: DeployFolder | undefined, outcome): void {
  if (folder?.outcome !== null) return;
  folder.outcome = { tail: '', ...outcome };
  sim.emit('deploy ended', folder);
}

export function deployCommands(sim: Simulation, computer: Computer, run) {
  const { clock, chance, remote } = sim;
  const { deploys } = computer.disk;

  return {
    async prepareDeploy({ dir, commit: asked, after }) {
      await clock.sleep(chance.span(20, 2 * SECOND));
      if (deploys.get(dir)?.outcome !== undefined) return { type: 'ready', commit: deploys.get(dir).commit };
      const commit = asked ?? remote.base.at(-1);
      if (!remote.base.includes(commit)) return { type: 'refused', reason: 'It is not on the branch.' };
      if (remote.base.indexOf(commit) < remote.base.indexOf(after)) {
        sim.note('deploy superseded');
        return { type: 'superseded', commit };
      }
      deploys.set(dir, { commit });
      return { type: 'ready', commit };
    },

    async startDeploy({ dir, target, secrets, env }) {
      const folder = deploys.get(dir);
      if (folder.outcome !== undefined) return true;
      folder.outcome = null;
      const code = sim.happens('deploy command fails') ? 1 : 0;
      sim.emit('effect', run.shift.link.boot, env.MUSTER_TASK);
      sim.emit('deploy started', folder, { part: dir.split('/')[0], target: target.name, secrets, computer });
      clock.after(chance.span(200, 15 * SECOND), sim.outside, () =>
        endCommand(sim, folder, { type: 'ended', code }),
      );
      await clock.sleep(10);
      return true;
    },

    async awaitDeploy(dir: string, { signal }) {
      while (deploys.get(dir)?.outcome === null) {
        await clock.sleep(500);
        signal.throwIfAborted();
      }
      return deploys.get(dir)?.outcome ?? { type: 'never-started' };
    },

    haltDeploy: async (dir: string) => endCommand(sim, deploys.get(dir), { type: 'ended', code: null }),
    removeDeploy: async (dir: string) => void deploys.delete(dir),
  };
}

/** A workspace's folder is named after its commit. */
export async function runCheck({ clock, chance, remote }: Simulation, commit: string) {
  await clock.sleep(chance.span(50, 3 * SECOND));
  return { passed: remote.commits.get(commit).passes, ending: 'ended', output: '' };
}
