// The keys of `node set` and `channel set`.

import type { Settings } from '../node/settings.ts';
import type { Input } from '../protocol/api.ts';
import { BUDGET_USAGE, readBudget } from '../rules/spending.ts';
import {
  gibibytes,
  handle,
  list,
  oneOf,
  onOrOff,
  plainName,
  seconds,
  wholeNumber,
  wrongUsage,
} from './values.ts';

export interface Key<Change> {
  about: string;
  read(text: string): Change;
}

function budget(text: string): string | null {
  const read = readBudget(text);
  return read === undefined ? wrongUsage(BUDGET_USAGE) : read;
}

const unlessAuto = (text: string, read: (text: string) => string) =>
  text.trim().toLowerCase() === 'auto' ? null : read(text);

export const NODE_KEYS = {
  enabled: {
    about: 'on or off. Off means offline: running work is handed over',
    read: (text) => ({ enabled: onOrOff(text) }),
  },
  name: { about: 'the display name', read: (name) => ({ name }) },
  'driver-id': {
    about: 'any text, or auto. A new one makes a new agent',
    read: (text) => ({
      driverId: unlessAuto(text, (id) => id.trim() || wrongUsage('Use any text, or auto.')),
    }),
  },
  ask: {
    about: 'off, others or on: whose new tasks wait for your yes. `others` is all but your own',
    read: (text) => ({ ask: oneOf(['off', 'others', 'on'])(text) }),
  },
  'follow-ups': {
    about: 'open, write or never: what becomes of adjacent work that a session names',
    read: (text) => ({ followUps: oneOf(['open', 'write', 'never'])(text) }),
  },
  notifications: {
    about: 'off, errors or all, on the desktop. A task that waits for your yes always notifies',
    read: (text) => ({ notifications: oneOf(['off', 'errors', 'all'])(text) }),
  },
  budget: {
    about: 'for a day in UTC, such as 5usd or 2000000tokens, or off. Past it, no new work is taken',
    read: (text) => ({ budget: budget(text) }),
  },
  'max-tasks': {
    about: 'tasks at once, 1 to 100',
    read: (text) => ({ maxTasks: wholeNumber(1, 100)(text) }),
  },
  'default-profile': {
    about: 'the profile for tasks that name none, or auto',
    read: (text) => ({ defaultProfile: unlessAuto(text, plainName) }),
  },
  'disk-quota': {
    about: 'room for workspaces, such as 20G',
    read: (text) => ({ diskQuotaGib: gibibytes(text) }),
  },
  'max-silence': {
    about: 'how long an idle engine may say nothing, such as 10m',
    read: (text) => ({ silenceMinutes: seconds(text) / 60 }),
  },
  'max-session': {
    about: 'how long an engine may work on one task, such as 4h',
    read: (text) => ({ sessionHours: seconds(text) / 3600 }),
  },
  checkpoints: {
    about: "on or off. Copies running sessions' changes to the hub, for a successor",
    read: (text) => ({ checkpoints: onOrOff(text) }),
  },
  'pull-requests': {
    about: 'merge, review or watch: how far this agent takes a pull request that it watches',
    read: (text) => ({ pullRequests: oneOf(['merge', 'review', 'watch'])(text) }),
  },
  scripted: {
    about: 'on or off. Offers the scripted agent, which needs no key',
    read: (text) => ({ scripted: onOrOff(text) }),
  },
} satisfies Record<string, Key<Partial<Settings>>>;

export const CHANNEL_KEYS = {
  enabled: {
    about: 'on or off. Nothing new starts while it is off',
    read: (text) => ({ enabled: onOrOff(text) }),
  },
  instruction: {
    about: 'leads every brief; - reads standard input. Put no secret in it',
    read: (instruction) => ({ instruction }),
  },
  notify: {
    about: 'handles with commas, mentioned when work needs a person',
    read: (text) => ({ notify: list(handle)(text) }),
  },
  'notify-url': {
    about: 'gets a signed POST whenever that list is mentioned, or off',
    read: (text) => ({ notifyUrl: /^\s*(off|none)?\s*$/i.test(text) ? null : text.trim() }),
  },
  budget: {
    about: 'for a day in UTC, such as 5usd or 2000000tokens, or off. Past it, new tasks are refused',
    read: (text) => ({ budget: budget(text) }),
  },
  'task-cap': {
    about: 'the same for each task, which then stops and needs a person',
    read: (text) => ({ taskCap: budget(text) }),
  },
  lease: {
    about: 'how long a silent agent keeps its task, 15s to 1h',
    read: (text) => ({ leaseSeconds: seconds(text) }),
  },
} satisfies Record<string, Key<Omit<Input<'setChannel'>, 'channel'>>>;

export type NodeKey = keyof typeof NODE_KEYS;
export type ChannelKey = keyof typeof CHANNEL_KEYS;
