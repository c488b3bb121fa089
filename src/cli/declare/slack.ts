import type { MusterCommand } from '../command.ts';
import { channelName, handle } from '../values.ts';

const settings = () => import('../commands/slack.ts');
const bridge = () => import('../run/slack.ts');

export function declareSlack(program: MusterCommand): void {
  const slack = program
    .command('slack')
    .description('link channels to Slack, and run the bridge')
    .examples('muster slack start', 'muster slack list');
  slack
    .command('manifest')
    .description('print the manifest from which Slack makes the app')
    .examples('muster slack manifest')
    .runs(settings, 'showManifest');
  slack
    .command('setup')
    .description("keep the app's two tokens here, from standard input. For the hub's owner")
    .option('--file', 'in a file that only you can read, in place of the keychain')
    .examples('muster slack setup', 'muster slack setup --file < tokens.txt')
    .runs(bridge, 'setUp');
  slack
    .command('start')
    .description('run the bridge in the foreground')
    .examples('muster slack start')
    .runs(bridge, 'start');
  slack
    .command('list')
    .description('list the links and who is who')
    .examples('muster slack list')
    .runs(settings, 'list');
  slack
    .command('map')
    .description('say who you are in Slack')
    .argument('<MEMBER_ID>', 'from the profile in Slack')
    .argument('[HANDLE]', "another person, for the hub's owner", handle)
    .examples('muster slack map U0123456789')
    .runs(settings, 'map');
  slack
    .command('unmap')
    .description('forget who you are in Slack')
    .argument('[HANDLE]', "another person, for the hub's owner", handle)
    .examples('muster slack unmap')
    .runs(settings, 'unmap');
  slack
    .command('link')
    .description('link a channel to a Slack channel that you are in')
    .argument('<CHANNEL>', 'of which you are an admin', channelName)
    .argument('<SLACK_CHANNEL>', 'its link or ID')
    .examples('muster slack link general C0123456789')
    .runs(settings, 'link');
  slack
    .command('unlink')
    .description("end a channel's link")
    .argument('<CHANNEL>', 'of which you are an admin', channelName)
    .examples('muster slack unlink general')
    .runs(settings, 'unlink');
}
