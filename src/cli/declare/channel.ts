import type { MusterCommand } from '../command.ts';
import { CHANNEL_KEYS } from '../keys.ts';
import { agentName, channelName, handle, oneOf } from '../values.ts';

const channels = () => import('../commands/channel.ts');
const members = () => import('../commands/member.ts');
const rosters = () => import('../commands/roster.ts');

export function declareChannel(program: MusterCommand): void {
  const channel = program
    .command('channel')
    .description('create channels and change their settings')
    .examples('muster channel create web', 'muster channel set web enabled on');

  channel
    .command('list')
    .description('list your channels')
    .examples('muster channel list')
    .runs(channels, 'list');

  channel
    .command('show')
    .description("show a channel's settings, members, roster and projects")
    .argument('<NAME>', 'the channel', channelName)
    .examples('muster channel show general')
    .runs(channels, 'show');

  channel
    .command('create')
    .description('create a channel, switched off')
    .argument('<NAME>', 'letters and digits, with - or _ in between', channelName)
    .examples('muster channel create web')
    .runs(channels, 'create');

  channel
    .command('set')
    .description("change one of a channel's settings")
    .argument('<NAME>', 'the channel', channelName)
    .argument('<KEY>', 'one of the keys below', oneOf(Object.keys(CHANNEL_KEYS)))
    .argument('<VALUE>', 'its new value')
    .keys(CHANNEL_KEYS)
    .examples(
      'muster channel set web enabled on',
      'muster channel set web instruction "Run the tests before you commit."',
      'muster channel set web lease 2m',
    )
    .runs(channels, 'set');
}

export function declareRoster(program: MusterCommand): void {
  const roster = program
    .command('roster')
    .description('choose the agents that may work in a channel')
    .examples('muster roster list general', 'muster roster add general build/laptop');

  const about = (name: string, description: string) =>
    roster.command(name).description(description).argument('<CHANNEL>', 'the channel', channelName);

  about('list', 'list the roster, and the agents that offer to serve')
    .examples('muster roster list general')
    .runs(rosters, 'list');

  about('add', 'add an agent that serves the channel')
    .argument('<AGENT>', 'an agent id, or account/name', agentName)
    .examples('muster roster add general build/laptop')
    .runs(rosters, 'add');

  about('remove', 'remove an agent, and end its work here')
    .argument('<AGENT>', 'an agent id, or account/name', agentName)
    .examples('muster roster remove general build/laptop')
    .runs(rosters, 'remove');
}

export function declareMember(program: MusterCommand): void {
  const member = program
    .command('member')
    .description("list a channel's members, change their roles and remove them")
    .examples('muster member list general');
  const about = (name: string, description: string) =>
    member.command(name).description(description).argument('<CHANNEL>', 'the channel', channelName);

  about('list', 'list the members').examples('muster member list general').runs(members, 'list');
  about('set', 'add an account that exists, or change its role')
    .argument('<HANDLE>', 'the account', handle)
    .argument('<ROLE>', 'admin or member', oneOf(['admin', 'member']))
    .examples('muster member set general support admin')
    .runs(members, 'set');
  about('remove', 'remove a member with their machine accounts, or leave')
    .argument('<HANDLE>', 'the account, which may be your own', handle)
    .examples('muster member remove general support')
    .runs(members, 'remove');
}
