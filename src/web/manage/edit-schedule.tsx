import type { Recurrence } from '../../protocol/calendar.ts';
import type { Channel, Schedule } from '../../protocol/resources.ts';
import { Beside, Lines, Select, Text, Ticks } from '../forms/fields.tsx';
import { type Closable, DialogForm } from '../forms/form.tsx';
import { useForm } from '../forms/use-form.ts';
import { type Blame, useHub } from './use-hub.ts';

export const EVERY: Record<Recurrence['every'], string> = {
  day: 'Every day',
  week: 'Every week',
  '2weeks': 'Every second week',
};

/** As in the protocol's calendar, a file that would bring zod into the page. */
const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

const typedFrom = (schedule?: Schedule) => ({
  name: schedule?.name ?? '',
  text: schedule?.text ?? '',
  every: String(schedule?.every ?? 'day'),
  on: String(schedule?.on ?? 'monday'),
  at: schedule?.at ?? '09:00',
  zone: schedule?.zone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone,
  from: schedule?.from ?? '',
  project: schedule?.project ?? '',
  profile: schedule?.profile ?? '',
  agents: schedule?.agents ?? [],
});

const blame: Blame = ({ message }) => (message.includes('already has') ? 'name' : undefined);

export function EditSchedule(props: Closable & { channel: Channel; schedule?: Schedule }) {
  const { channel, schedule, onClose } = props;
  const hub = useHub(channel.name);
  const form = useForm(
    `${channel.name} schedule ${schedule?.name ?? ''}`,
    typedFrom(schedule),
    (all, changed) => {
      const which = { channel: channel.name, name: all.name };
      const when = { on: all.every === 'day' ? undefined : all.on, from: all.from || undefined };
      const [project, profile] = [all.project || null, all.profile.trim() || null];
      if (!schedule) return hub('addSchedule', { ...all, ...which, ...when, project, profile }, blame);
      const place = {
        project: 'project' in changed ? project : undefined,
        profile: 'profile' in changed ? profile : undefined,
      };
      return hub('setSchedule', { ...changed, ...which, ...when, ...place });
    },
  );
  const { field, values } = form;
  const tags = new Set([
    ...channel.projects.map(({ tag }) => tag),
    ...(values.project ? [values.project] : []),
  ]);
  return (
    <DialogForm
      title={schedule ? `Edit ${schedule.name}` : 'Add a schedule'}
      verb={schedule ? 'Save' : 'Add'}
      form={form}
      onClose={onClose}
    >
      {!schedule && <Text label="Name" placeholder="dependencies" {...field('name')} />}
      <Lines label="What each run is to do" rows={3} {...field('text')} />
      <Beside>
        <Select
          label="Repeats"
          options={Object.entries(EVERY).map(([value, label]) => ({ value, label }))}
          {...field('every')}
        />
        {values.every !== 'day' && (
          <Select
            label="Weekday"
            options={WEEKDAYS.map((value) => ({ value, label: capitalised(value) }))}
            {...field('on')}
          />
        )}
        <Text label="Time" {...field('at')} />
      </Beside>
      <Beside>
        <Text label="Time zone" suggestions={Intl.supportedValuesOf('timeZone')} {...field('zone')} />
        <Text label="Not before" type="date" {...field('from')} />
      </Beside>
      <Beside>
        <Select
          label="Project"
          options={[{ value: '', label: 'None: talk only' }, ...tags]}
          {...field('project')}
        />
        <Text
          label="Profile"
          placeholder="The agent’s default"
          suggestions={[...new Set(channel.roster.flatMap(({ profiles }) => profiles))]}
          {...field('profile')}
        />
      </Beside>
      <Ticks
        label="Agents"
        options={channel.roster.map(({ name }) => name)}
        none="The roster is empty."
        hint="One of them takes each run. With none ticked, any agent on the roster."
        {...field('agents')}
      />
    </DialogForm>
  );
}
