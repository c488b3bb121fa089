import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DAY, MINUTE } from '../../src/protocol/limits.ts';
import { nextRun, runsFrom } from '../../src/rules/run-times.ts';

function runs(zone: string, at: string, after: string, count: number, more = {}): string[] {
  const recurrence = { every: 'day', at, zone, on: null, from: '2000-01-01', ...more };
  return runsFrom(recurrence, nextRun(recurrence, Date.parse(after)), count).map((time) =>
    new Date(time).toISOString().slice(0, 16),
  );
}

// The changes of 2027, as `zdump -v` lists them.
it.each([
  [
    '09:00 stays 09:00 in spring',
    'Europe/Copenhagen',
    '09:00',
    ['2027-03-27T08:00', '2027-03-28T07:00', '2027-03-29T07:00'],
  ],
  [
    '09:00 stays 09:00 in autumn',
    'Europe/Copenhagen',
    '09:00',
    ['2027-10-30T07:00', '2027-10-31T08:00', '2027-11-01T08:00'],
  ],
  [
    'a time in the gap runs just after it',
    'Europe/Copenhagen',
    '02:30',
    ['2027-03-27T01:30', '2027-03-28T01:00', '2027-03-29T00:30'],
  ],
  [
    'a time that occurs twice runs once',
    'Europe/Copenhagen',
    '02:30',
    ['2027-10-30T00:30', '2027-10-31T00:30', '2027-11-01T01:30'],
  ],
  [
    'nothing moves when its neighbours change',
    'Europe/Istanbul',
    '03:30',
    ['2027-03-27T00:30', '2027-03-28T00:30', '2027-03-29T00:30'],
  ],
  [
    'its last gap, in 2016',
    'Europe/Istanbul',
    '03:30',
    ['2016-03-26T01:30', '2016-03-27T01:00', '2016-03-28T00:30'],
  ],
  [
    'its last repeated hour, in 2015',
    'Europe/Istanbul',
    '03:30',
    ['2015-11-07T00:30', '2015-11-08T00:30', '2015-11-09T01:30'],
  ],
  [
    'a day with no midnight',
    'America/Santiago',
    '00:00',
    ['2027-09-04T04:00', '2027-09-05T04:00', '2027-09-06T03:00'],
  ],
  [
    'the last hour of a day, twice',
    'America/Santiago',
    '23:30',
    ['2027-04-03T02:30', '2027-04-04T02:30', '2027-04-05T03:30'],
  ],
  [
    'a gap of half an hour',
    'Australia/Lord_Howe',
    '02:15',
    ['2027-10-01T15:45', '2027-10-02T15:30', '2027-10-03T15:15'],
  ],
  [
    'half an hour twice',
    'Australia/Lord_Howe',
    '01:45',
    ['2027-04-02T14:45', '2027-04-03T14:45', '2027-04-04T15:15'],
  ],
])('%s: %s at %s', (_, zone, at, expected) => {
  const before = new Date(Date.parse(`${expected[0]}Z`) - MINUTE).toISOString();
  expect(runs(zone, at, before, 3)).toEqual(expected);
});

it('keeps every second week across the end of a year with 53 weeks', () => {
  const fortnightly = { every: '2weeks', on: 'monday', from: '2026-12-09' };
  expect(runs('Europe/Copenhagen', '09:00', '2026-12-01T00:00Z', 4, fortnightly)).toEqual([
    '2026-12-14T08:00',
    '2026-12-28T08:00',
    '2027-01-11T08:00',
    '2027-01-25T08:00',
  ]);
  expect(runs('Europe/Copenhagen', '09:00', '2027-01-02T00:00Z', 1, fortnightly)).toEqual([
    '2027-01-11T08:00',
  ]);
});

it("counts the first day on the zone's own calendar", () => {
  expect(runs('Australia/Lord_Howe', '00:30', '2027-01-01T00:00Z', 1, { from: '2027-02-01' })).toEqual([
    '2027-01-31T13:30',
  ]);
});

it('runs once on each day, at the first minute that is not before its time', () => {
  const zones = ['Europe/Copenhagen', 'Europe/Istanbul', 'America/Santiago', 'Australia/Lord_Howe'];
  const clocks = new Map(
    zones.map((timeZone) => [
      timeZone,
      new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' }),
    ]),
  );
  const nearChanges = ['2027-03-25', '2027-04-01', '2027-09-02', '2027-09-30', '2027-10-28'].map(Date.parse);
  const hours = fc.constantFrom('00', '01', '02', '03', '09', '23');
  const minutes = fc.constantFrom('00', '15', '30', '59');
  fc.assert(
    fc.property(
      fc.constantFrom(...zones),
      hours,
      minutes,
      fc.constantFrom(...nearChanges),
      (zone, hour, minute, start) => {
        const at = `${hour}:${minute}`;
        const shown = (time: number) => clocks.get(zone).format(time);
        const times = runs(zone, at, new Date(start).toISOString(), 6).map((run) => Date.parse(`${run}Z`));
        const days = times.map((time) => shown(time).slice(0, 10));
        expect(days.map((day) => (Date.parse(day) - Date.parse(days[0])) / DAY)).toEqual([0, 1, 2, 3, 4, 5]);
        for (const [index, time] of times.entries()) {
          const wanted = `${days[index]} ${at}`;
          expect(shown(time) >= wanted).toBe(true);
          expect([1, 30, 60].filter((back) => shown(time - back * MINUTE) >= wanted)).toEqual([]);
        }
      },
    ),
    { seed: 5, numRuns: 150 },
  );
});
