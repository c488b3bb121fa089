import type { ChannelEvent, DeployEvent, ScheduleEvent, TaskEvent, WatchEvent } from '../protocol/events.ts';
import { SECOND } from '../protocol/limits.ts';
import type { Report } from '../protocol/report.ts';
import type { Case } from '../protocol/tagged.ts';
import { oneLine } from '../rules/shorten.ts';

const LONGEST = 100;

type OfWork = TaskEvent | WatchEvent | DeployEvent;
type Event = OfWork | ChannelEvent | ScheduleEvent;
type Details<Of extends Event> = { [Type in Of['type']]?: (event: Case<Of, Type>) => string };

function reportDetail(report: Report): string {
  if (report.type === 'milestone') return `milestone: ${report.text}`;
  if ('title' in report) return `${report.type}: ${report.title}`;
  if (report.type === 'needs-tool') return `needs ${report.tool}`;
  if (report.type === 'observed') return `observed: ${report.sight.state}, checks ${report.sight.checks}`;
  if (report.type === 'did') return report.outcome.type;
  return report.type === 'gave-up' ? `gave-up: ${report.cause}` : report.type;
}

const OF_WORK: Details<OfWork> = {
  decline: ({ reason }) => reason,
  report: ({ reports }) => reports.map(reportDetail).join(', '),
  silence: () => 'No heartbeat for a whole lease',
  steer: ({ replies }) => `A reply by ${replies.at(-1)?.author ?? 'nobody'}`,
  standing: ({ standing: { candidates } }) =>
    `${candidates.filter(({ obstacle }) => obstacle === null).length} of ${candidates.length} agents can take it`,
  'share-ended': ({ number, outcome }) => `Share ${number}: ${outcome.ending}`,
  'pull-ended': ({ news }) => news.state,
  saw: ({ news }) => news.state,
  run: ({ running }) => (running ? 'Watch it' : 'Stop watching'),
  'confirmation-ended': ({ verdict }) =>
    verdict ? (verdict.approves ? 'Confirmed' : 'Changes asked for') : 'No verdict',
  'deploy-ended': ({ number, ending }) => `Deploy ${number}: ${ending}`,
};

const projectTag = ({ project }: { project: { tag: string } }) => `[${project.tag}]`;

const OF_CHANNEL: Details<ChannelEvent> = {
  switch: ({ enabled }) => (enabled ? 'on' : 'off'),
  configure: ({ settings }) =>
    Object.keys(settings)
      .map((key) => {
        if (key === 'leaseTerm') return `lease of ${Number(settings.leaseTerm) / SECOND} s`;
        if (key === 'budget') return `budget ${settings.budget ?? 'off'}`;
        if (key === 'taskCap') return `task-cap ${settings.taskCap ?? 'off'}`;
        return key === 'notifyTarget' ? 'notify-url' : key;
      })
      .join(', '),
  'add-project': projectTag,
  'set-project': projectTag,
  'remove-project': ({ tag }) => `[${tag}]`,
  'set-role': ({ tag, role }) => `${role.role} in [${tag}]`,
  'add-schedule': ({ name }) => name,
  mention: ({ origin }) => origin?.type ?? '',
  'agent-status': ({ status }) => status.presence,
  'task-status': ({ need }) => (need === 'place' ? 'needs a place' : need),
};

const OF_SCHEDULE: Details<ScheduleEvent> = { 'previous-run': ({ standing }) => standing };

const DETAILS: Record<string, object> = {
  task: OF_WORK,
  share: OF_WORK,
  watch: OF_WORK,
  confirmation: OF_WORK,
  deploy: OF_WORK,
  channel: OF_CHANNEL,
  schedule: OF_SCHEDULE,
};

/**
 * All that the inspector learns of an event, beyond its type. Every member of the channel reads it. An event or
 * a field that is not named here stays hidden, and so does all that an agent is told, which spans channels.
 */
export function detailOf(kind: string, event: { type: string }): string | null {
  const details = DETAILS[kind] as Record<string, (event: unknown) => string> | undefined;
  const detail = details?.[event.type]?.(event);
  return detail ? oneLine(detail, LONGEST) : null;
}
