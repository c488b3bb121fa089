import type { MusterCommand } from '../command.ts';
import { agentName, channelName, handle, id, list, oneOf, wholeNumber } from '../values.ts';

const access = () => import('../commands/access.ts');
const backups = () => import('../commands/backup.ts');

export function declareAccess(program: MusterCommand): void {
  const group = (name: string, description: string) =>
    program.command(name).description(description).examples(`muster ${name} list`);

  const account = group('account', 'list and revoke accounts');
  account
    .command('list')
    .description("list yours, or as the hub's owner all")
    .examples('muster account list')
    .runs(access, 'accounts');
  account
    .command('revoke')
    .description('cut one off for good, with its machine accounts and agents')
    .argument('<HANDLE>', 'the account', handle)
    .examples('muster account revoke contractor')
    .runs(access, 'revokeAccount');

  const device = group('device', 'list and revoke sign-ins');
  device
    .command('list')
    .description('list the browsers, homes and nodes that are signed in')
    .argument('[HANDLE]', 'only of this account', handle)
    .examples('muster device list')
    .runs(access, 'devices');
  device
    .command('revoke')
    .description('sign one out')
    .argument('<ID>', 'as `muster device list` shows it', id)
    .examples('muster device revoke d0123456789abcd')
    .runs(access, 'revokeDevice');

  const token = group('token', 'make, list and revoke personal tokens for the API');
  token
    .command('create')
    .description('make one, and print it this once')
    .argument('<NAME>', 'what it is for')
    .option(
      '--scope <SCOPE>',
      'read, write, admin or act-as',
      oneOf(['read', 'write', 'admin', 'act-as']),
      'read',
    )
    .option('--days <N>', 'until it expires', wholeNumber(1, 3650))
    .examples('muster token create nightly-script --scope write --days 90')
    .runs(access, 'createToken');
  token
    .command('list')
    .description("list yours, or as the hub's owner all")
    .examples('muster token list')
    .runs(access, 'tokens');
  token
    .command('revoke')
    .description('end one')
    .argument('<ID>', 'as `muster token list` shows it', id)
    .examples('muster token revoke d0123456789abcd')
    .runs(access, 'revokeDevice');

  const agent = group('agent', 'list and revoke agents');
  agent
    .command('list')
    .description("list yours, or as the hub's owner all")
    .examples('muster agent list')
    .runs(access, 'agents');
  agent
    .command('revoke')
    .description('cut one off for good, with the sign-in of its node')
    .argument('<AGENT>', 'an agent id, or account/name', agentName)
    .examples('muster agent revoke build/laptop')
    .runs(access, 'revokeAgent');

  program
    .command('audit')
    .description("show admins' acts, merges and deploys, newest first")
    .argument('[CHANNEL]', "only this channel's", channelName)
    .option('-n, --limit <N>', 'how many', wholeNumber(1), 50)
    .examples('muster audit', 'muster audit general --limit 500 --json')
    .runs(access, 'audit');
}

export function declareBackups(program: MusterCommand): void {
  program
    .command('backup')
    .description("save all of a hub's data and keys, also while it runs")
    .argument('<FILE>', 'a new file')
    .examples('muster backup muster.backup')
    .runs(backups, 'backup');
  program
    .command('restore')
    .description('fill an empty home, or a new cluster, from a backup')
    .argument('<FILE>', 'from `muster backup`')
    .option('--nats <URLS>', 'into these NATS servers, with commas', list(String))
    .examples('muster restore muster.backup --home ~/restored')
    .runs(backups, 'restoreHome');
}
