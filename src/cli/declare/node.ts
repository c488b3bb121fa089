import type { MusterCommand } from '../command.ts';
import { NODE_KEYS } from '../keys.ts';
import { channelName, handle, list, oneOf, plainName, wholeNumber } from '../values.ts';
import { declareKeys, declareTargets } from './node-deploys.ts';
import { enrolling, running } from './start.ts';

const reports = () => import('../commands/node-status.ts');
const settings = () => import('../commands/node-settings.ts');
const folders = () => import('../commands/node-folders.ts');
const engines = () => import('../commands/node-engines.ts');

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

  node.command('start').description('run the node').examples('muster node start').runs(running, 'node');

  node
    .command('status')
    .description('show identity, engines, channels, folders and warnings')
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

  declareFolders(node);
  declareEngines(node);
  declareKeys(node);
  declareTargets(node);
}

function declareFolders(node: MusterCommand): void {
  node
    .command('grant')
    .description("let a channel's projects use what is inside a folder")
    .argument('<DIR>', 'the folder')
    .option('--channel <NAME>', 'repeatable (default: those served now)', list(channelName))
    .option('--read-only', 'a toolchain that every session may read')
    .examples('muster node grant ~/code --channel general', 'muster node grant /opt/sdk --read-only')
    .runs(folders, 'grant');

  node
    .command('revoke')
    .description('take a grant back')
    .argument('<DIR>', 'the folder')
    .option('--channel <NAME>', 'repeatable (default: all)', list(channelName))
    .examples('muster node revoke ~/code')
    .runs(folders, 'revoke');

  node
    .command('map')
    .description("say where a project's folder or repository is on this computer")
    .argument('<FROM>', 'the path or URL as the project names it')
    .argument('<TO>', 'the folder here')
    .examples('muster node map /srv/core ~/code/core')
    .runs(folders, 'map');

  node
    .command('unmap')
    .description('forget a mapping')
    .argument('<FROM>', 'the path or URL as the project names it')
    .examples('muster node unmap /srv/core')
    .runs(folders, 'unmap');

  node
    .command('clone')
    .description('let the node clone a repository that has no checkout here')
    .argument('<URL>', "the project's repository")
    .option('--forget', 'take that back')
    .examples('muster node clone https://example.com/team/site.git')
    .runs(folders, 'clone');
}

function declareEngines(node: MusterCommand): void {
  const engine = node
    .command('engine')
    .description('use any ACP agent as an engine')
    .examples('muster node engine add mine -- my-agent --acp');

  engine
    .command('add')
    .description('add an ACP agent, with a profile of the same name')
    .usage('NAME -- COMMAND...')
    .argument('<NAME>', 'the name of the engine and its profile', plainName)
    .argument('<COMMAND...>', 'the program and its arguments')
    .examples('muster node engine add mine -- my-agent --acp')
    .runs(engines, 'add');

  engine
    .command('remove')
    .description('remove an engine that was added')
    .argument('<NAME>', 'the engine', plainName)
    .examples('muster node engine remove mine')
    .runs(engines, 'remove');
}

export function declareDoctor(program: MusterCommand): void {
  program
    .command('doctor')
    .description('say why work would or would not reach this computer')
    .argument('[CHANNEL]', 'only from this channel', channelName)
    .examples('muster doctor', 'muster doctor general')
    .runs(() => import('../commands/doctor.ts'), 'doctor');
}
