import type { Viewer } from '../../accounts/visibility.ts';
import { stowProse } from '../../bus/blobs.ts';
import { ChannelContext, projectOf, rosterOf } from '../../machines/channel-context.ts';
import { WHOLE_ROSTER } from '../../machines/listing.ts';
import type { ScheduleContext } from '../../machines/schedule-runs.ts';
import type { ParsedInput } from '../../protocol/api.ts';
import type { Recurrence } from '../../protocol/calendar.ts';
import type { Snapshot } from '../../protocol/chart.ts';
import type { Plan } from '../../protocol/events.ts';
import { ANYONE, channelAddress, type Mention, mentionText, scheduleAddress } from '../../protocol/ids.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { nameOf } from '../../rules/eligibility.ts';
import { readMessage } from '../../rules/mentions.ts';
import { dateIn, nextRun, weekdayOn } from '../../rules/run-times.ts';
import { oneLine } from '../../rules/shorten.ts';
import { nearestTag } from '../../rules/tag.ts';
import { randomId } from '../../system/ids.ts';
import { showRun, showSchedule } from '../../views/schedule-view.ts';
import { demand, demandSender, type Handlers, type Services } from '../services.ts';
import { defined } from './channels.ts';

type Routes = 'schedules' | 'addSchedule' | 'setSchedule' | 'runSchedule' | 'removeSchedule';
type Fields = Omit<ParsedInput<'addSchedule'>, 'channel' | 'name'>;

type Asked = Pick<Plan, 'addressed' | 'project' | 'profile'>;

const ANYTHING: Asked = { addressed: WHOLE_ROSTER, project: null, profile: null };

function recurrenceOf({ every, at, zone, on, from }: Fields, now: number): Recurrence {
  if (every === 'day' && on !== undefined)
    throw new Refusal('invalid', 'A daily schedule has no weekday. Leave it out, or run it every week.');
  const first = from ?? dateIn(zone, now);
  const given = { every, at, zone, on: every === 'day' ? null : (on ?? weekdayOn(first)), from: first };
  // With no first day, every second week starts at the nearest such weekday that is still to come.
  return from === undefined && every === '2weeks'
    ? { ...given, from: dateIn(zone, nextRun({ ...given, every: 'week' }, now)) }
    : given;
}

function addressedIn(channel: ChannelContext, reference: string): Mention {
  const wanted = reference.replace(/^@/, '');
  const agent = rosterOf(channel).find((each) => [each.id, nameOf(each)].includes(wanted));
  if (agent) return { account: agent.account, name: agent.name };
  if (wanted === ANYONE || rosterOf(channel).some(({ account }) => account === wanted))
    return { account: wanted, name: null };
  throw new Refusal('missing', `No agent ${wanted} is on the roster of #${channel.name}.`);
}

export function scheduleRoutes(services: Services): Handlers<Routes> {
  const { chunks, coordinator, views, reader } = services;

  /** A schedule starts tasks, so whoever may start none may not set one going. */
  function manage(name: string, viewer: Viewer): ChannelContext {
    const { context } = viewer.channel(name, 'admin').snapshot;
    demandSender(viewer, context);
    return context;
  }

  async function read(id: string) {
    await coordinator.awaitViews(() => views.snapshots.schedule(id) !== undefined);
    return views.snapshots.schedule(id) as Snapshot<ScheduleContext>;
  }

  const show = async (id: string) => showSchedule(await read(id), reader);
  const list = (channel: string, viewer: Viewer) =>
    Promise.all(viewer.channel(channel).snapshot.context.schedules.map(({ id }) => show(id)));

  function idOf(channel: ChannelContext, name: string): string {
    const found = channel.schedules.find((each) => each.name === name);
    if (found) return found.id;
    throw new Refusal(
      'missing',
      `#${channel.name} has no schedule ${name}. \`muster schedule list ${channel.name}\` shows them.`,
    );
  }

  /** Where the fields name no project, profile or agent, the text does, as in a message. Otherwise `kept` holds. */
  async function planOf(channel: ChannelContext, fields: Fields, kept: Asked = ANYTHING): Promise<Plan> {
    const { text, agents } = fields;
    const { tag, mentions } = readMessage(text);
    const { project = tag?.project ?? kept.project, profile = tag?.profile ?? kept.profile } = fields;
    if (project !== null && !projectOf(channel, project)) {
      const nearest = nearestTag(
        project,
        channel.projects.map((each) => each.tag),
      );
      throw new Refusal(
        'missing',
        `#${channel.name} has no project [${project}]. ${nearest ? `The nearest is [${nearest}]. ` : ''}For talk only, give an empty project.`,
      );
    }
    const named = (
      agents ?? mentions.filter((each) => views.account(each.account)?.kind === 'machine').map(mentionText)
    ).map((agent) => addressedIn(channel, agent));
    return {
      recurrence: recurrenceOf(fields, services.now()),
      addressed: named.length > 0 ? named : agents ? WHOLE_ROSTER : kept.addressed,
      project,
      profile,
      title: oneLine(text, 120),
      text: await stowProse(chunks, channelAddress(channel.name), text),
    };
  }

  return {
    schedules: ({ channel }, viewer) => list(channel, viewer),

    async addSchedule({ channel, name, ...fields }, viewer) {
      const plan = await planOf(manage(channel, viewer), fields);
      const id = `s${randomId(14)}`;
      await demand(services, viewer, channelAddress(channel), { type: 'add-schedule', id, name, plan });
      return show(id);
    },

    async setSchedule({ channel: name, name: schedule, paused, ...given }, viewer) {
      const changes = defined(given);
      const onlyPauses = paused === true && Object.keys(changes).length === 0;
      const channel = onlyPauses ? viewer.channel(name, 'admin').snapshot.context : manage(name, viewer);
      const id = idOf(channel, schedule);
      const { recurrence, text, ...asked } = (await read(id)).context.plan;
      if (Object.keys(changes).length > 0) {
        const on = changes.every === 'day' ? undefined : (recurrence.on ?? undefined);
        // An unchanged text has had its say.
        const settled = changes.text === undefined && {
          project: asked.project,
          profile: asked.profile,
        };
        const fields = { ...recurrence, on, text: await reader.text(text), ...settled, ...changes };
        const changed = await planOf(channel, fields, asked);
        const plan = settled && !changes.agents ? { ...changed, addressed: asked.addressed } : changed;
        await demand(services, viewer, scheduleAddress(id), { type: 'change', plan });
      }
      if (paused !== undefined)
        await demand(services, viewer, scheduleAddress(id), { type: paused ? 'pause' : 'resume' });
      return show(id);
    },

    async runSchedule({ channel, name, key = randomId(14) }, viewer) {
      const id = idOf(manage(channel, viewer), name);
      await read(id);
      await demand(services, viewer, scheduleAddress(id), { type: 'run', key });
      const settled = () =>
        views.snapshots
          .schedule(id)
          ?.context.runs.find(
            (run) => run.key === key && (run.task === null || views.snapshots.task(run.task)),
          );
      await coordinator.awaitViews(() => settled() !== undefined);
      const { task, skipped } = showRun(settled() as ScheduleContext['runs'][number], reader);
      return { task, refused: skipped };
    },

    async removeSchedule({ channel, name }, viewer) {
      const id = idOf(viewer.channel(channel, 'admin').snapshot.context, name);
      await demand(
        services,
        viewer,
        channelAddress(channel),
        { type: 'remove-schedule', id },
        { through: true },
      );
      return list(channel, viewer);
    },
  };
}
