import { CalendarClock } from 'lucide-react';
import { Link } from 'wouter';
import type { Channel, Schedule } from '../../protocol/resources.ts';
import { Action, Remove } from '../forms/controls.tsx';
import { Opens } from '../forms/form.tsx';
import { Chip, Empty, Facts, Panel, Row } from '../forms/panel.tsx';
import { ChartLink } from '../inspector/link.tsx';
import { useSchedules } from '../session/reads.ts';
import { messagePath, requestOf } from '../shell/paths.ts';
import { Prose } from '../ui/prose.tsx';
import { capitalised, EditSchedule, EVERY } from './edit-schedule.tsx';
import { useHub } from './use-hub.ts';

export function Schedules({ channel }: { channel: Channel }) {
  const schedules = useSchedules(channel.name);
  return (
    <Panel
      title="Schedules"
      about="Each run is a task with a card of its own. Times are those of the schedule’s zone."
      action={
        channel.role === 'admin' && (
          <Opens label="Add a schedule">
            {(onClose) => <EditSchedule channel={channel} onClose={onClose} />}
          </Opens>
        )
      }
    >
      {schedules?.length === 0 && (
        <Empty
          icon={CalendarClock}
          title="No schedule yet"
          text="Have an agent update dependencies each Monday, or sum up the open pull requests each morning."
        />
      )}
      {schedules?.map((schedule) => (
        <ScheduleRow key={schedule.name} channel={channel} schedule={schedule} />
      ))}
    </Panel>
  );
}

function ScheduleRow({ channel, schedule }: { channel: Channel; schedule: Schedule }) {
  const { name, actor, every, on, at, zone, text, project, profile, agents, paused, next, runs } = schedule;
  const hub = useHub(channel.name);
  const which = { channel: channel.name, name };
  const clock = new Intl.DateTimeFormat(undefined, {
    timeZone: zone,
    weekday: 'short',
    year: 'numeric',
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  });
  const time = (instant: string) => (
    <time dateTime={instant} title={`${new Date(instant).toLocaleString()}, your time`}>
      {clock.format(new Date(instant))}
    </time>
  );
  async function runNow(): Promise<void> {
    const { refused } = await hub('runSchedule', which);
    if (refused !== null) throw new Error(refused);
  }
  return (
    <Row
      title={name}
      lead={<CalendarClock />}
      badges={paused && <Chip tone="warn">Paused</Chip>}
      detail={`${EVERY[every]}${on ? ` on ${capitalised(on)}` : ''} at ${at}, ${zone}`}
      controls={
        <>
          {channel.role === 'admin' && (
            <>
              <Action label="Run now" of={name} run={runNow} />
              <Action
                label={paused ? 'Resume' : 'Pause'}
                of={name}
                run={() => hub('setSchedule', { ...which, paused: !paused })}
              />
              <Opens label="Edit" of={name}>
                {(onClose) => <EditSchedule channel={channel} schedule={schedule} onClose={onClose} />}
              </Opens>
            </>
          )}
          <ChartLink actor={actor} of={name} />
          {channel.role === 'admin' && (
            <Remove
              of={name}
              loses="It runs no more. Tasks that it has started go on."
              run={() => hub('removeSchedule', which)}
            />
          )}
        </>
      }
    >
      <pre className="panel-text">{text}</pre>
      <Facts
        rows={[
          ['Project', project ?? 'None: talk only'],
          ['Profile', profile],
          ['Agents', agents.map((agent) => `@${agent}`).join(', ') || 'The whole roster'],
          [
            'Next runs',
            next.length > 0 && (
              <ol key="next" className="manage-runs">
                {next.map((instant) => (
                  <li key={instant}>{time(instant)}</li>
                ))}
              </ol>
            ),
          ],
          [
            'Last runs',
            runs.length === 0 ? (
              'None yet'
            ) : (
              <ol key="last" className="manage-runs">
                {runs.map(({ due, task, skipped }) => (
                  <li key={due + String(task)}>
                    {task ? (
                      <Link href={messagePath(channel.name, requestOf(task))}>{time(due)}</Link>
                    ) : (
                      time(due)
                    )}{' '}
                    {skipped && (
                      <span data-tone="warn">
                        Skipped. <Prose text={skipped} />
                      </span>
                    )}
                  </li>
                ))}
              </ol>
            ),
          ],
        ]}
      />
    </Row>
  );
}
