import type { Command } from 'commander';

const home = async (command: Command) =>
  (await import('../../system/home.ts')).homeAt(command.optsWithGlobals<{ home?: string }>().home);
const json = (command: Command) => command.optsWithGlobals<{ json?: boolean }>().json === true;

export function declareRunning(program: Command): void {
  program
    .command('up')
    .option('--port <N>', 'port', Number)
    .option('--no-node')
    .option('--no-open')
    .action(async (options: { port?: number; node: boolean; open: boolean }, command: Command) => {
      const { runUp } = await import('../run/up.ts');
      await runUp(await home(command), { ...options, json: json(command) });
    });
  program
    .command('hub')
    .option('--port <N>', 'port', Number)
    .option('--no-open')
    .option('--nats <URLS>', 'servers', (text) => text.split(','))
    .action(async (options: { port?: number; open: boolean; nats?: string[] }, command: Command) => {
      const { runHub } = await import('../run/hub.ts');
      await runHub(await home(command), { ...options, json: json(command) });
    });
  program
    .command('demo')
    .option('--port <N>', 'port', Number)
    .option('--no-open')
    .option('--exit', 'end when the task is done', false)
    .action(async (options: { port?: number; open: boolean; exit: boolean }, command: Command) => {
      const { runDemo } = await import('../run/demo.ts');
      await runDemo({ ...options, json: json(command) });
    });
  program
    .command('node')
    .command('start')
    .action(async (_: object, command: Command) => {
      const { runNode } = await import('../run/node.ts');
      await runNode(await home(command), { json: json(command) });
    });
}
