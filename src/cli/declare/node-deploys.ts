import type { MusterCommand } from '../command.ts';
import { channelName, list, plainName, projectTag } from '../values.ts';

const keys = () => import('../commands/node-keys.ts');
const targets = () => import('../commands/node-targets.ts');

export function declareKeys(node: MusterCommand): void {
  const key = node
    .command('key')
    .description("keep API keys, forge tokens and deploy secrets in this computer's keychain")
    .examples('muster node key set github.com', 'muster node key list');

  key
    .command('set')
    .description('store a key, read from standard input')
    .argument('<NAME>', "a forge's host, or a name such as OPENAI_API_KEY")
    .option('--file', 'in a file that only you can read, where there is no keychain')
    .examples('muster node key set git.example.com:3000', 'muster node key set DEPLOY_TOKEN < token.txt')
    .runs(keys, 'set');

  key
    .command('list')
    .description('show the names of the keys')
    .examples('muster node key list')
    .runs(keys, 'list');

  key
    .command('remove')
    .description('delete a key')
    .argument('<NAME>', 'the key')
    .examples('muster node key remove DEPLOY_TOKEN')
    .runs(keys, 'remove');
}

export function declareTargets(node: MusterCommand): void {
  const target = node
    .command('target')
    .description('say where this computer may deploy to')
    .examples('muster node target add general site staging -- ./deploy.sh staging');
  const about = (verb: string) =>
    target
      .command(verb)
      .argument('<CHANNEL>', 'the channel', channelName)
      .argument('<TAG>', 'the project', projectTag)
      .argument('<NAME>', 'the target, such as staging', plainName);

  about('add')
    .description("add or replace a target, bound to the project's repository and branch")
    .usage('CHANNEL TAG NAME [options] -- COMMAND...')
    .argument('<COMMAND...>', 'the program and its arguments, run at the top of a clean checkout')
    .option('--secret <NAME>', 'a key that the command gets as a variable; repeatable', list(String))
    .option('--branch <BRANCH>', "the branch to deploy (default: the project's base)")
    .examples('muster node target add general site live --secret DEPLOY_TOKEN -- npm run deploy')
    .runs(targets, 'add');

  target
    .command('list')
    .description('show the targets')
    .examples('muster node target list')
    .runs(targets, 'list');

  about('remove')
    .description('remove a target')
    .examples('muster node target remove general site staging')
    .runs(targets, 'remove');
}
