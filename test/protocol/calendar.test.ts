import { expect, it } from 'vitest';
import { CalendarDate, TimeOfDay, TypedEvery, TypedWeekday, Zone } from '../../src/protocol/calendar.ts';

const SPELLINGS = [
  [
    TimeOfDay,
    '09:00',
    ['9:00', '09.00', '9am', '09:00', ' 9 AM ', '9\u202Fa.m.', '0900', '9h', '9', '09:00:00', '９：００'],
  ],
  [TimeOfDay, '21:30', ['9:30pm', '9.30 P.M.', '21h30', '2130']],
  [TimeOfDay, '00:00', ['12am', 'midnight', '0:00']],
  [TimeOfDay, '12:00', ['12pm', 'Noon', '12']],
  [TypedEvery, '2weeks', ['2weeks', '2 weeks', 'Fortnightly', 'second-week']],
  [TypedWeekday, 'thursday', ['Thursday', 'THU', 'thurs.', 'thursdays']],
  [CalendarDate, '2027-03-01', ['2027-03-01', '2027/3/1', '2027.03.01']],
  [Zone, 'America/New_York', ['america/new_york', 'America/New York']],
  [Zone, 'Asia/Kolkata', ['asia/kolkata']],
  [Zone, 'UTC', ['utc', 'Etc/UTC']],
];

it.each(SPELLINGS.map(([schema, stored, typed]) => ({ schema, stored, typed })))(
  'reads $typed as $stored',
  ({ schema, stored, typed }) =>
    expect(typed.map((text) => schema.parse(text))).toEqual(typed.map(() => stored)),
);

it.each([
  [['24:00', '9:60', '13pm', '0am', '9:5', '9.5', '9:00,17:00', '09:00:30', ''], /time of day/, TimeOfDay],
  [['hour', 'biweekly', 'month'], /at most daily/, TypedEvery],
  [['t', 's', '1', 'mon,tue'], /one weekday/, TypedWeekday],
  [['01/03/2027', '2027-02-30', '27-03-01', 'tomorrow'], /year first/, CalendarDate],
  [['CST', '+02:00', 'Etc/GMT+2', 'Mars/Olympus'], /region and city/, Zone],
  [['Santiago', 'Europe/Santiago'], /such as America\/Santiago/, Zone],
])('refuses %j, and says what would do', (typed, advice, schema) => {
  for (const text of typed) expect(schema.safeParse(text).error?.issues[0].message, text).toMatch(advice);
});
