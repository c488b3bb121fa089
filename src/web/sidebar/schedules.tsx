import { CalendarClock } from 'lucide-react';
import { Link } from 'wouter';
import { ChartLink } from '../inspector/link.tsx';
import { useSchedules } from '../session/reads.ts';
import { managePath } from '../shell/paths.ts';
import { Moment } from '../ui/moment.tsx';

export function Schedules({ channel }: { channel: string }) {
  const schedules = useSchedules(channel);
  if (!schedules?.length) return null;
  return (
    <section aria-label="Schedules">
      <h2>Schedules</h2>
      {schedules.map(({ name, actor, next: [next] }) => (
        <div key={name} className="with-chart-link">
          <Link href={managePath(channel, 'schedules')} className="entry">
            <CalendarClock /> <span className="clip">{name}</span>
            <small className="entry-end">{next ? <Moment at={next} /> : 'Paused'}</small>
          </Link>
          <ChartLink actor={actor} of={`the schedule ${name}`} />
        </div>
      ))}
    </section>
  );
}
