import type { MusterCommand } from '../command.ts';
import { NODE_KEYS } from '../keys.ts';
import { channelName, handle, id, oneOf, wholeNumber } from '../values.ts';
import { declareKeys, declareTargets } from './node-deploys.ts';
import { declareEngines } from './node-engines.ts';
import { declareFolders } from './node-folders.ts';
import { declareService } from './operations.ts';
import { enrolling, running } from './start.ts';

const reports = () => import('../commands/node-status.ts');
const approvals = () => import('../commands/node-approvals.ts');
const settings = () => import('../commands/node-settings.ts');

export function declareNode(program: MusterCommand): void {
  const node = program
    .command('node')
    .description("run this computer's agent, and decide what it may do")
    .examples('muster node status', 'muster node serve general', 'muster node grant ~/code');

  enrolling(node.command('enrol'), 'your channels')
    .description('offer this computer as an agent, with no second invite')
    .option('--account <HANDLE>', 'a machine account of yours, created if it is new', handle)
    .examples('muster node enrol', 'muster node enrol --account build --serve')
    .runs(() => import('../commands/enrol.ts'), 'enrol');

  node
    .command('start')
    .description('run the node')
    .option('--quiet', 'print neither its activity nor a link to its page')
    .examples('muster node start')
    .runs(running, 'node');
  declareService(node, 'node');

  node
    .command('open')
    .description("get a fresh link to this computer's settings page")
    .option('--no-open', 'only print the link')
    .examples('muster node open')
    .runs(() => import('../commands/node-open.ts'), 'open');

  node
    .command('status')
    .description('show identity, engines, profiles, tools, channels, folders and warnings')
    .examples('muster node status')
    .runs(reports, 'status');

  node
    .command('log')
    .description('show what this agent did, and why work came or did not')
    .option('-n, --limit <N>', 'only so many of the newest', wholeNumber(1))
    .examples('muster node log --limit 20')
    .runs(reports, 'log');

  node
    .command('set')
    .description("change one of this computer's settings")
    .argument('<KEY>', 'one of the keys below', oneOf(Object.keys(NODE_KEYS)))
    .argument('<VALUE>', 'its new value')
    .keys(NODE_KEYS)
    .examples('muster node set enabled off', 'muster node set name "Office Mac"')
    .runs(settings, 'set');

  node
    .command('serve')
    .description('offer this computer to a channel')
    .argument('<CHANNEL>', 'the channel', channelName)
    .examples('muster node serve general')
    .runs(settings, 'serve');

  node
    .command('unserve')
    .description('take no more work from a channel')
    .argument('<CHANNEL>', 'the channel', channelName)
    .examples('muster node unserve general')
    .runs(settings, 'unserve');

  node
    .command('approvals')
    .description('list the tasks that wait for your yes')
    .examples('muster node approvals')
    .runs(approvals, 'list');
  for (const [verb, description] of [
    ['approve', 'let this computer take a task that waits for your yes'],
    ['decline', 'keep a task, and its shares, off this computer'],
  ] as const) {
    node
      .command(verb)
      .description(description)
      .argument('<TASK>', 'as `muster node approvals` shows it', id)
      .examples(`muster node ${verb} t0123456789abcd`)
      .runs(approvals, verb);
  }

  declareFolders(node);
  declareEngines(node);
  declareKeys(node);
  declareTargets(node);
}

export function declareDoctor(program: MusterCommand): void {
  program
    .command('doctor')
    .description('say why work would or would not reach this computer')
    .argument('[CHANNEL]', 'only from this channel', channelName)
    .examples('muster doctor', 'muster doctor general')
    .runs(() => import('../commands/doctor.ts'), 'doctor');
}
