import { describe, expect, it } from 'vitest';
import { check } from '../../src/chaos/checks.ts';
import { soundEvidence } from './evidence.ts';

function verdictAfter(doctor): string[] {
  const evidence = soundEvidence();
  doctor(evidence);
  return check(evidence).map(({ kind, text }) => `${kind}: ${text}`);
}

const [FIRST, SHARE, SUCCESSOR] = [0, 1, 2];
const latePush = { at: 900, computer: 'node-1', commit: 'c1', branch: 'muster/t1' };

/** The successor's session goes on in a second process, which hears the last reply again. */
function resume({ engines }) {
  const heard = [{ at: 590, text: 'reply-2' }];
  engines.push({ ...engines[SUCCESSOR], from: 590, heard, answers: engines[SUCCESSOR].answers.splice(0) });
}

describe('the checker accepts', () => {
  it.each([
    ['work that is redone after a hand-over', () => {}],
    [
      'a late push by a holder that could have had a permit',
      (e) => {
        e.absences[0].from = 260;
        e.pushes.unshift(latePush);
      },
    ],
    [
      'a reply that a killed node delivers again',
      (e) => {
        resume(e);
        e.absences.push({ computer: 'node-2', how: 'killed', from: 560, to: 580 });
      },
    ],
    [
      'a stopped task without a result or a branch',
      (e) => {
        e.asked[0].job.stopped = true;
        Object.assign(e.tasks[0], { state: 'stopped', result: null });
        e.branches = [];
      },
    ],
  ])('%s', (_, doctor) => expect(verdictAfter(doctor)).toEqual([]));
});

describe('the checker finds', () => {
  it.each([
    ['a missing message', (e) => e.messages.pop(), /^lost: The confirmed message/],
    [
      'a message that is there twice',
      (e) => e.messages.push({ id: 'm9', text: 'job-1' }),
      /^doubled: The message/,
    ],
    ['a resend that was given another id', (e) => e.confirmed[0].ids.push('m9'), /^lost: The resend/],
    [
      'a second task for one message',
      (e) => e.tasks.push({ ...e.tasks[0], id: 't2' }),
      /^doubled: .* further task/,
    ],
    ['a missing task', (e) => e.tasks.pop(), /^lost: Its confirmed task/],
    ['a task that never ends', (e) => (e.tasks[0].state = 'waiting'), /^stuck: It is waiting/],
    ['a failed share', (e) => (e.tasks[0].cards[0].state = 'failed'), /^stuck: The share/],
    ['a result that no engine gave', (e) => (e.tasks[0].result = 'answer-x'), /^lost: job-1 is done, but no/],
    ["a share's result that no engine gave", (e) => e.engines[SHARE].answers.pop(), /^lost: job-1.a is done/],
    [
      'the result of a fenced holder',
      (e) => {
        e.tasks[0].result = 'answer-old';
        e.engines[FIRST].heard = e.engines[SUCCESSOR].heard.map(({ text }) => ({ at: 200, text }));
      },
      /^doubled: The result of job-1 was taken from node-1/,
    ],
    [
      'a twin that works without a grant',
      (e) => e.engines.push({ ...e.engines[FIRST], computer: 'twin-1', session: 'other' }),
      /^doubled: .* 2 sessions, on 1 grants/,
    ],
    [
      'a reply that the last session never got',
      (e) => e.engines[SUCCESSOR].heard.shift(),
      /^lost: .* "reply-1"/,
    ],
    [
      'a reply that came after the result',
      (e) => (e.engines[SUCCESSOR].heard[1].at = 700),
      /^lost: .* "reply-2"/,
    ],
    [
      "a share's result that the lead never got",
      (e) => e.engines[SUCCESSOR].heard.pop(),
      /^lost: .* "answer-share"/,
    ],
    ['replies out of order', (e) => e.engines[SUCCESSOR].heard.reverse(), /^lost: .* out of order/],
    [
      'a reply told twice',
      (e) => e.engines[FIRST].heard.push({ at: 220, text: 'reply-1' }),
      /^doubled: .* 2 times/,
    ],
    ['a reply told again on a resume, with no kill', resume, /^doubled: .* 2 times/],
    [
      'a push by a holder that was away since it answered',
      (e) => e.pushes.push(latePush),
      /^doubled: node-1 pushed/,
    ],
    [
      'a push by a holder that answered after it was succeeded',
      (e) => {
        e.absences = [];
        e.engines[FIRST].answers[0].at = 510;
        e.pushes.push(latePush);
      },
      /^doubled: node-1 pushed/,
    ],
    ['a missing branch', (e) => e.branches.pop(), /^lost: .* no branch/],
    ['a second branch', (e) => e.branches.push({ name: 'muster-t1-c1' }), /^doubled: .* further branch/],
    ['a branch of no task', (e) => e.branches.push({ name: 'muster/t2' }), /^doubled: .* no task/],
    ['a branch that was overwritten', (e) => (e.branches[0].commit = 'c1'), /^lost: Its card names/],
    ["a branch without a share's work", (e) => e.branches[0].files.pop(), /^lost: .* lacks job-1\/job-1.a-1/],
    [
      'a piece that was committed twice',
      (e) => e.branches[0].written.push('job-1/job-1-1'),
      /^doubled: .* several/,
    ],
    ['work that nobody takes over', (e) => e.faults[0].missed.push('a successor'), /^stuck: .* a successor/],
    ['a leftover', (e) => e.leftovers.push('A slot is held.'), /^stuck: A slot is held/],
    ['a crash', (e) => e.crashes.push({ who: 'hub-1', text: 'TypeError' }), /^stuck: hub-1 ended by itself/],
  ])('%s, and nothing else', (_, doctor, found) => {
    expect(verdictAfter(doctor)).toEqual([expect.stringMatching(found)]);
  });
});
