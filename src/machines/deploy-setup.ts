// The delays, guards and actions that the chart in `deploy.ts` names.

import { assertEvent, assign, setup } from 'xstate';
import { z } from 'zod';
import type { Stamped } from '../protocol/chart.ts';
import { type DeployEnding, DeployEvent } from '../protocol/events.ts';
import { numberOfPart, targetAddress } from '../protocol/ids.ts';
import { DAY } from '../protocol/limits.ts';
import { currentCard } from './card.ts';
import { DeployContext } from './deploy-context.ts';
import { effects, type Letter } from './effects.ts';
import { leaseDelays, leaseLogic } from './lease-states.ts';
import { holderBarred } from './lease.ts';
import { alerting, listingActions } from './listing.ts';
import { endedFor, toTask } from './part.ts';

type Event = Stamped<DeployEvent>;
type Given = { context: DeployContext };

const nameOf = ({ ask }: DeployContext) => String(ask.deploy?.target);
const toTarget = (deploy: DeployContext) =>
  targetAddress(deploy.request.channel, String(deploy.ask.project), nameOf(deploy));
const send = (letter: (deploy: DeployContext) => Letter) =>
  ({ type: 'send', params: ({ context }: Given) => letter(context) }) as const;

export const queueAtTarget = send((deploy) => ({
  to: toTarget(deploy),
  event: { type: 'queue', deploy: deploy.id },
}));

export const leaveTarget = send((deploy) => {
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

export const tellTask = (ending: z.infer<typeof DeployEnding>) =>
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

export const deploySetup = setup({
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
});
