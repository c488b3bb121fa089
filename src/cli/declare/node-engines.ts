import type { MusterCommand } from '../command.ts';
import { oneOf, plainName } from '../values.ts';

const engines = () => import('../commands/node-engines.ts');
const profiles = () => import('../commands/node-profiles.ts');

export function declareEngines(node: MusterCommand): void {
  const engine = node
    .command('engine')
    .description('use any ACP agent as an engine, and decide about sign-ins')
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

  engine
    .command('expose')
    .description("accept that sessions can read an engine's sign-in, where it cannot be hidden")
    .argument('<NAME>', 'the engine', plainName)
    .examples('muster node engine expose claude')
    .runs(engines, 'expose');

  engine
    .command('hide')
    .description('take that back')
    .argument('<NAME>', 'the engine', plainName)
    .examples('muster node engine hide claude')
    .runs(engines, 'hide');

  declareProfiles(node);
}

function declareProfiles(node: MusterCommand): void {
  const profile = node
    .command('profile')
    .description('choose the engines, models and efforts that this computer offers')
    .examples('muster node profile list', 'muster node profile add quick claude --model haiku');

  profile
    .command('list')
    .description('show the profiles, and which can be used')
    .examples('muster node profile list')
    .runs(profiles, 'list');

  profile
    .command('add')
    .description('add or replace a profile of your own')
    .argument('<NAME>', 'what a message asks for, as in [@NAME]', plainName)
    .argument('<ENGINE>', 'claude, codex, gemini, opencode or one that was added', plainName)
    .option('--model <MODEL>', "as the engine names it (default: the engine's own)")
    .option('--effort <EFFORT>', 'such as low or high')
    .option('--key <NAME>', "one of this computer's keys, in place of the engine's sign-in")
    .option('--url <ADDRESS>', 'a compatible server, with a key or without')
    .option(
      '--api <API>',
      'anthropic, openai or google, for opencode and added engines',
      oneOf(['anthropic', 'openai', 'google']),
    )
    .option('--default', 'use it for tasks that name no profile')
    .examples(
      'muster node profile add deep codex --effort high',
      'muster node profile add paid claude --key ANTHROPIC_API_KEY',
      'muster node profile add local opencode --url http://localhost:11434 --model qwen3-coder',
    )
    .runs(profiles, 'add');

  for (const [verb, description, example] of [
    ['remove', 'remove a profile of your own', 'deep'],
    ['on', 'offer a profile', 'opus-max'],
    ['off', 'stop offering a profile', 'opus-max'],
  ] as const) {
    profile
      .command(verb)
      .description(description)
      .argument('<NAME>', 'the profile', plainName)
      .examples(`muster node profile ${verb} ${example}`)
      .runs(profiles, verb);
  }
}
