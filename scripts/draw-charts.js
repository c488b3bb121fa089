// Lays out every state chart at build time, so that the page needs neither XState nor a layout engine.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { runnerImport } from 'vite';
import writeFileAtomic from 'write-file-atomic';
import { getStateNodes, toDirectedGraph } from 'xstate/graph';
import { layOut } from './chart-layout.js';
import { root } from './sources.js';

/** @import { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate' */
/** @import { DirectedGraphNode } from 'xstate/graph' */
/** @import { Drawing, Transition, Way } from '../src/web/inspector/drawing.ts' */

const MODULE = 'virtual:drawings';

/** In pixels, for the fonts in `chart.css`. Their widths are generous, since the reader's font may differ. */
const STATE = { letter: 9.3, padding: 22, height: 34 };
const LABEL = { letter: 6.6, padding: 10, line: 15 };

const pathOf = (/** @type {AnyStateNode} */ state) => state.path.join('.');

/** @param {unknown} named A guard or an action. */
const nameOf = (named) =>
  typeof named === 'string' ? named : String(/** @type {{ type?: string }} */ (named).type ?? 'inline');

/**
 * @param {number} delay
 * @returns {string}
 */
function spoken(delay) {
  const units = /** @type {const} */ ([
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['min', 60_000],
    ['s', 1000],
  ]);
  const [unit, size] = units.find(([, each]) => delay >= each) ?? ['ms', 1];
  const whole = `${Math.floor(delay / size)} ${unit}`;
  return delay % size === 0 ? whole : `${whole} ${spoken(delay % size)}`;
}

/**
 * @param {AnyStateMachine} machine
 * @param {AnyTransitionDefinition} transition
 */
function triggerOf(machine, transition) {
  if (!('delay' in transition)) return transition.eventType;
  const delay = machine.implementations.delays[String(transition.delay)] ?? transition.delay;
  return `after ${typeof delay === 'number' ? spoken(delay) : String(transition.delay)}`;
}

/**
 * @param {AnyStateMachine} machine
 * @param {DirectedGraphNode} node
 * @returns {Transition[]}
 */
function transitionsIn(machine, { stateNode, edges, children }) {
  // The graph leaves out transitions that need no event.
  const own = [...new Set(edges.map(({ transition }) => transition)), ...(stateNode.always ?? [])];
  return [
    ...own.map((transition, index) => ({
      id: `${pathOf(stateNode)}:${index}`,
      source: pathOf(stateNode),
      target: transition.target?.[0] ? pathOf(transition.target[0]) : null,
      event: transition.eventType,
      trigger: triggerOf(machine, transition),
      guard: transition.guard ? nameOf(transition.guard) : null,
      actions: transition.actions.map(nameOf),
    })),
    ...children.flatMap((child) => transitionsIn(machine, child)),
  ];
}

const contains = (/** @type {string} */ outer, /** @type {string} */ inner) =>
  outer === '' || `${inner}.`.startsWith(`${outer}.`);

/** More arrows than this with one label and one target say nothing that a note does not, and crowd out the rest. */
const MOST_ALIKE = 5;

/**
 * An arrow joins two states of which neither is in the other.
 * @type {(transition: Transition, all: Transition[]) => boolean}
 */
const isDrawn = ({ source, target, trigger, guard }, all) =>
  target !== null &&
  !contains(source, target) &&
  !contains(target, source) &&
  all.filter((other) => other.target === target && other.trigger === trigger && other.guard === guard)
    .length <= MOST_ALIKE;

/**
 * A first state that is left only by an event that holds everywhere would stand apart, so it gets that arrow.
 * @type {(machine: AnyStateMachine, drawn: Transition[], all: Transition[]) => Transition[]}
 */
function wayOutOfStart(machine, drawn, all) {
  const start = String(machine.root.initial.target[0]?.key);
  const way = all.find(({ source, target }) => source === '' && target !== null && !contains(start, target));
  if (!way || drawn.some(({ source }) => contains(start, source))) return [];
  return [{ ...way, id: `${start}:start`, source: start }];
}

const linesOf = (/** @type {Transition} */ { trigger, guard }) => [
  ...(trigger || !guard ? [{ text: trigger || 'always', guard: false }] : []),
  ...(guard ? [{ text: `[${guard}]`, guard: true }] : []),
];

/** @param {Transition} transition */
function arrowOf(transition) {
  const lines = linesOf(transition);
  const width = Math.max(...lines.map(({ text }) => text.length)) * LABEL.letter + LABEL.padding;
  return {
    ...transition,
    target: String(transition.target),
    label: { width, height: lines.length * LABEL.line + 4 },
  };
}

/** @param {AnyStateNode} state */
const stateOf = (state) => ({
  path: pathOf(state),
  name: state.key,
  description: state.description ?? null,
  initial: state.parent?.initial.target.includes(state) ?? false,
  compound: Object.keys(state.states).length > 0,
  width: state.key.length * STATE.letter + STATE.padding,
  height: STATE.height,
});

/** A laptop shows a drawing up to this size with its labels still readable. */
const AT_A_GLANCE = { width: 1050, height: 700 };

/** An outline that must be shrunk further than this to fit is hard to read. */
const LEAST_SCALE = 0.8;

