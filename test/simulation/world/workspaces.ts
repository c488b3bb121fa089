import { HeadMoved } from '../../../src/node/workspaces/workspace.ts';
import { taskOfPart } from '../../../src/protocol/ids.ts';
import type { Computer } from './computer.ts';
import { affect } from './forge.ts';
import { type Commit, lineOf } from './remote.ts';
import type { Simulation } from './simulation.ts';

export interface Files {
  /** The agent that made each change. */
  changes: string[];
  /** How many of them `tip` holds. */
  committed: number;
  start: Commit | null;
  tip: Commit | null;
  resolves?: boolean;
}

/** A workspace is a list of changes. Landing it is an effect outside Muster, which needs a permit. */
export function createWorkspaces(sim: Simulation, { disk }: Computer, run) {
  const { remote } = sim;
  const work = () => sim.clock.sleep(sim.chance.span(5, 300));
  const discard = async (part: string) => void disk.workspaces.delete(part);

  async function open({ task: part, branch, checkpoint, at }) {
    await work();
    if (!disk.workspaces.has(part)) {
      const changes = checkpoint ? JSON.parse(String(await checkpoint())) : [];
      const start = remote.branches.get(branch) ?? null;
      if (at && at !== start?.id) throw new HeadMoved('The branch has moved.');
      disk.workspaces.set(part, { changes, committed: 0, start, tip: start });
    }
    const files = disk.workspaces.get(part);
    const landing = (place: string) => ({
      branch,
      base: 'main',
      commit: files.tip?.id,
      place,
      location: 'origin',
    });

    function push(tip: Commit, replaces: string[]): boolean {
      const head = remote.branches.get(branch);
      if (head === tip) return true;
      const fits = at ? head.id === at : !head || lineOf(tip).includes(head) || replaces.includes(head.id);
      if (fits) remote.push(branch, tip);
      return fits;
    }

    return {
      mounts: [],
      notes: [],
      cwd: files.start?.id ?? '/work',
      async collect() {
        sim.emit('collecting');
        await work();
        if (files.changes.length > files.committed || files.resolves) {
          const authors = [...new Set(files.changes.slice(files.committed))];
          files.tip = remote.commit(files.tip, authors, { isFix: Boolean(at), resolves: files.resolves });
          files.committed = files.changes.length;
        }
        const commits = files.tip === (at ? files.start : null) ? [] : ['Change it'];
        return { commits, tip: files.tip?.id ?? null, changedFiles: [], diff: '' };
      },
      async land({ replaces = [] } = {}) {
        const { tip } = files;
        const put = () => !sim.mix.hasRemote || push(tip, replaces);
        if (await affect(sim, run, taskOfPart(part), put).catch(() => false))
          return landing(sim.mix.hasRemote ? 'remote' : 'local');
        return { ...landing('local'), refused: true, note: 'Not pushed.' };
      },
      async checkpoint(since: string | null) {
        const [mark, bundle] = [String(files.changes.length), Buffer.from(JSON.stringify(files.changes))];
        await work();
        return mark === (since ?? '0') ? { type: 'unchanged' } : { type: 'taken', mark, bundle };
      },
      async absorb(bundle: Buffer) {
        files.changes.push(...JSON.parse(String(bundle)).filter((by) => !files.changes.includes(by)));
        return { merged: true, branch, conflicts: [] };
      },
      change: async () => ({ diff: null, changedFiles: [] }),
      async mergeBase() {
        files.resolves = true;
        return { conflicts: ['index.html'], outside: [] };
      },
      keep: async () => (files.tip === files.start ? null : landing('local')),
      markSent: async () => {},
      release() {},
      remove: () => discard(part),
      discard: () => discard(part),
    };
  }

  return { open, discard, reserve: () => null, unreserve() {}, diskUsage: async () => 0 };
}
