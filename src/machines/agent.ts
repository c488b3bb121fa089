import { assertEvent, assign, enqueueActions, setup } from 'xstate';
import { z } from 'zod';
import { Advert, AgentStatus } from '../protocol/advert.ts';
import type { Chart, Stamped } from '../protocol/chart.ts';
import { AgentEvent } from '../protocol/events.ts';
import { channelAddress } from '../protocol/ids.ts';
import { DAY, HEARTBEAT_INTERVAL } from '../protocol/limits.ts';
import { type Effect, effects, ignored, refused } from './effects.ts';

export const AgentContext = z.object({
  id: z.string(),
  account: z.string(),
  name: z.string(),
  presence: AgentStatus.shape.presence,
  /** The run of the node that gets this agent's work. */
  boot: z.string().nullable(),
  /** The sign-in that it last spoke with. */
  device: z.string(),
  advert: Advert,
  /** Orders the adverts of one run. */
  advertRevision: z.int(),
  /** Orders the statuses that channels are sent. */
  revision: z.int(),
});
export type AgentContext = z.infer<typeof AgentContext>;

type Event = Stamped<AgentEvent>;

const blankAgent = (id: string): AgentContext => ({
  id,
  account: '',
  name: '',
  presence: 'offline',
  boot: null,
  device: '',
  advert: {
    displayName: '',
    serves: [],
    folders: {},
    profiles: [],
    tools: [],
    slots: 0,
    merges: false,
    targets: [],
    unable: null,
  },
  advertRevision: 0,
  revision: 0,
});

function statusIn(channel: string, { id, account, name, presence, advert }: AgentContext) {
  const { serves, folders, targets, ...abilities } = advert;
  const own = Object.hasOwn(folders, channel) ? folders[channel] : undefined;
  return {
    ...abilities,
    id,
    account,
    name,
    presence,
    serves: serves.includes(channel),
    folders: own ?? {},
    targets: targets
      .filter((each) => each.channel === channel)
      .map(({ tag, name: target }) => ({ tag, name: target })),
  };
}

/** Applies a change, and tells each channel that would see a difference. */
const change = (rule: (agent: AgentContext, event: Event) => Partial<AgentContext>) =>
  enqueueActions<AgentContext, Event, undefined, Event, never, Effect, never, never, never>(
    ({ context, event, enqueue }) => {
      const after = { ...context, ...rule(context, event) };
      const concerned = [...new Set([...context.advert.serves, ...after.advert.serves])].filter(
        (channel) => JSON.stringify(statusIn(channel, context)) !== JSON.stringify(statusIn(channel, after)),
      );
      const revision = context.revision + Math.sign(concerned.length);
      enqueue.assign({ ...after, revision });
      for (const channel of concerned) {
        const status = { ...statusIn(channel, after), revision };
        enqueue({
          type: 'send',
          params: { to: channelAddress(channel), event: { type: 'agent-status', status } },
        });
      }
    },
  );

const leaves = [{ guard: 'isCurrentRun', actions: 'goOffline', target: '#offline' }, ignored] as const;

const machine = setup({
  types: { context: {} as AgentContext, events: {} as Event },
  delays: { aWeek: 7 * DAY, noSighting: 4 * HEARTBEAT_INTERVAL },
  guards: {
    isCurrentRun: ({ context, event }) => 'boot' in event && event.boot === context.boot,
    isStale: ({ context, event }) =>
      event.type === 'hello' && event.boot === context.boot && event.revision < context.advertRevision,
    isRival: ({ context, event }) =>
      event.type === 'hello' && event.boot !== context.boot && event.replaces !== context.boot,
  },
  actions: {
    ...effects,
    enrol: change((agent, event) => {
      assertEvent(event, 'enrol');
      const { account, name, device, displayName, serves } = event;
      return { account, name, device, advert: { ...agent.advert, displayName, serves } };
    }),
    advertise: change((_, event) => {
      assertEvent(event, 'hello');
      return {
        presence: 'online',
        boot: event.boot,
        device: event.device,
        advert: event.advert,
        advertRevision: event.revision,
      };
    }),
    dismiss: change(({ advert }, event) => {
      assertEvent(event, 'dismiss');
      return { advert: { ...advert, serves: advert.serves.filter((channel) => channel !== event.channel) } };
    }),
    goOffline: change(() => ({ presence: 'offline' })),
    withdraw: change(({ advert }) => ({ presence: 'gone', boot: null, advert: { ...advert, serves: [] } })),
    goMissing: change(() => ({ presence: 'gone' })),
    forgetRun: assign({ boot: null }),
  },
}).createMachine({
  id: 'agent',
  context: blankAgent(''),
  initial: 'new',
  on: {
    enrol: { actions: 'enrol' },
    hello: { actions: 'advertise', target: '.online' },
    dismiss: { actions: 'dismiss' },
    revoke: { actions: 'withdraw', target: '.revoked' },
    bye: ignored,
    silence: ignored,
  },
  states: {
    new: {
      on: { enrol: { actions: 'enrol', target: 'offline' }, '*': refused('This agent is not enrolled.') },
    },
    offline: {
      id: 'offline',
      entry: 'forgetRun',
      after: { aWeek: { actions: 'goMissing', target: 'gone' } },
    },
    online: {
      initial: 'alone',
      on: {
        // The running node speaks for itself.
        enrol: ignored,
        hello: [{ guard: 'isStale', ...ignored }, { actions: 'advertise' }],
        bye: leaves,
        silence: leaves,
      },
      states: {
        alone: { on: { hello: { guard: 'isRival', target: 'sighted' } } },
        sighted: {
          description: 'A second node with this identity was seen once, which shows nothing yet',
          after: { noSighting: { target: 'alone' } },
          on: { hello: { guard: 'isRival', target: 'duplicated' } },
        },
        duplicated: {
          description: 'Two nodes share this identity. The first keeps the work, and both are warned',
          after: { noSighting: { target: 'alone' } },
          on: { hello: { guard: 'isRival', target: 'duplicated', reenter: true } },
        },
      },
    },
    gone: { description: 'It has not registered for a week' },
    revoked: {
      on: { revoke: ignored, '*': refused('This agent has been revoked. A new driver ID makes a new one.') },
    },
  },
});

export const agentChart: Chart = {
  kind: 'agent',
  machine,
  Event: AgentEvent,
  Context: AgentContext,
  blank: blankAgent,
  migrations: [],
};
