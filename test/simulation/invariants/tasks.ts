import { CHARTS } from '../../../src/machines/charts.ts';
import { taskAddress, taskOf } from '../../../src/protocol/ids.ts';
import { UPLINK } from '../../../src/protocol/uplink.ts';
import { isIn } from '../../../src/views/snapshots.ts';
import { markIn } from '../workload.ts';
import type { Simulation } from '../world/simulation.ts';

/** Judged by the tasks' own states as well as by their channel's count. */
export function tenPlacesAndTenShares(sim: Simulation): void {
  const placed = new Set<string>();
  sim.on('step', (record) => {
    const { actor, context } = record;
    if (actor.startsWith('task.') && isIn(record, 'seeking', 'held')) placed.add(actor);
    else placed.delete(actor);
    const counted = context.tasks?.filter(({ place }) => place === 'held').length ?? 0;
    if (Math.max(placed.size, counted) > 10)
      sim.fail(`Over ten places: ${placed.size} tasks are under way, and the channel counts ${counted}.`);
    if (context.shares?.length > 10) sim.fail(`Over ten shares: ${actor} has ${context.shares.length}.`);
    if (counted === 10) sim.count('step with all ten places taken');
    if (context.shares?.length === 10) sim.count('step with all ten shares given');
  });
}

/** However often a message is sent, it has one task, and each sending is told the same. */
export function oneTaskPerMessage(sim: Simulation): void {
  const answers = new Map<string, string>();
  const mentions = new Map<string, string>();
  const opened = new Map<string, number>();
  sim.on('posted', (mark, { message, task }) => {
    const answer = `${message} ${task}`;
    if ((answers.get(mark) ?? answer) !== answer)
      sim.fail(`${mark} was answered with ${answers.get(mark)} and with ${answer}.`);
    answers.set(mark, answer);
  });
  sim.on('stored', ({ record }) => {
    if (record.type !== 'chat' || record.sends[0]?.event.type !== 'mention') return;
    const mark = markIn(record.text) ?? record.id;
    if ((mentions.get(mark) ?? record.id) !== record.id)
      sim.fail(`Two tasks: ${mark} was stored under two ids.`);
    mentions.set(mark, record.id);
  });
  sim.on('step', ({ actor, context: { createdAt } }) => {
    if (!createdAt || !actor.startsWith('task.')) return;
    if ((opened.get(actor) ?? createdAt) !== createdAt) sim.fail(`Two tasks: ${actor} was opened twice.`);
    opened.set(actor, createdAt);
  });
  sim.on('end', () => {
    const tasks = sim.store.actors('task').filter(({ context }) => context.request.origin === null).length;
    const silent = [...mentions.values()].find((message) => !opened.has(taskAddress(taskOf(message))));
    if (silent || tasks !== mentions.size)
      sim.fail(`${mentions.size} mentions ended in ${tasks} tasks and refusals.`);
  });
}

/** No step throws. In a thorough history, all that is stored and told fits its schema. */
export function recordsAreSound(sim: Simulation): void {
  sim.on('stored', ({ record }) => {
    if (record.type === 'parked') sim.fail(`A step of ${record.letter.to} threw: ${record.error}`);
  });
  if (!sim.thorough) return;
  const check = (schema, value) => {
    const { error } = schema.safeParse(value);
    if (error) sim.fail(`Against its schema: ${error.message}`);
  };
  sim.on('step', ({ actor, context }) =>
    check(CHARTS.find(({ kind }) => actor.startsWith(`${kind}.`)).Context, context),
  );
  sim.on('answered', (_speaker, verb, request, answer) => {
    check(UPLINK[verb].request, request);
    check(UPLINK[verb].answer, answer);
  });
}

/** A task deletes its own bundles as it ends. The hubs' tidying is only for what lands after that. */
export function everyShelfIsPurged(sim: Simulation): void {
  const [used, purged] = [new Set<string>(), new Set<string>()];
  sim.on('blob', (owner) => {
    const [kind, id] = owner.split('.');
    if (kind === 'shelf') used.add(`${kind}.${id}`);
  });
  sim.on('step', ({ sends }) =>
    sends.forEach(({ event }) => event.type === 'purge' && purged.add(event.owner)),
  );
  sim.on('end', () => {
    for (const shelf of used) if (!purged.has(shelf)) sim.fail(`Its task never purged ${shelf}.`);
  });
}
