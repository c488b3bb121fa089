import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { writeFiles } from '../../test/support/repository.ts';
import { processesWith, startTeam, until } from '../../test/support/team.ts';
import { type Figure, median, type Part, timed } from '../figures.ts';

const WAIT = 'sleep 600.5';

/** From a fault in mid-task to another engine working on that task. */
export const recovery: Part = async (_, { samples }) => {
  const team = await startTeam({ node: false });
  try {
    const dir = writeFiles(path.join(team.scratch.dir, 'folder'), {});
    await team.api.call('addProject', { channel: 'general', tag: 'here', dirs: [dir] });
    const computers = [await team.addComputer('build', 'one'), await team.addComputer('build', 'two')];
    for (const computer of computers) await computer.json('node', 'grant', dir);
    let count = 0;

    /** A task that is under way. A successor's session notes when it began, and ends. */
    async function underWay() {
      const stamp = path.join(dir, String(++count));
      const work = `if test -e ${stamp}.begun; then date +%s%N > ${stamp}; else touch ${stamp}.begun; ${WAIT}; fi`;
      const id = await team.ask(`@build [here]\n!sh ${work}`);
      await until('the session', () => existsSync(`${stamp}.begun`));
      const { agent } = (await team.api.call('task', { task: id })).cards[0] ?? {};
      const holder = computers.find((computer) => computer.agent === agent);
      if (!holder) throw new Error('Nobody holds the task.');
      return { id, holder, successorAt: () => Number(readFileSync(stamp, 'utf8')) / 1e6 };
    }

    async function engineKilled(): Promise<number> {
      const { id } = await underWay();
      const engines = processesWith('puppet-agent.js').filter(
        (pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') !== 'bwrap\n',
      );
      return timed(() => {
        for (const pid of engines) process.kill(pid, 'SIGKILL');
        return team.reaches(id, 'done');
      });
    }

    async function nodeGone(signal: 'SIGTERM' | 'SIGKILL'): Promise<number> {
      const { id, holder, successorAt } = await underWay();
      const faultAt = Date.now();
      await holder.node.end(signal);
      await team.reaches(id, 'done');
      await holder.restart();
      return successorAt() - faultAt;
    }

    const figures: Figure[] = [];
    const few = Math.ceil(samples / 10);
    for (const [name, times, measure] of [
      ['engine killed, to its task done by a new engine', few, engineKilled],
      ["node stopped, to a successor's first command", few, () => nodeGone('SIGTERM')],
      ["computer dead, to a successor's first command", 2, () => nodeGone('SIGKILL')],
    ] as const) {
      const values: number[] = [];
      while (values.length < times) values.push(await measure());
      figures.push(
        { name: `${name}, p50`, value: median(values), unit: 'ms' },
        { name: `${name}, slowest`, value: Math.max(...values), unit: 'ms' },
      );
    }
    return figures;
  } finally {
    await team.close();
  }
};
