import type { MusterCommand } from '../command.ts';
import { channelName, list } from '../values.ts';
import { declareReach } from './node-reach.ts';

const folders = () => import('../commands/node-folders.ts');

export function declareFolders(node: MusterCommand): void {
  node
    .command('grant')
    .description("let a channel's projects use what is inside a folder")
    .argument('<DIR>', 'the folder')
    .option('--channel <NAME>', 'repeatable (default: those served now)', list(channelName))
    .option('--read-only', 'a toolchain that sessions of every project may read')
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

  declareReach(node);
}
