import { describe, expect, it } from 'vitest';
import { check } from '../../src/chaos/checks.ts';
import { ran, soundEvidence } from './evidence.ts';

function verdictAfter(doctor): string[] {
  const evidence = soundEvidence();
  doctor(evidence);
  return check(evidence).map(({ kind, text }) => `${kind}: ${text}`);
}

const [FIRST, SHARE, SUCCESSOR, FIX, REVIEW, CONFIRMATION] = [0, 1, 2, 3, 4, 5];
const latePush = { at: 900, computer: 'node-1', commit: 'c1', branch: 'muster/t1' };

/** The successor's session goes on in a second process, which hears the last reply again. */
function resume({ engines }) {
  const heard = [{ at: 590, text: 'reply-2' }];
  engines.push({ ...engines[SUCCESSOR], from: 590, heard, answers: engines[SUCCESSOR].answers.splice(0) });
}

const intervene = ({ asked }, type: string, at: number, about = '') =>
  asked[0].interventions.push({ type, at, about });
const deployAgain = ({ deploys }) =>
  deploys.push(ran('node-1', 'c/staging', 1900, { task: 't1', commit: 'm1' }));

/** Another task is merged afterwards, and deployed to the same target. */
function deployNewer({ pushes, merges, deploys }, from: number, target = 'c/staging') {
  pushes.push({ at: 1000, computer: 'node-2', commit: 'c9', branch: 'muster/t9' });
  merges.push({ at: 1550, computer: 'node-3', commit: 'm2', head: 'c9' });
  deploys.push(ran('node-1', target, from, { task: 't9', commit: 'm2' }));
  deploys.sort((a, b) => a.from - b.from);
}

function retryBehindNewer(e) {
  e.deploys = [];
  deployNewer(e, 1600);
  intervene(e, 'retry', 1800, 'A newer commit, m2, was sent to staging and did not go through.');
}

function stop(e) {
  e.asked[0].job.stopped = true;
  Object.assign(e.tasks[0], { state: 'stopped', result: null });
  Object.assign(e, { branches: [], deploys: [], tenures: e.tenures.slice(0, -1) });
}

