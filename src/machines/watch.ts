// A pull request, until it is merged or closed. Its watcher is given one duty at a time, which `watch-duty.ts`
// picks. `lease-states.ts` has the inside of seeking and held, and `watch-setup.ts` what each name does.

import type { Chart } from '../protocol/chart.ts';
import type { Duty, PullNews } from '../protocol/duty.ts';
import { WatchEvent } from '../protocol/events.ts';
import { ignored, refused } from './effects.ts';
import { fenced, held, leaseEvents, seeking } from './lease-states.ts';
import { needs, tellChannel } from './listing.ts';
import { inEra } from './part.ts';
import { blankWatch, WatchContext } from './watch-context.ts';
import { tellTask, watchSetup } from './watch-setup.ts';

const whenDutyIs = <const Target>(duty: Duty['type'] | 'first-check', target: Target) =>
  ({ guard: { type: 'dutyIs', params: duty }, target }) as const;
const decideAgain = { always: { guard: 'dutyIsOver', actions: 'takeNextDuty', target: 'deciding' } } as const;

const lapse = { aWeek: { actions: tellTask(({ run }) => ({ type: 'watch-lapsed', run })) } } as const;
const headMoved = refused('The pull request has a newer commit. Look at it first.');

const machine = watchSetup.createMachine({
  id: 'watch',
  context: blankWatch(''),
  initial: 'new',
  on: {
    ...leaseEvents,
    standing: { actions: 'takeStanding' },
    run: [
      { guard: 'isNewerStart', actions: ['takeRun', 'forgetOrder', 'release', 'tryAgain'], target: '.open' },
      {
        guard: 'isNewerStop',
        actions: [
          'takeRun',
          'forgetOrder',
          { type: 'explain', params: 'Its task was stopped. The pull request stays open.' },
        ],
        target: '.ended.stopped',
      },
      ignored,
    ],
    retry: ignored,
    saw: ignored,
    'did-not-merge': ignored,
    'confirmation-ended': ignored,
    'may-merge': refused('Nobody has asked for this merge.'),
    confirm: refused('No fixes are waiting to be confirmed.'),
    merge: refused('This pull request is not being followed. Retry its task, or merge it yourself.'),
  },
  states: {
    new: {},

    open: {
      type: 'parallel',
      entry: needs('idle'),
      always: [
        { guard: 'wasMerged', actions: 'conclude', target: 'ended.merged' },
        { guard: 'wasClosed', actions: 'conclude', target: 'ended.closed' },
      ],
      on: { saw: { guard: 'isLookout', actions: 'takeNews' } },
      states: {
        watching: {
          initial: 'seeking',
          states: {
            seeking: {
              ...seeking,
              after: lapse,
              states: {
                ...seeking.states,
                waiting: {
                  ...seeking.states.waiting,
                  description:
                    "Waiting for a second agent: no author may watch. The author's node looks out for a merge",
                },
                lost: {
                  ...seeking.states.lost,
                  description: 'The watcher was lost, and its review is being reassigned',
                },
              },
            },
            held: {
              ...held,
              entry: 'lookAfresh',
              initial: 'deciding',
              on: {
                ...held.on,
                permit: [{ guard: 'holdsDuty', actions: 'permit' }, fenced],
                // The head is the watcher's to report.
                saw: { guard: 'isLookout', actions: 'takeEnding' },
              },
              states: {
                deciding: {
                  always: [
                    whenDutyIs('first-check', 'waitingForFirstCheck'),
                    whenDutyIs('check', 'runningCheckCommand'),
                    whenDutyIs('fix', 'fixing'),
                    whenDutyIs('review', 'reviewing'),
                    whenDutyIs('await-confirmation', 'confirmingFixes'),
                    whenDutyIs('await-person', 'readyForPerson'),
                    whenDutyIs('merge', 'merging'),
                    { ...whenDutyIs('give-up', '#needsInput'), actions: 'giveUp' },
                    { target: 'followingChecks' },
                  ],
                },
                followingChecks: decideAgain,
                waitingForFirstCheck: {
                  ...decideAgain,
                  after: { checksGrace: { actions: 'stopExpectingChecks' } },
                },
                runningCheckCommand: decideAgain,
                fixing: decideAgain,
                reviewing: decideAgain,
                confirmingFixes: {
                  ...decideAgain,
                  description:
                    "Nobody approves their own commits: another agent or an admin confirms the watcher's",
                  entry: 'askForConfirmation',
                  exit: 'callOffConfirmation',
                  after: { anHour: { actions: 'sayUnconfirmed' }, ...lapse },
                  on: {
                    'confirmation-ended': { actions: 'takeConfirmation' },
                    confirm: [{ guard: 'isForHead', actions: 'confirm' }, headMoved],
                  },
                },
                readyForPerson: { ...decideAgain, entry: 'sayReady' },
                merging: decideAgain,
              },
            },
            needsInput: {
              id: 'needsInput',
              entry: 'sayNeedsPerson',
              after: lapse,
              on: {
                retry: { actions: 'tryAgain', target: 'seeking' },
                steer: { guard: 'hasNewReplies', actions: ['steer', 'tryAgain'], target: 'seeking' },
              },
            },
            // A watch is over only when its pull request is, whatever its holder reports.
            interrupted: { id: 'failed', always: 'needsInput' },
            dropped: { id: 'done', always: 'seeking' },
          },
        },

        mergeOrder: {
          initial: 'none',
          states: {
            none: { on: { merge: [{ guard: 'isForHead', actions: 'order', target: 'given' }, headMoved] } },
            given: {
              description: 'An admin has asked for the merge, and a node carries it out',
              after: { mergePatience: { actions: 'dropOrder', target: 'none' } },
              on: {
                merge: ignored,
                'may-merge': { guard: 'isOrdered', ...ignored },
                'did-not-merge': { guard: 'isOrdered', actions: 'dropOrder', target: 'none' },
              },
            },
          },
        },
      },
    },

    ended: {
      initial: 'stopped',
      entry: needs('ended'),
      on: { standing: { actions: tellChannel }, decline: ignored },
      states: {
        merged: {
          entry: tellTask(({ ending }) => ({ type: 'pull-ended', news: ending as PullNews })),
          on: { run: ignored },
        },
        closed: {
          entry: tellTask(({ ending }) => ({ type: 'pull-ended', news: ending as PullNews })),
          on: { run: ignored },
        },
        stopped: {},
      },
    },
  },
});

export const watchChart: Chart = {
  kind: 'watch',
  machine,
  Event: WatchEvent,
  Context: WatchContext,
  blank: blankWatch,
  inEra,
  migrations: [],
};
