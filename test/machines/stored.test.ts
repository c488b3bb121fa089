// What users have stored must open in every later release. `stored/<kind>-<version>.json` holds the shape of
// each chart version and a record of each of its states. A released file never changes: add a migration,
// which raises the version, and run `WRITE_STORED=1 npm test -- stored` to write that version's file.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { matchesState } from 'xstate';
import { getStateNodes } from 'xstate/graph';
import { z } from 'zod';
import { step } from '../../src/actors/step.ts';
import { CHARTS } from '../../src/machines/charts.ts';
import { taskChart } from '../../src/machines/task.ts';
import { migrate, versionOf } from '../../src/protocol/chart.ts';
import { tour } from './tour.ts';

const DIR = fileURLToPath(new URL('stored/', import.meta.url));
const records = tour();

/** States that an actor leaves within the step that enters them. */
const NEVER_STORED = {
  channel: ['new'],
  agent: ['new'],
  task: ['delivered'],
  watch: ['open.watching.held.deciding', 'open.watching.interrupted', 'open.watching.dropped'],
  deploy: ['held.granted'],
  schedule: ['new'],
};

const pathOf = (node) => node.path.join('.');
const leaves = (chart) =>
  getStateNodes(chart.machine)
    .filter(({ type }) => type === 'atomic')
    .map(pathOf);
const timersIn = (node) => node.after.map(({ eventType }) => eventType);

const shapeOf = (chart) => ({
  states: leaves(chart),
  timers: [...new Set(getStateNodes(chart.machine).flatMap(timersIn))],
  context: z.toJSONSchema(chart.Context),
});

function sampled(chart) {
  const own = records.filter(({ actor }) => actor.startsWith(`${chart.kind}.`));
  return Object.fromEntries(
    leaves(chart).map((leaf) => [leaf, own.find(({ state }) => matchesState(leaf, state))]),
  );
}

/** Throws unless today's chart can go on from the record, with exactly the timers that its state has. */
function open(chart, record) {
  const { state, context } = migrate(chart, record);
  expect(chart.Context.parse(context)).toEqual(context);
  const restored = chart.machine.resolveState({ value: state, context });
  expect(restored.value).toEqual(state);
  const active = getStateNodes(chart.machine).filter((node) => matchesState(pathOf(node), state));
  expect(active.flatMap(timersIn)).toEqual(expect.arrayContaining(record.timers.map(({ type }) => type)));
  for (const timer of record.timers)
    expect(step(chart, { state, context, timers: record.timers }, timer, timer.due).type).toBe('accepted');
}

describe.each(CHARTS)('the $kind chart', (chart) => {
  const current = `${chart.kind}-${versionOf(chart)}.json`;
  if (process.env.WRITE_STORED && !existsSync(DIR + current)) {
    writeFileSync(DIR + current, `${JSON.stringify({ shape: shapeOf(chart), records: sampled(chart) })}\n`);
  }
  const files = readdirSync(DIR).filter((name) => name.startsWith(`${chart.kind}-`));
  const read = (name) => JSON.parse(readFileSync(DIR + name, 'utf8'));

  it('has not changed its states, delays or context without a migration', () => {
    expect(shapeOf(chart)).toEqual(read(current).shape);
  });

  it('has a record of every state that can be stored', () => {
    const unreached = Object.entries(sampled(chart)).filter(([, record]) => !record);
    expect(unreached.map(([state]) => state)).toEqual(NEVER_STORED[chart.kind] ?? []);
  });

  it('names every delay, so that changing one silences no stored timer', () => {
    expect(shapeOf(chart).timers.filter((type) => /^xstate\.after\.\d/.test(type))).toEqual([]);
  });

  it('opens the records of every version', () => {
    expect(files).toHaveLength(versionOf(chart));
    for (const name of files) for (const record of Object.values(read(name).records)) open(chart, record);
  });
});

it('notices a record that no longer fits', () => {
  const record = sampled(taskChart)['seeking.waiting'];
  open(taskChart, record);
  expect(() => open(taskChart, { ...record, state: 'renamed' })).toThrow(/renamed/);
  expect(() => open(taskChart, { ...record, state: 'held' })).toThrow(/held/);
  expect(() => open(taskChart, { ...record, context: { ...record.context, round: undefined } })).toThrow(
    /round/,
  );
  expect(() =>
    open(taskChart, { ...record, timers: [{ type: 'xstate.after.old.seeking', due: 1 }] }),
  ).toThrow(/expected/);
});
