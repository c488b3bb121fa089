import type { Schedule } from '../../protocol/resources.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf, postOnce } from '../hub.ts';
import { textOrInput } from '../input.ts';
import { facts, type Line, styled } from '../terminal.ts';
import { valid, wrongUsage } from '../values.ts';

type Options = Partial<Record<'every' | 'at' | 'zone' | 'on' | 'from' | 'project' | 'profile', string>> & {
  agent?: string[];
};

const PERIODS = { day: 'every day', week: 'every', '2weeks': 'every second' };

function scheduleLines({
  name,
  every,
  on,
  at,
  zone,
  project,
  profile,
  agents,
  paused,
  text,
  next,
  runs,
}: Schedule): Line[] {
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone: zone, dateStyle: 'full', timeStyle: 'short' });
  const shown = (instant: string) => clock.format(new Date(instant));
  return [
    [styled('bold', name), paused ? styled('yellow', '  paused') : ''],
    ...facts(
      [
        ['when', `${[PERIODS[every], on].filter(Boolean).join(' ')} at ${at}, ${zone}`],
        ['project', project ?? 'none: talk only'],
        ['profile', profile],
        ['agents', agents.map((agent) => `@${agent}`).join(', ') || 'the whole roster'],
        ['text', text],
        ['next', next.map(shown).join('\n')],
        [
          'last',
          runs
            .slice(0, 3)
            .map(({ due, task, skipped }) => `${shown(due)}: ${task ?? `skipped. ${String(skipped)}`}`)
            .join('\n'),
        ],
      ],
      '  ',
    ),
  ];
}

const shown = (value: Schedule): Answer => ({ value, lines: scheduleLines(value) });

/** A time or a day that cannot be read is wrong usage, and needs no hub to say so. */
async function fieldsOf({ agent: agents, project, profile, ...when }: Options) {
  const { CalendarDate, TimeOfDay, TypedEvery, TypedWeekday, Zone } =
    await import('../../protocol/calendar.ts');
  const schemas = { every: TypedEvery, at: TimeOfDay, zone: Zone, on: TypedWeekday, from: CalendarDate };
  for (const [key, text] of Object.entries(when)) valid<string>(schemas[key as keyof typeof schemas], text);
  return {
    ...when,
    agents,
    project: project === '' ? null : project,
    profile: profile === '' ? null : profile,
  };
}

export async function add(
  { home }: Context,
  channel: string,
  name: string,
  text: string,
  options: Options & Record<'every' | 'at', string>,
): Promise<Answer> {
  const { every, at, zone = new Intl.DateTimeFormat().resolvedOptions().timeZone } = options;
  const fields = await fieldsOf({ ...options, zone });
  return shown(
    await hubOf(home).call('addSchedule', {
      channel,
      name,
      ...fields,
      every,
      at,
      zone,
      text: await textOrInput(text),
    }),
  );
}

export async function set(
  { home }: Context,
  channel: string,
  name: string,
  text: string | undefined,
  options: Options,
): Promise<Answer> {
  if (text === undefined && Object.keys(options).length === 0)
    wrongUsage('Give a text, or an option to change.');
  return shown(
    await hubOf(home).call('setSchedule', {
      channel,
      name,
      ...(await fieldsOf(options)),
      text: text && (await textOrInput(text)),
    }),
  );
}

export async function list({ home }: Context, channel: string): Promise<Answer> {
  const value = await hubOf(home).call('schedules', { channel });
  return {
    value,
    lines:
      value.length > 0
        ? value.flatMap(scheduleLines)
        : [`#${channel} has no schedule. See \`muster schedule add --help\`.`],
  };
}

const switchTo =
  (paused: boolean) =>
  async ({ home }: Context, channel: string, name: string): Promise<Answer> =>
    shown(await hubOf(home).call('setSchedule', { channel, name, paused }));

export const pause = switchTo(true);
export const resume = switchTo(false);

export async function remove({ home }: Context, channel: string, name: string): Promise<Answer> {
  return {
    value: await hubOf(home).call('removeSchedule', { channel, name }),
    lines: [`Removed the schedule ${name}.`],
  };
}

export async function run(
  { home }: Context,
  channel: string,
  name: string,
  options: { wait?: boolean },
): Promise<Answer> {
  const hub = hubOf(home);
  const value = await postOnce((key) => hub.call('runSchedule', { channel, name, key }));
  if (value.task === null)
    return { value, lines: [], failure: `The run was skipped. ${String(value.refused)}` };
  if (!options.wait) return { value, lines: [`Started task ${value.task}.`] };
  return (await import('./wait.ts')).waitFor(hub, value.task);
}