/** The watcher fixed nothing, and the watcher alone reviewed. */
function needNoFix(e) {
  e.asked[0].job.flawed = false;
  e.branches[0].sessions.pop();
  e.engines.splice(CONFIRMATION);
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
        stop(e);
        e.merges = [];
      },
    ],
    ['one review where nothing was fixed', needNoFix],
    ['a reply that the watcher got', (e) => e.engines[FIX].heard.push(e.engines[SUCCESSOR].heard.shift())],
    [
      'a reply that is marked as too late for the merge',
      (e) => {
        e.engines[SUCCESSOR].heard.shift();
        e.messages[0] = { id: 'm1', text: 'reply-1', steering: 'missed' };
      },
    ],
    [
      'an unreviewed merge that a person ordered',
      (e) => {
        e.engines.splice(REVIEW);
        intervene(e, 'merge', 1450, 'c3');
      },
    ],
    [
      'a new deploy after a release and a retry',
      (e) => {
        e.deploys[0].answers = [];
        intervene(e, 'release', 1800);
        intervene(e, 'retry', 1850);
        e.tenures.push({ part: 'job-1.deploy-2', agent: 'a1', at: 1860 });
        deployAgain(e);
      },
    ],
    [
      'a command that showed itself only after its release',
      (e) => {
        intervene(e, 'release', e.deploys[0].from - 2);
        intervene(e, 'retry', e.deploys[0].from - 1);
        e.tenures.push({ part: 'job-1.deploy-2', agent: 'a1', at: 1860 });
        deployAgain(e);
      },
    ],
    [
      'a retry behind a newer deploy that was cut short',
      (e) => {
        retryBehindNewer(e);
        e.deploys[0].answers = [];
      },
    ],
    [
      'a deploy that a newer one made needless',
      (e) => {
        e.deploys = [];
        deployNewer(e, 1600);
      },
    ],
    [
      'an outcome that stays unknown because a twin took the lease',
      (e) => {
        e.faults.push({ kind: 'duplicated', target: 'node-1', from: 1710, to: 1730, missed: [] });
        intervene(e, 'release', 1800);
      },
    ],
    ['deploys to two targets at once', (e) => deployNewer(e, 1690, 'd/staging')],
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
    [
      'a fix by an agent that was never the watcher',
      (e) => (e.tenures[3].agent = 'a1'),
      /^doubled: node-3 pushed/,
    ],
    [
      'an author who was granted the watch',
      (e) => e.tenures.splice(3, 0, { part: 'job-1.watch', agent: 'a2', at: 660 }),
      /^doubled: node-2 watched its own/,
    ],
    [
      'an author who ran a fix',
      (e) => e.engines.push(ran('node-2', 'job-1.fix', 800)),
      /^doubled: node-2 watched its own/,
    ],
    [
      'an author who reviewed, with no fix to confirm',
      (e) => {
        needNoFix(e);
        e.engines.push(ran('node-2', 'job-1.review', 1400, { commit: 'c3' }));
      },
      /^doubled: node-2 watched its own/,
    ],
    ['a merge without a review', (e) => e.engines.splice(REVIEW), /^lost: .* nobody had reviewed/],
    [
      'a merge whose reviews were of another commit',
      (e) => e.engines.slice(REVIEW).forEach((run) => (run.commit = 'c2')),
      /^lost: .* nobody had reviewed/,
    ],
    ['a merge before its review', (e) => (e.merges[0].at = 1210), /^lost: .* nobody had reviewed/],
    [
      'a merge of another commit than a person ordered',
      (e) => {
        e.engines.splice(REVIEW);
        intervene(e, 'merge', 1450, 'c2');
      },
      /^lost: .* nobody had reviewed/,
    ],
    ['a fix that nobody confirmed', (e) => e.engines.splice(CONFIRMATION), /^lost: .* only its own writer/],
    [
      'work that only its author approved',
      (e) => e.engines.splice(REVIEW, 1),
      /^lost: .* only its own writer/,
    ],
    [
      'a merge whose check fails',
      (e) => {
        needNoFix(e);
        e.asked[0].job.flawed = true;
        e.engines.splice(FIX, 1);
        e.pushes = [{ ...e.pushes[0], commit: 'c3' }];
      },
      /^lost: .* whose check fails/,
    ],
    [
      'a second merge',
      (e) => e.merges.push({ ...e.merges[0], commit: 'm2' }),
      /^doubled: It was merged 2 times/,
    ],
    ['a stopped task that was merged', stop, /^doubled: It was merged 1 times/],
    [
      'a task that is done without a merge',
      (e) => {
        e.asked[0].job.deploys = false;
        Object.assign(e, { merges: [], deploys: [], tenures: e.tenures.slice(0, -1) });
      },
      /^lost: .* never merged/,
    ],
    ['merged work that the base has lost', (e) => e.baseFiles.pop(), /^lost: The base lacks/],
    [
      'a merge of no task',
      (e) => e.merges.push({ commit: 'm2', head: 'c9' }),
      /^doubled: .* no task had pushed/,
    ],
    ['a deploy that ran twice', deployAgain, /^doubled: node-1 ran its deploy again/],
    [
      'an outcome that was not reported',
      (e) => intervene(e, 'release', 1800),
      /^lost: node-1 never reported/,
    ],
    ['a deploy that never ran', (e) => e.deploys.pop(), /^lost: .* no deploy of it/],
    [
      'a deploy that was cut short, and counted as done',
      (e) => e.deploys[0].answers.pop(),
      /^lost: .* no deploy of it/,
    ],
    ['a deploy of unmerged work', (e) => (e.deploys[0].commit = 'c3'), /^lost: .* no merge of its work/],
    [
      'a deploy without permission',
      (e) => (e.deploys[0].computer = 'node-2'),
      /^doubled: .* without permission/,
    ],
    ['two deploys at once', (e) => deployNewer(e, 1720), /^doubled: .* while another deploy ran/],
    ['an older commit after a newer', (e) => deployNewer(e, 1600), /^lost: .* after a newer commit/],
    [
      'a deploy that the task did not ask for',
      (e) => (e.asked[0].job.deploys = false),
      /^doubled: .* nobody asked for/,
    ],
    [
      'a further deploy with no retry',
      (e) => e.tenures.push({ part: 'job-1.deploy-2' }),
      /^doubled: .* nobody asked for/,
    ],
    ['a further watch', (e) => e.tenures.push({ part: 'job-1.watch-2' }), /^doubled: .* further watch/],
    [
      "a watcher's share",
      (e) => e.tasks[0].cards.push({ role: 'share', state: 'stopped', title: 'job-1.unasked' }),
      /^doubled: Its watcher gave a share/,
    ],
    [
      'a retry that no lost deploy explains',
      (e) => intervene(e, 'retry', 800, 'Refused.'),
      /^stuck: It needed a person. Refused/,
    ],
    [
      'a retry behind a newer deploy that ended well',
      retryBehindNewer,
      /^stuck: It needed a person. A newer/,
    ],
    ['work that nobody takes over', (e) => e.faults[0].missed.push('a successor'), /^stuck: .* a successor/],
    ['a leftover', (e) => e.leftovers.push('A slot is held.'), /^stuck: A slot is held/],
    ['a crash', (e) => e.crashes.push({ who: 'hub-1', text: 'TypeError' }), /^stuck: hub-1 ended by itself/],
  ])('%s, and nothing else', (_, doctor, found) => {
    expect(verdictAfter(doctor)).toEqual([expect.stringMatching(found)]);
  });
});
