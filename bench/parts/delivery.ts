import path from 'node:path';
import type { Task } from '../../src/protocol/resources.ts';
import { commitFiles, createRemote, createRepository, git } from '../../test/support/repository.ts';
import { startTeam } from '../../test/support/team.ts';
import { type Figure, median, type Part, sample, timed } from '../figures.ts';

const FILES = { small: 100, large: 10_000 };

const STAGES: [string, (task: Task) => boolean][] = [
  ['posted to pull request open', ({ pullRequest }) => pullRequest !== null],
  ['then checked, reviewed and merged', ({ pullRequest }) => pullRequest?.state === 'merged'],
  ['then deployed', ({ state }) => state === 'done'],
];

async function measure(files: number, samples: number): Promise<Figure[]> {
  const team = await startTeam({ node: false });
  try {
    const content = Object.fromEntries(
      Array.from({ length: files }, (_, index) => [`src/${index % 100}/${index}.js`, `${index}\n`]),
    );
    const origin = createRepository(path.join(team.scratch.dir, 'origin'), content);
    const remote = createRemote(origin, path.join(team.scratch.dir, 'core.git'));
    await team.api.call('addProject', { channel: 'general', tag: 'core', dirs: ['~/core'], check: 'true' });
    const [writer, watcher] = [
      await team.addComputer('writer', 'one'),
      await team.addComputer('watcher', 'one'),
    ];
    for (const computer of [writer, watcher]) {
      git(computer.userHome, 'clone', '--quiet', remote, 'core');
      await computer.json('node', 'grant', path.join(computer.userHome, 'core'));
    }
    await watcher.json('node', 'set', 'pull-requests', 'merge');
    await watcher.json('node', 'target', 'add', 'general', 'core', 'staging', '--', 'true');
    await team.api.call('setRole', {
      channel: 'general',
      tag: 'core',
      agent: watcher.agent,
      role: 'allowed',
      deploy: true,
    });

    let count = 0;
    const runs = await sample(samples, async () => {
      const byHand = await timed(() => {
        const clone = path.join(team.scratch.dir, `clone-${++count}`);
        git(team.scratch.dir, 'clone', '--quiet', remote, clone);
        commitFiles(clone, { [`by-hand-${count}`]: '' });
        git(clone, 'push', '--quiet');
      });
      const asked = team.ask(
        `@writer [core]\n!sh touch file-${count}\n!tool request_deploy {"target":"staging"}`,
      );
      const stages: number[] = [];
      for (const [, reached] of STAGES)
        stages.push(await timed(async () => team.reaches(await asked, reached)));
      return { byHand, stages };
    });
    return STAGES.map(([name], index) => ({
      name: `${name}, ${files} files, p50`,
      value: median(runs.map(({ stages }) => Number(stages[index]))),
      unit: 'ms',
      against: { name: 'clone, commit and push', value: median(runs.map(({ byHand }) => byHand)) },
    }));
  } finally {
    await team.close();
  }
}

/** A change's whole way on plain git, with two agents and commands that take no time. */
export const delivery: Part = async (_, { samples }) => [
  ...(await measure(FILES.small, Math.ceil(samples / 10))),
  ...(await measure(FILES.large, Math.ceil(samples / 30))),
];