/**
 * The usual layout or, if that is too large, the best of those with stacks of compound states turned into rows.
 * @param {Parameters<typeof layOut>[0]} states
 * @param {Parameters<typeof layOut>[1]} ways
 */
async function fittingLayout(states, ways) {
  const scaleOf = (/** @type {Awaited<ReturnType<typeof layOut>>} */ { size }) =>
    Math.min(AT_A_GLANCE.width / size.width, AT_A_GLANCE.height / size.height);
  const parents = states.filter(({ compound }) => compound).map(({ path }) => path.replace(/\.?[^.]+$/, ''));
  const stacks = new Set(parents.filter((parent, index) => parent && parents.indexOf(parent) < index));
  /** @type {string[][]} */
  const choices = [[]];
  for (const stack of stacks) choices.push(...choices.map((turned) => [...turned, stack]));
  let best = await layOut(states, ways);
  for (const turned of scaleOf(best) < LEAST_SCALE ? choices.slice(1) : []) {
    const layout = await layOut(states, ways, turned);
    if (scaleOf(layout) > scaleOf(best)) best = layout;
  }
  return best;
}

/**
 * Of the states around the two ends of a transition, the pair that are siblings.
 * @param {{ source: string, target: string }} ends
 */
function lifted({ source, target }) {
  const [from, to] = [source.split('.'), target.split('.')];
  const depth = from.findIndex((key, index) => key !== to[index]) + 1;
  return { source: from.slice(0, depth).join('.'), target: to.slice(0, depth).join('.') };
}

/**
 * @param {ReturnType<typeof stateOf>[]} states
 * @param {ReturnType<typeof arrowOf>[]} arrows
 */
async function outlineOf(states, arrows) {
  /** @type {Map<string, Omit<Way, 'points'>>} */
  const ways = new Map();
  for (const arrow of arrows) {
    const ends = lifted(arrow);
    const id = `${ends.source}>${ends.target}`;
    ways.set(id, { id, ...ends, transitions: [...(ways.get(id)?.transitions ?? []), arrow.id] });
  }
  // The way there and the way back share a line, which then has two heads.
  const backOf = (/** @type {Omit<Way, 'points'>} */ { source, target }) => `${target}>${source}`;
  const isBack = (/** @type {Omit<Way, 'points'>} */ way) => ways.has(backOf(way)) && backOf(way) < way.id;
  const layout = await fittingLayout(
    states,
    [...ways.values()].filter((way) => !isBack(way)),
  );
  return {
    ...layout.size,
    states: states.map((state) => ({ ...state, ...layout.boxOf(state.path) })),
    ways: [...ways.values()].map((way) => ({
      ...way,
      points: isBack(way) ? layout.pointsOf(backOf(way)).toReversed() : layout.pointsOf(way.id),
    })),
  };
}

/**
 * @param {AnyStateMachine} machine
 * @returns {Promise<Drawing>}
 */
export async function draw(machine) {
  const states = getStateNodes(machine).map(stateOf);
  const transitions = transitionsIn(machine, toDirectedGraph(machine.root));
  const own = transitions.filter((transition) => isDrawn(transition, transitions));
  const arrows = [...own, ...wayOutOfStart(machine, own, transitions)].map(arrowOf);
  // A layout takes seconds, and most builds change no chart.
  const tools = ['scripts/draw-charts.js', 'scripts/chart-layout.js', 'node_modules/elkjs/package.json'];
  const key = JSON.stringify([
    states,
    transitions,
    tools.map((file) => readFileSync(path.join(root, file), 'utf8')),
  ]);
  const kept = path.join(root, '.cache', `drawing-${createHash('sha256').update(key).digest('hex')}.json`);
  if (existsSync(kept)) return JSON.parse(readFileSync(kept, 'utf8'));

  const layout = await layOut(states, arrows);
  const isLarge = layout.size.width > AT_A_GLANCE.width || layout.size.height > AT_A_GLANCE.height;
  const drawing = {
    ...layout.size,
    outline: isLarge ? await outlineOf(states, arrows) : null,
    states: states.map((state) => ({ ...state, ...layout.boxOf(state.path) })),
    listed: transitions.filter((transition) => !isDrawn(transition, transitions)),
    drawn: arrows.map((arrow) => ({
      ...arrow,
      points: layout.pointsOf(arrow.id),
      label: { ...layout.boxOf(arrow.id), lines: linesOf(arrow) },
    })),
  };
  await mkdir(path.dirname(kept), { recursive: true });
  await writeFileAtomic(kept, JSON.stringify(drawing));
  return drawing;
}

/** @type {import('vite').Plugin} */
export const drawings = {
  name: 'drawings',
  resolveId: (id) => (id === MODULE ? `\0${MODULE}` : null),
  async load(id) {
    if (id !== `\0${MODULE}`) return null;
    const { module } = await runnerImport(path.join(root, 'src/machines/charts.ts'), { root });
    const { CHARTS } = /** @type {typeof import('../src/machines/charts.ts')} */ (module);
    const all = await Promise.all(CHARTS.map(async ({ kind, machine }) => [kind, await draw(machine)]));
    return `export default ${JSON.stringify(Object.fromEntries(all))};`;
  },
};
