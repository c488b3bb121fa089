import { describe, expect, it } from 'vitest';
import { createMachine } from 'xstate';
import { getStateNodes } from 'xstate/graph';
import { pictureOf } from '../../scripts/chart-picture.js';
import { draw } from '../../scripts/draw-charts.js';
import { CHARTS } from '../../src/machines/charts.ts';

const within = ({ x, y }, box, slack = 0) =>
  x >= box.x - slack &&
  x <= box.x + box.width + slack &&
  y >= box.y - slack &&
  y <= box.y + box.height + slack;
const onBorder = (point, box) => within(point, box, 2) && !within(point, box, -2);
const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Shapes that no chart has yet. */
const unusual = createMachine({
  initial: 'outer',
  states: {
    outer: {
      initial: 'first',
      on: { DOWN: '.second.deep', AGAIN: { target: 'outer', reenter: true } },
      states: {
        first: { on: { UP: '#around', NEXT: 'second' } },
        second: { initial: 'deep', states: { deep: { after: { 1500: '#both' } } } },
      },
      id: 'around',
    },
    both: { id: 'both', type: 'parallel', states: { left: {}, right: {} } },
  },
});

describe.each([...CHARTS, { kind: 'unusual', machine: unusual }])(
  'the drawing of the $kind chart',
  ({ machine }) => {
    it('has every state and every transition', async () => {
      const { states, drawn, listed } = await draw(machine);
      const nodes = getStateNodes(machine);
      expect(states.map(({ path }) => path)).toEqual(nodes.map(({ path }) => path.join('.')));
      const transitions = [machine.root, ...nodes].flatMap((node) =>
        [...node.transitions.values(), node.always ?? []].flat(),
      );
      const own = drawn.filter(({ id }) => !id.endsWith(':start'));
      expect(own.length + listed.length).toBe(transitions.length);
      expect(drawn.map(({ source }) => source.split('.')[0])).toContain(machine.config.initial);
    });

    it('joins each arrow to its own states', async () => {
      const { states, drawn } = await draw(machine);
      const boxOf = (path) => states.find((state) => state.path === path);
      const astray = drawn.filter(
        ({ source, target, points }) =>
          !onBorder(points[0], boxOf(source)) || !onBorder(points.at(-1), boxOf(target)),
      );
      expect(astray).toEqual([]);
    });

    it('hides no state or label behind another', async () => {
      const { states, drawn } = await draw(machine);
      const boxes = [...states.filter(({ compound }) => !compound), ...drawn.map(({ label }) => label)];
      expect(boxes.filter((box) => boxes.some((other) => other !== box && overlap(box, other)))).toEqual([]);
    });
  },
);

it.each(CHARTS)(
  'has the $kind chart of today in the docs, which `npm run charts` draws',
  async ({ kind, machine }) => {
    await expect(pictureOf(await draw(machine))).toMatchFileSnapshot(`../../docs/images/charts/${kind}.svg`);
  },
);

it('names events, guards, delays and descriptions', async () => {
  const { states, drawn, listed } = await draw(CHARTS.find(({ kind }) => kind === 'task').machine);
  expect(drawn).toContainEqual(
    expect.objectContaining({
      source: 'held',
      target: 'seeking.lost',
      trigger: 'silence',
      guard: 'isCurrentEpoch',
    }),
  );
  expect(drawn.map(({ trigger }) => trigger)).toEqual(
    expect.arrayContaining(['after 2 s', 'after 6 d 23 h']),
  );
  expect(listed).toContainEqual(
    expect.objectContaining({ source: '', event: 'stop', target: 'ended.stopped' }),
  );
  expect(states.find(({ path }) => path === 'seeking.lost').description).toMatch(/lease expired/);
});
