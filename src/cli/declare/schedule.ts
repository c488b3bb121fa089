import { MusterCommand } from '../command.ts';
import { agentName, channelName, list, plainName, projectTag, wrongUsage } from '../values.ts';
import { WAIT } from './chat.ts';

const schedules = () => import('../commands/schedule.ts');

const clearable = (read: (text: string) => string) => (text: string) =>
  text.trim() === '' ? '' : read(text);

const once = (text: string, earlier: string | undefined) =>
  earlier === undefined ? text : wrongUsage('Give it once. For another day or time, add another schedule.');

const withFields = (command: MusterCommand, add: boolean) => {
  const option = add ? 'requiredOption' : 'option';
  return command[option]('--every <PERIOD>', 'day, week or 2weeks')
    [option]('--at <TIME>', 'such as 09:00 or 9am', once)
    .option('--zone <ZONE>', `such as Europe/Copenhagen${add ? " (default: this computer's)" : ''}`)
    .option('--on <WEEKDAY>', 'by default that of the first day', once)
    .option('--from <DATE>', 'the first day on which it may run, such as 2027-03-01')
    .option('--project <TAG>', 'without one, a run can only talk', clearable(projectTag))
    .option('--profile <NAME>', 'a wish, as in a tag', clearable(plainName))
    .option('--agent <AGENT>', 'one of these takes each run, repeatable (default: anyone)', list(agentName));
};

export function declareSchedule(program: MusterCommand): void {
  const schedule = program
    .command('schedule')
    .description('ask for work daily, weekly or every second week')
    .examples('muster schedule list general');
  const about = (name: string, description: string) =>
    schedule
      .command(name)
      .description(description)
      .argument('<CHANNEL>', 'the channel', channelName)
      .argument('<NAME>', 'the schedule', plainName);

  withFields(about('add', 'add a schedule'), true)
    .argument('<TEXT>', 'what each run is to do; - reads standard input')
    .examples(
      'muster schedule add general deps --every week --on monday --at 9am --zone Europe/Copenhagen --project core "Update the dependencies"',
    )
    .runs(schedules, 'add');
  withFields(about('set', 'change the given fields; an empty project or profile clears it'), false)
    .argument('[TEXT]', 'a new text')
    .examples('muster schedule set general deps --at 07:30')
    .runs(schedules, 'set');
  schedule
    .command('list')
    .description("list a channel's schedules, with their next and last runs")
    .argument('<CHANNEL>', 'the channel', channelName)
    .examples('muster schedule list general')
    .runs(schedules, 'list');
  const plain = {
    pause: 'skip its runs until it is resumed',
    resume: 'go on with its next run',
    remove: 'remove it; its tasks go on',
  };
  for (const verb of ['pause', 'resume', 'remove'] as const)
    about(verb, plain[verb]).examples(`muster schedule ${verb} general deps`).runs(schedules, verb);
  about('run', 'run it now, also while it is paused')
    .option('--wait', WAIT)
    .examples('muster schedule run general deps --wait')
    .runs(schedules, 'run');
}
