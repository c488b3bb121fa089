import './world/edges.ts';
import { describe, expect, it } from 'vitest';
import { CHARTS } from '../../src/machines/charts.ts';
import { MINUTE } from '../../src/protocol/limits.ts';
import { WEATHER } from './faults.ts';
import { runHistory } from './history.ts';
import { MIXES } from './mixes.ts';
import { SABOTAGE, sabotaged } from './sabotage.ts';
import { TRAFFIC } from './world/network.ts';

const { SEED, FIRST_SEED = '1', HISTORIES = '2000' } = process.env;
const USUAL_HISTORIES = 2000;
const CONTROL_HISTORIES = 300;

const seeds = (count: number, first = 1) => Array.from({ length: count }, (_, index) => first + index);

/** A state that is always left at once is never stored. */
function leavesOf(node): string[] {
  if (node.always?.some(({ guard }) => !guard)) return [];
  return node.type === 'atomic' ? [node.path.join('.')] : Object.values(node.states).flatMap(leavesOf);
}

/** Histories in which none of this happened would prove little. */
const MUST_OCCUR = [
  ...new Set(Object.values(MIXES).flatMap(({ deeds, faults }) => Object.keys({ ...deeds, ...faults }))),
  ...Object.keys(WEATHER),
  ...TRAFFIC.map((kind) => `${kind} reordered`),
  ...CHARTS.flatMap(({ kind, machine }) => leavesOf(machine.root).map((path) => `${kind}: ${path}`)),
  'every push dropped',
  'letters left by a dead hub',
  'message resent',
  'hand-over',
  'lease passed to another run',
  'permit asked by a former holder',
  'effect after a permit',
  'reply taken in by an engine',
  'step with all ten places taken',
  'step with all ten shares given',
  'step with all twenty schedules',
  'task with all five follow-ups opened',
  "mention from an agent's account refused",
  'merge on an order',
  'merge by a watcher',
  'merge of a confirmed fix',
  'comment acted on',
  'deploy command',
  'deploy superseded',
  'trim',
  'step',
];

async function traceOf(seed: number): Promise<string[]> {
  const lines: string[] = [];
  await runHistory(seed, { onTrace: (line) => lines.push(line) });
  return lines;
}

function replay() {
  it(`replays seed ${SEED}`, async () => {
    const trace = await traceOf(Number(SEED));
    process.stdout.write(`${trace.join('\n')}\n`);
    expect(trace.filter((line) => line.includes('VIOLATION'))).toEqual([]);
  });
}

function explore() {
  it(`keeps every promise in ${HISTORIES} histories`, { timeout: Number(HISTORIES) * 1000 }, async () => {
    const counts = new Map<string, number>();
    const failures: string[] = [];
    for (const seed of seeds(Number(HISTORIES), Number(FIRST_SEED))) {
      const violation = await runHistory(seed, { counts });
      if (violation) failures.push(`${violation} Replay it: SEED=${seed} npm test -- simulation`);
      if (failures.length === 10) break;
    }
    expect(failures).toEqual([]);

    process.stdout.write(`${MUST_OCCUR.map((name) => `${name} ${counts.get(name) ?? 0}`).join(', ')}\n`);
    const expected = Number(HISTORIES) >= USUAL_HISTORIES ? MUST_OCCUR : ['step'];
    expect(expected.filter((name) => !counts.has(name))).toEqual([]);
  });

  it('gives the same trace for the same seed, whatever ran before, and another for another', async () => {
    const traces = [];
    for (const seed of [...seeds(10), ...seeds(10).reverse()]) traces.push((await traceOf(seed)).join('\n'));
    expect(traces.slice(0, 10)).toEqual(traces.slice(10).reverse());
    expect(new Set(traces).size).toBe(10);
  });

  it.each(Object.entries(SABOTAGE))('fails without %s', { timeout: 30 * MINUTE }, async (_, control) => {
    const options = sabotaged(control);
    let violation = null;
    for (const seed of seeds(CONTROL_HISTORIES)) if ((violation = await runHistory(seed, options))) break;
    expect(violation).toMatch(control.breaks);
  });
}

// oxlint-disable-next-line vitest/valid-describe-callback
describe('the simulation', SEED ? replay : explore);
