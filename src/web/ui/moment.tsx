const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: 'full', timeStyle: 'medium' });

function spell(at: Date): string {
  const now = new Date();
  if (at.toDateString() === now.toDateString()) return clock.format(at);
  return at.getFullYear() === now.getFullYear() ? `${day.format(at)}, ${clock.format(at)}` : date.format(at);
}

/** A time, with its day unless that is today or stands elsewhere. */
export function Moment({ at, timeOnly = false }: { at: string; timeOnly?: boolean }) {
  const time = new Date(at);
  return (
    <time dateTime={at} title={full.format(time)}>
      {timeOnly ? clock.format(time) : spell(time)}
    </time>
  );
}
