// Times, days and zones as people write them.

import { z } from 'zod';

export const WEEKDAYS = [
  'monday',
  'tuesday',
  'wednesday',
  'thursday',
  'friday',
  'saturday',
  'sunday',
] as const;

/** Text that `read` turns into its one stored spelling, or else refuses with `advice`. */
const typed = <Value extends string>(
  read: (text: string) => Value | undefined,
  advice: (text: string) => string,
) =>
  z
    .string()
    .max(100)
    .transform((text, context) => {
      const plain = text.normalize('NFKC').trim().toLowerCase();
      const value = read(plain);
      if (value === undefined) context.addIssue({ code: 'custom', message: advice(plain) });
      return value ?? z.NEVER;
    });

const twoDigits = (number: number | string) => String(number).padStart(2, '0');

function readTime(text: string): string | undefined {
  if (text === 'noon') return '12:00';
  if (text === 'midnight') return '00:00';
  const [, hours, minutes = '00', half] =
    /^(\d{1,2})(?:[:.h]?([0-5]\d)(?::00)?|h)?\s*(?:([ap])\.?\s?m?\.?)?$/.exec(text) ?? [];
  const hour = Number(hours);
  if (half === undefined) return hour < 24 ? `${twoDigits(hour)}:${minutes}` : undefined;
  return hour >= 1 && hour <= 12
    ? `${twoDigits((hour % 12) + (half === 'p' ? 12 : 0))}:${minutes}`
    : undefined;
}

export const TimeOfDay = typed(
  readTime,
  () => 'Give one time of day, from 00:00 to 23:59, such as 09:00 or 9am.',
);

const EVERY = {
  day: /^(day|daily|1day)$/,
  week: /^(week|weekly|1week)$/,
  '2weeks': /^((2|two)weeks?|(second|other)week|fortnight(ly)?)$/,
};
export const Every = z.enum(['day', 'week', '2weeks']);
export const TypedEvery = typed(
  (text) => Every.options.find((every) => EVERY[every].test(text.replace(/[\s-]/g, ''))),
  () => 'A schedule runs every day, week or 2weeks, and so at most daily.',
);

export const Weekday = z.enum(WEEKDAYS);
export const TypedWeekday = typed(
  (text) => WEEKDAYS.find((day) => text.length >= 2 && `${day}s`.startsWith(text.replace(/(?<=..)\.$/, ''))),
  () => 'Give one weekday by its name, such as monday or mon.',
);

function readDate(text: string): string | undefined {
  const [, year, month = '', day = ''] = /^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})$/.exec(text) ?? [];
  return z.iso.date().safeParse(`${String(year)}-${twoDigits(month)}-${twoDigits(day)}`).data;
}

export const CalendarDate = typed(
  readDate,
  () => 'Give a date that exists, with the year first, such as 2027-03-01.',
);

/** An abbreviation such as CST means several zones, and an offset knows no daylight saving. */
function readZone(text: string): string | undefined {
  const name = text.replace(/\s+/g, '_');
  if (/^(etc\/)?utc$/.test(name)) return 'UTC';
  if (!/^(?!etc\/)[a-z_]+\/[a-z_/-]+$/.test(name)) return undefined;
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
    // The runtime may know a zone by an older name, such as Asia/Calcutta.
    return timeZone.toLowerCase() === name
      ? timeZone
      : name.replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase());
  } catch {
    return undefined;
  }
}

export const Zone = typed(readZone, (text) => {
  const city = `/${text.replace(/.*\//, '').replace(/\s+/g, '_')}`;
  const meant = Intl.supportedValuesOf('timeZone').find((zone) => zone.toLowerCase().endsWith(city));
  return `Name a time zone by its region and city, such as ${meant ?? 'Europe/Copenhagen'}, or give UTC.`;
});

/** When a schedule runs. `from` is the first day on which it may, and fixes which weeks are every second. */
export const Recurrence = z.object({
  every: Every,
  at: z.string(),
  zone: z.string(),
  on: Weekday.nullable(),
  from: z.string(),
});
export type Recurrence = z.infer<typeof Recurrence>;
