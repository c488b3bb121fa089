import type { Computer } from './computer.ts';
import type { Simulation } from './simulation.ts';

/** A workspace is a count of changes. Landing it is the effect outside Muster that needs a permit. */
export function createWorkspaces(sim: Simulation, { disk }: Computer, run) {
  const work = () => sim.clock.sleep(sim.chance.span(5, 300));

  async function open({ task: part, branch, checkpoint }) {
    await work();
    if (!disk.workspaces.has(part)) {
      const inherited = checkpoint ? JSON.parse(String(await checkpoint())).changes : 0;
      disk.workspaces.set(part, { changes: inherited });
    }
    const files = disk.workspaces.get(part);
    const landing = (place: string) => ({ branch, commit: String(files.changes), place, location: 'origin' });
    return {
      mounts: [],
      notes: [],
      cwd: '/work',
      async collect() {
        sim.emit('collecting');
        await work();
        return { commits: files.changes > 0 ? ['Change it'] : [], changedFiles: [], diff: '' };
      },
      async land() {
        sim.emit('effect', run.shift.link.boot, `task.${part}`);
        await work();
        return landing('remote');
      },
      async checkpoint(since: string | null) {
        const [mark, bundle] = [String(files.changes), Buffer.from(JSON.stringify(files))];
        await work();
        return mark === (since ?? '0') ? { type: 'unchanged' } : { type: 'taken', mark, bundle };
      },
      absorb: async () => ({ merged: true, branch, conflicts: [] }),
      keep: async () => (files.changes > 0 ? landing('local') : null),
      markSent: async () => {},
      release() {},
      remove: async () => void disk.workspaces.delete(part),
    };
  }

  return { open, reserve: () => null, unreserve() {}, diskUsage: async () => 0 };
}
