import { assertEvent, assign, setup } from 'xstate';
import { z } from 'zod';
import type { Chart, Stamped } from '../protocol/chart.ts';
import { type DeployEnding, DeployEvent } from '../protocol/events.ts';
import { numberOfPart, targetAddress } from '../protocol/ids.ts';
import { DAY } from '../protocol/limits.ts';
import { currentCard } from './card.ts';
import { effects, ignored, type Letter, refused } from './effects.ts';
import { fenced, held, leaseDelays, leaseEvents, leaseLogic, seeking } from './lease-states.ts';
import { holderBarred } from './lease.ts';
import { alerting, blankListed, Listed, listingActions, needs, tellChannel } from './listing.ts';
import { endedFor, inEra, toTask } from './part.ts';

export const DeployContext = Listed.extend({
  /** What its task has said, which may come before the opening does. */
  go: z.boolean(),
  calledOff: z.object({ ending: z.enum(['cancelled', 'stopped']), reason: z.string() }).nullable(),
  /** Null for the head of the target's branch, until the deployer has found that. */
  commit: z.string().nullable(),
  turn: z.object({ number: z.int(), after: z.string().nullable(), afterFailed: z.boolean() }).nullable(),
  started: z.boolean(),
  /** A person wants the running command ended. */
  halt: z.boolean(),
});
export type DeployContext = z.infer<typeof DeployContext>;

type Event = Stamped<DeployEvent>;
type Given = { context: DeployContext };

const blank = (id: string): DeployContext => ({
  ...blankListed(id),
  go: false,
  calledOff: null,
  commit: null,
  turn: null,
  started: false,
  halt: false,
});

const nameOf = ({ ask }: DeployContext) => String(ask.deploy?.target);
const toTarget = (deploy: DeployContext) =>
  targetAddress(deploy.request.channel, String(deploy.ask.project), nameOf(deploy));
const send = (letter: (deploy: DeployContext) => Letter) =>
  ({ type: 'send', params: ({ context }: Given) => letter(context) }) as const;

const leaveTarget = send((deploy) => {
  const { id, started, turn, commit } = deploy;
  return {
    to: toTarget(deploy),
    event: {
      type: 'leave',
      deploy: id,
      started:
        started && turn && commit
          ? { turn: turn.number, commit, failed: deploy.lease.reason !== null }
          : null,
    },
  };
});

const tellTask = (ending: z.infer<typeof DeployEnding>) =>
  send((deploy) => {
    const reason = `The deploy to ${nameOf(deploy)} did not go through. ${deploy.lease.reason ?? ''}`.slice(
      0,
      2000,
    );
    return {
      to: toTask(deploy),
      event: { type: 'deploy-ended', number: numberOfPart(deploy.id), ending, reason },
    };
  });

const lease = leaseLogic<DeployContext, Event>((context, report) => ({
  context: report.type === 'starting' ? { ...context, started: true, commit: report.commit } : context,
  letters: [],
}));

const whenCalledOff = [
  { guard: 'isCancelled', actions: 'explainCallOff', target: '#cancelled' },
  { guard: 'isStopped', actions: 'explainCallOff', target: '#stopped' },
] as const;

/** Once its command may have run, nothing takes a deploy back. */
const onceStarted = {
  cancel: refused('This deploy has started. Stopping its task can end it.'),
  stop: { actions: 'askToHalt' },
} as const;

const machine = setup({
  types: { context: {} as DeployContext, events: {} as Event },
  delays: { ...leaseDelays, aWeek: 7 * DAY },
  guards: {
    ...lease.guards,
    holderIsBarred: ({ context }) => !context.started && holderBarred(context.lease),
    mayGo: ({ context }) => context.go,
    isCancelled: ({ context }) => !context.started && context.calledOff?.ending === 'cancelled',
    isStopped: ({ context }) => !context.started && context.calledOff?.ending === 'stopped',
    nobodyMay: ({ context }) =>
      context.standing.revision >= 0 && context.lease.candidates.every(({ barred }) => barred),
    isWithAsker: ({ context }) => context.lease.holder?.agent === context.ask.deploy?.asker,
    hasStarted: ({ context }) => context.started,
  },
  actions: {
    ...effects,
    ...lease.actions,
    ...listingActions<DeployContext, Event>(),
    open: assign(({ event }) => {
      assertEvent(event, 'open');
      return { request: event.request, ask: event.ask, createdAt: event.at };
    }),
    go: assign(({ context, event }) =>
      event.type === 'go' && !context.go ? { go: true, commit: event.commit } : context,
    ),
    takeTurn: assign(({ context, event }) =>
      event.type === 'turn'
        ? { turn: { number: event.number, after: event.after, afterFailed: event.afterFailed } }
        : context,
    ),
    cancel: assign(({ context, event }) =>
      event.type === 'cancel'
        ? { calledOff: context.calledOff ?? { ending: 'cancelled' as const, reason: event.reason } }
        : context,
    ),
    stop: assign(({ context }) => ({
      calledOff: context.calledOff ?? { ending: 'stopped' as const, reason: 'Its task was stopped.' },
    })),
    askToHalt: assign(({ context, event }) => ({
      halt: context.halt || (event.type === 'stop' && event.force),
    })),
    explainCallOff: assign(({ context, event }) =>
      endedFor(context, context.calledOff?.reason ?? '', event.at),
    ),
    explainNobody: assign(({ context, event }) => {
      const [{ channel }, tag] = [context.request, String(context.ask.project)];
      const mend = `\`muster node target add ${channel} ${tag} ${nameOf(context)} -- COMMAND\` and \`muster project role ${channel} ${tag} AGENT allowed --deploy\``;
      return endedFor(
        context,
        `No agent both has that target and may deploy [${tag}]. That takes ${mend}. Then retry.`,
        event.at,
      );
    }),
    explainRelease: assign(({ context, event }) =>
      endedFor(
        context,
        `Its outcome is unknown, and ${event.type === 'release' ? event.by : ''} released the target.`,
        event.at,
      ),
    ),
    sayHandedOff: assign(({ context }) =>
      alerting(
        context,
        `The deploy to ${nameOf(context)} was handed to ${String(currentCard(context.lease.cards).agentName)}.`,
      ),
    ),
    sayOutcomeUnknown: assign(({ context }) =>
      alerting(
        context,
        `The outcome of the deploy to ${nameOf(context)} is unknown. It holds that target until its computer reports, or an admin releases it.`,
      ),
    ),
  },
}).createMachine({
  id: 'deploy',
  context: blank(''),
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
      entry: send((deploy) => ({ to: toTarget(deploy), event: { type: 'queue', deploy: deploy.id } })),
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
  blank,
  inEra,
  migrations: [],
};
