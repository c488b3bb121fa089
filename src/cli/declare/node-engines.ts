import type { MusterCommand } from '../command.ts';
import { plainName } from '../values.ts';

const engines = () => import('../commands/node-engines.ts');

export function declareEngines(node: MusterCommand): void {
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
