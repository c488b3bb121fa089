// Turns what people type into values. What cannot be read is wrong usage.

import { InvalidArgumentError } from 'commander';
import type { ZodType } from 'zod';

export function wrongUsage(message: string): never {
  throw new InvalidArgumentError(message);
}

/** The hub judges a name. This takes off what surrounds it in chat, and keeps `..` out of a request's path. */
const bare = (what: string, surroundings: RegExp) => (text: string) => {
  const name = text.trim().replace(surroundings, '').trim().toLowerCase();
  return /[^.]/.test(name) ? name : wrongUsage(`Give ${what}.`);
};

export const channelName = bare("a channel's name, such as general", /^#/);
export const handle = bare('a handle, such as build', /^@/);
export const agentName = bare('an agent id, or account/name', /^@/);
export const projectTag = bare("a project's tag, such as core", /^\[|\]$/g);
export const plainName = bare('a name', /^@/);
export const id = bare('an id', /^#/);

/** For an option that may be repeated. */
export const each =
  <Value>(read: (text: string) => Value) =>
  (text: string, earlier: Value[] = []): Value[] => [...earlier, read(text)];

/** For names with commas or spaces between them, also in an option that is repeated. */
export const list =
  <Value>(read: (text: string) => Value) =>
  (text: string, earlier: Value[] = []): Value[] => {
    const words = text.split(/[\s,]+/).filter(Boolean);
    return [...new Set([...earlier, ...words.map((word) => read(word))])];
  };

export const oneOf =
  <Word extends string>(words: readonly Word[]) =>
  (text: string): Word => {
    const letters = (word: string) => word.toLowerCase().replace(/[\s_-]/g, '');
    const word = words.find((candidate) => letters(candidate) === letters(text));
    return word ?? wrongUsage(`Use one of: ${words.join(', ')}.`);
  };

export function onOrOff(text: string): boolean {
  if (/^(on|true|yes|1)$/i.test(text.trim())) return true;
  if (/^(off|false|no|0)$/i.test(text.trim())) return false;
  return wrongUsage('Use on or off.');
}

export const wholeNumber =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const number = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
    return number >= least && number <= most ? number : wrongUsage(`Use a whole number, ${range}.`);
  };

const quantity = (units: [unit: RegExp, factor: number][], usage: string) => (text: string) => {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  const factor = units.find(([pattern]) => pattern.test(unit))?.[1];
  return factor && Number(amount) > 0 ? Number(amount) * factor : wrongUsage(usage);
};

export const seconds = quantity(
  [
    [/^(s|secs?|seconds?)?$/, 1],
    [/^(m|mins?|minutes?)$/, 60],
    [/^(h|hrs?|hours?)$/, 3600],
  ],
  'Use a time such as 20s, 2m or 1h.',
);

export const gibibytes = quantity(
  [
    [/^m(i?b)?$/, 1 / 1024],
    [/^(g(i?b)?)?$/, 1],
    [/^t(i?b)?$/, 1024],
  ],
  'Use a size such as 500M, 20G or 1T.',
);

export const showSwitch = (on: boolean): string => (on ? 'on' : 'off');
export function showTime(time: number): string {
  const whole = Math.round(time);
  return whole % 3600 === 0 ? `${whole / 3600}h` : whole % 60 === 0 ? `${whole / 60}m` : `${whole}s`;
}
export const showSize = (gib: number): string =>
  gib < 1 ? `${Math.round(gib * 1024)} MiB` : `${Number(gib.toFixed(2))} GiB`;
export const showChannels = (names: readonly string[]): string => names.map((name) => `#${name}`).join(', ');

/** What the schema makes of the text. */
export function valid<Value>(schema: ZodType<Value>, text: unknown): Value {
  const parsed = schema.safeParse(text);
  return parsed.success
    ? parsed.data
    : wrongUsage(parsed.error.issues.map(({ message }) => message).join(' '));
}
