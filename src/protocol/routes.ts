/** The hub's HTTP calls, below `/api`. Their shapes are in `api.ts`, which a client need not load. */
export const ROUTES = {
  signIn: ['POST', '/sign-in'],
  me: ['GET', '/me'],
  invite: ['POST', '/invites'],
  accounts: ['GET', '/accounts'],
  revokeAccount: ['DELETE', '/accounts/{handle}'],
  devices: ['GET', '/devices'],
  revokeDevice: ['DELETE', '/devices/{device}'],
  agents: ['GET', '/agents'],
  revokeAgent: ['DELETE', '/agents/{agent}'],
  createToken: ['POST', '/tokens'],
  usage: ['GET', '/usage'],
  audit: ['GET', '/audit'],
  enrol: ['POST', '/agents'],
  connect: ['POST', '/agents/{agent}/credentials'],
  createChannel: ['POST', '/channels'],
  channel: ['GET', '/channels/{channel}'],
  setChannel: ['PATCH', '/channels/{channel}'],
  prospects: ['GET', '/channels/{channel}/prospects'],
  setMember: ['PUT', '/channels/{channel}/members/{handle}'],
  removeMember: ['DELETE', '/channels/{channel}/members/{handle}'],
  addToRoster: ['PUT', '/channels/{channel}/roster/{agent}'],
  removeFromRoster: ['DELETE', '/channels/{channel}/roster/{agent}'],
  addProject: ['POST', '/channels/{channel}/projects'],
  setProject: ['PATCH', '/channels/{channel}/projects/{tag}'],
  removeProject: ['DELETE', '/channels/{channel}/projects/{tag}'],
  setRole: ['PUT', '/channels/{channel}/projects/{tag}/roles/{agent}'],
  schedules: ['GET', '/channels/{channel}/schedules'],
  addSchedule: ['POST', '/channels/{channel}/schedules'],
  setSchedule: ['PATCH', '/channels/{channel}/schedules/{name}'],
  runSchedule: ['POST', '/channels/{channel}/schedules/{name}/runs'],
  removeSchedule: ['DELETE', '/channels/{channel}/schedules/{name}'],
  messages: ['GET', '/channels/{channel}/messages'],
  post: ['POST', '/channels/{channel}/messages'],
  message: ['GET', '/messages/{message}'],
  editMessage: ['PATCH', '/messages/{message}'],
  markRead: ['PUT', '/channels/{channel}/read'],
  search: ['GET', '/search'],
  tasks: ['GET', '/tasks'],
  task: ['GET', '/tasks/{task}'],
  diff: ['GET', '/tasks/{task}/diff'],
  stop: ['POST', '/tasks/{task}/stop'],
  retry: ['POST', '/tasks/{task}/retry'],
  widen: ['POST', '/tasks/{task}/widen'],
  rerun: ['POST', '/tasks/{task}/rerun'],
  sendFollowUp: ['POST', '/tasks/{task}/follow-ups/{number}/send'],
  merge: ['POST', '/tasks/{task}/merge'],
  confirm: ['POST', '/tasks/{task}/confirm'],
  cancelDeploy: ['POST', '/tasks/{task}/cancel-deploy'],
  release: ['POST', '/tasks/{task}/release'],
  deploy: ['POST', '/channels/{channel}/projects/{tag}/deploys'],
  slack: ['GET', '/slack'],
  linkSlack: ['PUT', '/channels/{channel}/slack'],
  unlinkSlack: ['DELETE', '/channels/{channel}/slack'],
  mapSlackUser: ['PUT', '/accounts/{handle}/slack'],
  unmapSlackUser: ['DELETE', '/accounts/{handle}/slack'],
  confirmSlack: ['POST', '/slack/confirmations'],
  steps: ['GET', '/actors/{actor}/steps'],
  demo: ['GET', '/demo'],
  setConnection: ['PUT', '/demo/connections/{agent}'],
  parked: ['GET', '/parked'],
  useScriptedAgent: ['POST', '/scripted-agent'],
} as const;

export type RouteName = keyof typeof ROUTES;

/** The WebSocket that carries a node's connection to the bus, below `/api`. */
export const BUS_PATH = '/bus';

/** These two carry a file's own bytes in place of JSON. */
export const UPLOAD_PATH = '/channels/{channel}/attachments';
export const DOWNLOAD_PATH = '/attachments/{attachment}';
/** All of the hub's data, as lines of JSON. */
export const BACKUP_PATH = '/backup';
/** Server-sent events. */
export const EVENTS_PATH = '/events';

/** Every answer names the position that it was true at. A request that names one is answered from there on. */
export const POSITION_HEADER = 'muster-position';

/** With a token of the scope `act-as`: the handle of the person in whose name a call is made. */
export const ACT_AS_HEADER = 'muster-act-as';
