// Replies are followed by their marks, from the person who posts them to the engines that take them in.

import { repliesIn } from '../../../src/machines/lease.ts';
import { splitAddress, taskOfPart } from '../../../src/protocol/ids.ts';
import { isIn } from '../../../src/views/snapshots.ts';
import { markIn } from '../workload.ts';
import type { Simulation } from '../world/simulation.ts';

export function steeringArrivesOnceAndInOrder(sim: Simulation): void {
  /** By mark. */
  const replies = new Map<string, { message: string; part: string }>();
  const marks = new Map<string, string>();
  const confirmed = new Set<string>();
  /** For each mark, those that had been confirmed before it was posted. */
  const earlier = new Map<string, string[]>();
  /** By session: the marks that it has had, and who ran it last. */
  const sessions = new Map<string, { had: string[]; run: unknown }>();
  const reviews = new Set<string>();
  const received = new Set<string>();
  const steeringOf = (part: string) =>
    repliesIn(sim.store.actor(part).context.lease.steering).map(({ message }) => marks.get(message));

  sim.on('posting', (mark) => earlier.set(mark, [...confirmed]));
  sim.on('posted', (mark, { steers }) => steers && confirmed.add(mark));
  sim.on('stored', ({ record }) => {
    if (record.type !== 'chat') return;
    const mark = markIn(record.text);
    marks.set(record.id, mark);
    if (record.sends[0]?.event.type === 'steer')
      replies.set(mark, { message: record.id, part: record.sends[0].to });
  });

  sim.on('engine started', ({ id, part, run }, tools) => {
    if (tools.review) reviews.add(id);
    // A watcher's session starts at the first reply that no earlier one has answered.
    const from = run.shift.link.state.wanted.leases.find((each) => each.part === part)?.duty?.duty
      .repliesFrom;
    if (!sessions.has(id)) sessions.set(id, { had: steeringOf(part).slice(0, from ?? 0), run });
  });
  sim.on('received', ({ id, part, run }, text) => {
    const mark = markIn(text);
    if (!replies.has(mark)) return;
    if (reviews.has(id)) sim.fail(`Steering reached a review of ${part}.`);
    const session = sessions.get(id);
    // A node that dies before it has saved an engine's receipt cannot know of it, and gives that reply again.
    if (session.run !== run && session.had.includes(mark)) session.had.length = session.had.indexOf(mark);
    session.run = run;
    if (session.had.includes(mark)) sim.fail(`Steering doubled: a session of ${part} had ${mark} twice.`);
    const due = steeringOf(part)[session.had.length];
    if (due !== mark) sim.fail(`Steering out of order: a session of ${part} had ${mark} in place of ${due}.`);
    const overtaken = earlier
      .get(mark)
      .find(
        (each) =>
          replies.get(each).part === part && replies.get(mark).part === part && !session.had.includes(each),
      );
    if (overtaken) sim.fail(`Steering out of order: ${mark} overtook ${overtaken} in ${part}.`);
    session.had.push(mark);
    received.add(`${taskOfPart(splitAddress(part).id)} ${mark}`);
    sim.count('reply taken in by an engine');
  });

  sim.on('step', (record) => {
    const { actor, event } = record;
    if (actor.startsWith('watch.')) {
      const skipped = steeringOf(actor)
        .slice(0, record.context.answered)
        .find((mark) => !received.has(`${taskOfPart(record.context.id)} ${mark}`));
      if (skipped) sim.fail(`Steering lost: ${actor} counts ${skipped} as answered, which no engine had.`);
    }
    const isOver = /^(task|share)\./.test(actor) && isIn(record, 'ended.done', 'prOpen', 'deploying');
    const finished = event.type === 'report' && isOver && event.reports.at(-1);
    if (!finished) return;
    const { had } = sessions.get(finished.result.split(' ').at(-1));
    const missed = steeringOf(actor).find((mark) => !had.includes(mark));
    if (missed) sim.fail(`Steering lost: ${actor} is done, by a session that never had ${missed}.`);
  });

  sim.on('end', () => {
    for (const [mark, { part }] of replies) {
      const task = taskOfPart(splitAddress(part).id);
      // A merge or a close ends the work whatever is unread, and a deploy takes no steering.
      if (!received.has(`${task} ${mark}`) && !sim.store.actor(`task.${task}`).context.handedOn)
        sim.fail(`Steering lost: no engine had ${mark}, a reply to ${part}.`);
    }
  });
}
