// One deploy: it waits for the merge, its target and an agent, and its command runs at most once.
// `lease-states.ts` has the inside of seeking and held, and `deploy-setup.ts` what each name does.

import type { Chart } from '../protocol/chart.ts';
import { DeployEvent } from '../protocol/events.ts';
import { blankDeploy, DeployContext } from './deploy-context.ts';
import { deploySetup, leaveTarget, queueAtTarget, tellTask } from './deploy-setup.ts';
import { ignored, refused } from './effects.ts';
import { fenced, held, leaseEvents, seeking } from './lease-states.ts';
import { needs, tellChannel } from './listing.ts';
import { inEra } from './part.ts';

const whenCalledOff = [
  { guard: 'isCancelled', actions: 'explainCallOff', target: '#cancelled' },
  { guard: 'isStopped', actions: 'explainCallOff', target: '#stopped' },
] as const;

/** Once its command may have run, nothing takes a deploy back. */
const onceStarted = {
  cancel: refused('This deploy has started. Stopping its task can end it.'),
  stop: { actions: 'askToHalt' },
} as const;

const machine = deploySetup.createMachine({
  id: 'deploy',
  context: blankDeploy(''),
  initial: 'new',
  on: {
    ...leaseEvents,
    steer: refused('A deploy takes no steering.'),
    open: ignored,
    turn: ignored,
    standing: { actions: 'takeStanding' },
    go: { actions: 'go' },
    cancel: { actions: 'cancel' },
    stop: { actions: 'stop' },
    restored: [
      { guard: 'hasStarted', actions: 'release', target: '#outcomeUnknown' },
      {
        actions: {
          type: 'explain',
          params:
            'The hub was restored from a backup, and it may have run since. Check its target before you retry.',
        },
        target: '#needsInput',
      },
    ],
    release: refused('Only a deploy whose outcome is unknown can be released.'),
  },
  states: {
    new: { on: { open: { actions: ['open', ...needs('idle')], target: 'waitingForMerge' } } },

    waitingForMerge: { always: [...whenCalledOff, { guard: 'mayGo', target: 'waitingForTurn' }] },

    waitingForTurn: {
      description: 'One deploy of a project runs on a target at a time',
      entry: queueAtTarget,
      always: whenCalledOff,
      on: { turn: { actions: 'takeTurn', target: 'seeking' } },
    },

    seeking: {
      ...seeking,
      always: [
        ...whenCalledOff,
        { guard: 'nobodyMay', actions: 'explainNobody', target: '#needsInput' },
        seeking.always,
      ],
      after: {
        aWeek: { actions: { type: 'explain', params: 'No agent took it in 7 days.' }, target: '#needsInput' },
      },
    },

    held: {
      ...held,
      always: [...whenCalledOff, held.always],
      initial: 'granted',
      states: {
        granted: {
          always: [
            { guard: 'hasStarted', target: 'running' },
            { guard: 'isWithAsker', target: 'preparing' },
            { target: 'handedOff' },
          ],
        },
        preparing: {
          description: 'The agent that asked may deploy',
          always: { guard: 'hasStarted', target: 'running' },
        },
        handedOff: {
          description: 'Another agent has it, and the notify list is told',
          entry: 'sayHandedOff',
          always: { guard: 'hasStarted', target: 'running' },
        },
        running: {
          on: {
            ...onceStarted,
            silence: { guard: 'isCurrentEpoch', target: '#outcomeUnknown' },
            report: [
              { guard: 'isRepeatedReport', ...ignored },
              { guard: 'mayNotReport', ...fenced },
              { guard: 'finishes', actions: ['record', 'release'], target: '#done' },
              { guard: 'failsForGood', actions: ['record', 'release'], target: '#failed' },
              { guard: 'givesUp', actions: ['record', 'release'], target: '#outcomeUnknown' },
              { actions: 'record' },
            ],
          },
        },
      },
    },

    outcomeUnknown: {
      id: 'outcomeUnknown',
      description: 'Its deployer was lost in mid-run. It holds the target, and is offered to nobody',
      entry: 'sayOutcomeUnknown',
      on: {
        ...onceStarted,
        claim: { guard: 'mayResume', actions: 'resume', target: '#held.running' },
        release: { actions: 'explainRelease', target: '#failed' },
      },
    },

    ended: {
      initial: 'done',
      entry: [leaveTarget, ...needs('ended')],
      on: {
        standing: { actions: tellChannel },
        turn: { actions: leaveTarget },
        cancel: refused('This deploy has ended.'),
        go: ignored,
        restored: ignored,
        stop: ignored,
        decline: ignored,
      },
      states: {
        done: { id: 'done', entry: tellTask('done') },
        givenUp: { id: 'needsInput', entry: tellTask('failed') },
        failed: { id: 'failed', entry: tellTask('failed') },
        cancelled: { id: 'cancelled', entry: tellTask('cancelled'), on: { cancel: ignored } },
        stopped: { id: 'stopped', entry: tellTask('stopped') },
      },
    },
  },
});

export const deployChart: Chart = {
  kind: 'deploy',
  machine,
  Event: DeployEvent,
  Context: DeployContext,
  blank: blankDeploy,
  inEra,
  migrations: [],
};
