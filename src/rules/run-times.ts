import { DateTime, IANAZone } from 'luxon';
import { type Recurrence, WEEKDAYS } from '../protocol/calendar.ts';
import { DAY, MINUTE } from '../protocol/limits.ts';

const PERIODS = { day: 1, week: 7, '2weeks': 14 };

// A day is counted from 1970 on the zone's own calendar, where every day has the same length.
const dayOf = (date: string) => Date.parse(date) / DAY;
const weekdayOf = (day: number) => (((day + 3) % 7) + 7) % 7;

export const dateIn = (zone: string, time: number): string =>
  String(DateTime.fromMillis(time, { zone }).toISODate());
export const weekdayOn = (date: string) => WEEKDAYS[weekdayOf(dayOf(date))] ?? 'monday';

/** Such as `2027-03-28 09:00 Europe/Copenhagen`. */
export const wallClock = (zone: string, time: number): string =>
  `${DateTime.fromMillis(time, { zone, locale: 'en' }).toFormat('yyyy-MM-dd HH:mm')} ${zone}`;

/** The first instant at which the zone's clocks show that time or a later one: once, and just after any gap. */
function instantOf({ at, zone: name }: Recurrence, day: number): number {
  const zone = IANAZone.create(name);
  const wanted = day * DAY + Date.parse(`1970-01-01T${at}Z`);
  const shownAt = (time: number) => time + zone.offset(time) * MINUTE;
  const guesses = [-DAY, DAY].map((aside) => wanted - zone.offset(wanted + aside) * MINUTE);
  let [early, late] = [Math.min(...guesses), Math.max(...guesses)];
  if (shownAt(early) === wanted) return early;
  while (late - early > MINUTE) {
    const middle = early + Math.floor((late - early) / MINUTE / 2) * MINUTE;
    if (shownAt(middle) < wanted) early = middle;
    else late = middle;
  }
  return late;
}

/** The first run that is later than `after`. */
export function nextRun(recurrence: Recurrence, after: number): number {
  const { every, on, from, zone } = recurrence;
  const period = PERIODS[every];
  const first = dayOf(from) + (on === null ? 0 : (WEEKDAYS.indexOf(on) - weekdayOf(dayOf(from)) + 7) % 7);
  // Yesterday's run can have been put off into today by a gap.
  const passed = Math.max(0, Math.floor((dayOf(dateIn(zone, after)) - 1 - first) / period));
  for (let day = first + passed * period; ; day += period) {
    const run = instantOf(recurrence, day);
    if (run > after) return run;
  }
}

/** `first` and those that follow it. */
export const runsFrom = (recurrence: Recurrence, first: number, count: number): number[] =>
  count <= 1 ? [first] : [first, ...runsFrom(recurrence, nextRun(recurrence, first), count - 1)];
