import { assertEvent, assign, enqueueActions, setup } from 'xstate';
import type { Chart, Stamped } from '../protocol/chart.ts';
import { ChannelEvent } from '../protocol/events.ts';
import { scheduleAddress, taskAddress, taskOf } from '../protocol/ids.ts';
import { blankChannel, ChannelContext } from './channel-context.ts';
import * as settings from './channel-settings.ts';
import { admit, settle, whyRefused, withTaskStatus } from './channel-work.ts';
import { type Effect, effects, ignored, type Letter, refused } from './effects.ts';

type Event = Stamped<ChannelEvent>;
type Switch = { on: boolean };

const action = enqueueActions<ChannelContext, Event, Switch, Event, never, Effect, never, never, never>;

/** Applies a rule, and wakes the tasks that it concerns. */
const change = <Given>(rule: (channel: ChannelContext, event: Given) => ChannelContext | string) =>
  action(({ context, event, enqueue }, { on }) => {
    const changed = rule(context, event as Given);
    if (typeof changed === 'string') return enqueue({ type: 'refuse', params: { reason: changed } });
    const was = event.type === 'switch' ? !on : on;
    if (changed === context && was === on) return enqueue('ignore');
    const { channel, letters } = settle({ channel: context, on: was }, changed, on);
    enqueue.assign(channel);
    for (const params of letters) enqueue({ type: 'send', params });
  });

const tellSchedule = {
  type: 'send',
  params({ context, event }: { context: ChannelContext; event: Event }): Letter {
    assertEvent(event, ['add-schedule', 'remove-schedule']);
    const to = scheduleAddress(event.id);
    if (event.type === 'remove-schedule') return { to, event: { type: 'remove' } };
    return { to, event: { type: 'start', channel: context.name, name: event.name, plan: event.plan } };
  },
} as const;

/** Everything can be set up whichever way the switch stands. */
const whileSwitched = (on: boolean) => {
  const does = <const Type>(type: Type) => ({ actions: { type, params: { on } } });
  return {
    mention: does('answerMention'),
    'task-status': does('takeTaskStatus'),
    'agent-status': does('takeAgentStatus'),
    configure: does('configure'),
    'add-admin': does('addAdmin'),
    'remove-admin': does('removeAdmin'),
    'remove-member': does('removeMember'),
    'add-schedule': { actions: [does('addSchedule').actions, tellSchedule] as const },
    'remove-schedule': { actions: [does('removeSchedule').actions, tellSchedule] as const },
    'add-to-roster': does('addToRoster'),
    'remove-from-roster': does('removeFromRoster'),
    'add-project': does('addProject'),
    'set-project': does('setProject'),
    'remove-project': does('removeProject'),
    'set-role': does('setRole'),
  };
};

const machine = setup({
  types: { context: {} as ChannelContext, events: {} as Event },
  guards: {
    isByCreator: ({ context, event }) => event.type === 'create' && event.by === context.admins[0],
    isSwitchedOn: ({ event }) => event.type === 'switch' && event.enabled,
  },
  actions: {
    ...effects,
    create: assign(({ event }) => {
      assertEvent(event, 'create');
      return { admins: [event.by] };
    }),
    answerMention: action(({ context: before, event, enqueue }, { on }) => {
      assertEvent(event, 'mention');
      const task = taskOf(event.message);
      if (before.tasks.some(({ id }) => id === task)) return enqueue('ignore');
      const context = { ...before, tasks: before.tasks.filter(({ id }) => id !== event.replaces) };
      // The task's actor keeps a refusal too, so a mention that comes again cannot end another way.
      const reason = whyRefused(context, event, on);
      if (reason !== null) {
        const refusal = {
          type: 'refuse',
          channel: context.name,
          reason,
          origin: event.origin ?? null,
          replaces: event.replaces,
        } as const;
        return enqueue({ type: 'send', params: { to: taskAddress(task), event: refusal } });
      }
      const { channel, letter } = admit(context, event);
      enqueue.assign(channel);
      enqueue({ type: 'send', params: letter });
      if (event.replaces)
        enqueue({ type: 'send', params: { to: taskAddress(event.replaces), event: { type: 'replaced' } } });
    }),
    wakeTasks: change((channel) => channel),
    takeTaskStatus: change(withTaskStatus),
    takeAgentStatus: change(settings.withAgentStatus),
    configure: change(settings.configure),
    addAdmin: change(settings.addAdmin),
    removeAdmin: change(settings.removeAdmin),
    removeMember: change(settings.removeMember),
    addSchedule: change(settings.addSchedule),
    removeSchedule: change(settings.removeSchedule),
    addToRoster: change(settings.addToRoster),
    removeFromRoster: change(settings.removeFromRoster),
    addProject: change(settings.addProject),
    setProject: change(settings.setProject),
    removeProject: change(settings.removeProject),
    setRole: change(settings.setRole),
  },
}).createMachine({
  id: 'channel',
  context: blankChannel(''),
  initial: 'new',
  on: {
    create: [{ guard: 'isByCreator', ...ignored }, refused('A channel with that name already exists.')],
  },
  states: {
    new: {
      on: { create: { actions: 'create', target: 'off' }, '*': refused('There is no such channel.') },
    },
    off: {
      description: 'Nothing new starts, and a mention is told so',
      on: {
        ...whileSwitched(false),
        switch: [
          { guard: 'isSwitchedOn', actions: { type: 'wakeTasks', params: { on: true } }, target: 'on' },
          ignored,
        ],
      },
    },
    on: {
      on: {
        ...whileSwitched(true),
        switch: [
          { guard: 'isSwitchedOn', ...ignored },
          { actions: { type: 'wakeTasks', params: { on: false } }, target: 'off' },
        ],
      },
    },
  },
});

export const channelChart: Chart = {
  kind: 'channel',
  machine,
  Event: ChannelEvent,
  Context: ChannelContext,
  blank: blankChannel,
  migrations: [],
};
