import manifest from '../../package.json' with { type: 'json' };
import { MusterCommand } from './command.ts';
import { declareAccess, declareBackups } from './declare/access.ts';
import { declareChannel, declareMember, declareRoster } from './declare/channel.ts';
import { declareChat, declareTask } from './declare/chat.ts';
import { declareInspect } from './declare/inspect.ts';
import { declareDoctor, declareNode } from './declare/node.ts';
import { declareCluster } from './declare/operations.ts';
import { declareProject } from './declare/project.ts';
import { declareSchedule } from './declare/schedule.ts';
import { declareSlack } from './declare/slack.ts';
import { declareRunning, declareSignIn } from './declare/start.ts';
import { declareUsage } from './declare/usage.ts';
import { wrongUsage } from './values.ts';

export function createProgram(): MusterCommand {
  const program = new MusterCommand('muster')
    .description("Puts a team's own computers to work as AI agents in its chat channels.")
    .option(
      '--home <DIR>',
      'the folder of this installation (default: MUSTER_HOME)',
      (dir) => dir || wrongUsage('Give a folder.'),
    )
    .option('--json', 'print one JSON value on standard output')
    .version(manifest.version, '--version', 'print the version')
    .helpOption('-h, --help', 'show help')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .examples(
      'muster up',
      'muster project add --here',
      'muster say general "@anyone [core] fix the failing test" --wait',
      'muster doctor',
      'muster node --help',
    );

  program.commandsGroup('Start:');
  declareRunning(program);
  program.commandsGroup('Ask for work:');
  declareChat(program);
  declareTask(program);
  declareSchedule(program);
  declareInspect(program);
  program.commandsGroup('Set up the team:');
  declareSignIn(program);
  declareChannel(program);
  declareMember(program);
  declareRoster(program);
  declareProject(program);
  declareSlack(program);
  program.commandsGroup('Look after the hub:');
  declareUsage(program);
  declareAccess(program);
  declareBackups(program);
  declareCluster(program);

  program.commandsGroup('This computer:');
  declareNode(program);
  declareDoctor(program);
  program.commandsGroup('Help:').helpCommand('help [COMMAND]', 'show help for a command');
  return program;
}
