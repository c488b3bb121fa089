import { expect, it } from 'vitest';
import { draw } from '../../../scripts/draw-charts.js';
import { taskChart } from '../../../src/machines/task.ts';
import { leavesOf, transitionsOf } from '../../../src/web/inspector/moves.ts';
import { story } from '../../support/story.ts';

it('names the transition behind each state that a task reached', async () => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  const task = team.started('@build fix it', 'build/laptop');
  laptop.report(task, { type: 'working' });
  laptop.goSilent(task);
  laptop.claim(task);
  team.press('stop', task);

  const drawing = await draw(taskChart.machine);
  const taken = team.views.steps
    .after(`task.${task}`, 0, 50)
    .map((step) => transitionsOf(drawing, step).flatMap((each) => (each ? (each.guard ?? each.event) : [])));
  expect(taken).toEqual([
    ['open', 'hasTaker', 'nobodyIsPreferred'],
    ['isOffered'],
    ['isWorking'],
    ['isCurrentEpoch'],
    ['mayResume', 'isWorking'],
    ['stop'],
  ]);
});

it('finds every innermost state of parallel ones', () => {
  expect(leavesOf({ both: { left: 'idle', right: {} } })).toEqual(['both.left.idle', 'both.right']);
});
