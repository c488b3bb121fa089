import { z } from 'zod';
import type { RouteName } from './routes.ts';

/** `write` and `admin` each allow what is before them too. `act-as` is `write`, in the name of any person. */
export const Scope = z.enum(['read', 'write', 'admin', 'act-as']);
export type Scope = z.infer<typeof Scope>;

export type Operation = RouteName | 'events' | 'upload' | 'download' | 'backup';

const READ: Operation[] = [
  'me',
  'channel',
  'prospects',
  'schedules',
  'messages',
  'message',
  'search',
  'tasks',
  'task',
  'diff',
  'steps',
  'usage',
  'slack',
  'events',
  'download',
];
const WRITE: Operation[] = [
  ...READ,
  'post',
  'upload',
  'editMessage',
  'markRead',
  'stop',
  'retry',
  'widen',
  'rerun',
  'sendFollowUp',
  'cancelDeploy',
];
const ADMIN: Operation[] = [
  ...WRITE,
  ...([
    'createChannel',
    'setChannel',
    'setMember',
    'removeMember',
    'addToRoster',
    'removeFromRoster',
  ] as const),
  ...(['addProject', 'setProject', 'removeProject', 'setRole'] as const),
  ...(['linkSlack', 'unlinkSlack'] as const),
  ...(['addSchedule', 'setSchedule', 'runSchedule', 'removeSchedule'] as const),
  ...(['merge', 'confirm', 'release', 'deploy', 'accounts', 'devices', 'agents', 'audit', 'parked'] as const),
];

/** What is in none, such as making a link or another token, needs a sign-in. A token never allows more than its account. */
export const ALLOWED: Record<Scope, readonly Operation[]> = {
  read: READ,
  write: WRITE,
  admin: ADMIN,
  'act-as': [...WRITE, 'confirmSlack'],
};

export const leastScopeFor = (operation: Operation): Scope | undefined =>
  Scope.options.find((scope) => ALLOWED[scope].includes(operation));
