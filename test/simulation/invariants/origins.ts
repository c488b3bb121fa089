import { isIn } from '../../../src/views/snapshots.ts';
import type { Simulation } from '../world/simulation.ts';

/** Judged by who stored the message, and not by what the task says of itself. */
export function onlyPeopleAndSchedulesMakeWork(sim: Simulation): void {
  const byAgents = new Set<string>();
  sim.on(
    'stored',
    ({ record }) => record.type === 'chat' && record.author !== 'owner' && byAgents.add(record.id),
  );
  sim.on('step', (record) => {
    const { actor, context } = record;
    if (actor.startsWith('task.') && byAgents.has(`m${context.id.slice(1)}`)) {
      if (!isIn(record, 'refused', 'new')) sim.fail(`An agent's word: its message made ${actor}.`);
      sim.count("mention from an agent's account refused");
    }
    if (context.lease?.steering.some(({ message }) => byAgents.has(message)))
      sim.fail(`An agent's word: its reply steers ${actor}.`);
  });
}

export function fiveFollowUpsOneLevelDeep(sim: Simulation): void {
  const parents = new Map<string, string>();
  sim.on('step', (record) => {
    const { id, request } = record.context;
    if (
      !record.actor.startsWith('task.') ||
      parents.has(id) ||
      request.origin?.type !== 'follow-up' ||
      isIn(record, 'refused')
    )
      return;
    const parent = request.origin.task;
    const opened = [...parents.set(id, parent).values()].filter((each) => each === parent).length;
    if (opened > 5) sim.fail(`Over five follow-ups: ${parent} has opened ${opened}.`);
    if (parents.has(parent)) sim.fail(`The follow-up ${parent} has opened one of its own.`);
    if (opened === 5) sim.count('task with all five follow-ups opened');
  });
}

/** Each run that came due has one task or one notice. */
export function noRunVanishesOrFiresTwice(sim: Simulation): void {
  const tasks = new Map<string, string>();
  const fired = new Map<string, number>();
  sim.on('step', ({ actor, context, event }, before) => {
    if (context.schedules?.length > 20)
      sim.fail(`Over twenty schedules: the channel has ${context.schedules.length}.`);
    if (context.schedules?.length === 20) sim.count('step with all twenty schedules');
    const origin = context.request?.origin;
    if (actor.startsWith('task.') && origin?.type === 'schedule') {
      const run = `${origin.id} ${origin.due}`;
      if ((tasks.get(run) ?? actor) !== actor && origin.due % 60_000 === 0)
        sim.fail(`Fired twice: the run ${run}.`);
      tasks.set(run, actor);
    }
    if (!actor.startsWith('schedule.') || !before) return;
    const passed = event.type === 'resume' ? 0 : (context.next - before.context.next) / 86_400_000;
    fired.set(actor, (fired.get(actor) ?? 0) + passed + Number(event.type === 'run'));
    if (fired.get(actor) !== context.counted)
      sim.fail(`${actor} counts ${context.counted} runs, where ${fired.get(actor)} came due.`);
  });
  sim.on('end', () => {
    for (const { actor, context } of sim.store.actors('schedule')) {
      const hasOutcome = ({ task, skipped }) =>
        task ? sim.store.actor(`task.${task}`) : context.notices.some(({ text }) => text.endsWith(skipped));
      if (context.runs.length < Math.min(10, context.counted) || !context.runs.every(hasOutcome))
        sim.fail(`A run of ${actor} has vanished.`);
    }
  });
}
