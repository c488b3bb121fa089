import { describe, expect, it } from 'vitest';
import { tagOf } from '../../src/cli/commands/here.ts';
import { added } from '../../src/cli/commands/wait.ts';
import { isSameHub, readLink } from '../../src/cli/link.ts';
import * as values from '../../src/cli/values.ts';

describe('what people type', () => {
  it.each([
    ['channelName', ' #General ', 'general'],
    ['handle', '@Build', 'build'],
    ['agentName', '@Build/Laptop', 'build/laptop'],
    ['projectTag', '[ Core ]', 'core'],
    ['onOrOff', 'ON', true],
    ['onOrOff', 'true', true],
    ['onOrOff', 'No', false],
    ['seconds', '20s', 20],
    ['seconds', '90', 90],
    ['seconds', '2 Min', 120],
    ['seconds', '1h', 3600],
    ['gibibytes', '20', 20],
    ['gibibytes', '512MB', 0.5],
    ['gibibytes', '1.5 TiB', 1536],
  ])('%s reads %j', (reader, text, value) => {
    expect(values[reader](text)).toBe(value);
  });

  it.each([
    ['channelName', '#'],
    ['projectTag', '..'],
    ['onOrOff', 'maybe'],
    ['seconds', '20ms'],
    ['seconds', '-5'],
    ['seconds', ''],
    ['gibibytes', '0'],
  ])('%s refuses %j', (reader, text) => {
    expect(() => values[reader](text)).toThrow(/^(Use|Give) /);
  });

  it.each(['', '1.5', '1e2', '0x10', '0', '101'])('%j is no whole number from 1 to 100', (text) => {
    expect(() => values.wholeNumber(1, 100)(text)).toThrow('from 1 to 100');
  });

  it('takes names with commas, spaces or a repeated option, each once', () => {
    expect(values.list(values.channelName)('#A, b c', ['a', 'z'])).toEqual(['a', 'z', 'b', 'c']);
  });

  it.each(['MAX_TASKS', 'maxTasks'])('knows the key %s', (key) => {
    expect(values.oneOf(['name', 'max-tasks'])(key)).toBe('max-tasks');
  });
});

describe('a link', () => {
  it.each([
    ['http://127.0.0.1:4600/join#s', 'http://127.0.0.1:4600'],
    [' <HTTP://LocalHost:4600/join/#s>\n', 'http://localhost:4600'],
    ['http://[::1]:4600/join#s', 'http://[::1]:4600'],
    ['https://hub.example/muster/join#s', 'https://hub.example/muster'],
  ])('%j names its hub', (link, url) => {
    expect(readLink(link)).toEqual({ url, secret: 's' });
  });

  it.each([
    ['http://hub.example/join#s', 'unencrypted'],
    ['http://127.0.0.1.example/join#s', 'unencrypted'],
    ['http://localhost@hub.example/join#s', 'unencrypted'],
    ['http://127.0.0.1:4600/join', 'lost the part after #'],
    ['http://127.0.0.1:4600/#s', 'not an invite'],
    ['file:///join#s', 'not an invite'],
    ['secret', 'not an invite'],
  ])('%j is refused', (link, message) => {
    expect(() => readLink(link)).toThrow(message);
  });

  it('is of the same hub under either name of loopback, but not on another port', () => {
    expect(isSameHub('http://localhost:4600', 'http://127.0.0.1:4600')).toBe(true);
    expect(isSameHub('http://localhost:4600', 'http://127.0.0.1:4601')).toBe(false);
  });
});

it.each([
  ['My App.js', 'my-app-js'],
  ['_Café_', 'cafe'],
  [`${'a'.repeat(31)}-b`, 'a'.repeat(31)],
  ['项目', undefined],
])('the folder %j gives its tag', (folder, tag) => {
  expect(tagOf(folder)).toBe(tag);
});

it.each([
  [[], ['a'], ['a']],
  [['a'], ['a', 'a'], ['a']],
  [['a', 'b'], ['a', 'b'], []],
  [['a', 'b'], ['b', 'c'], ['c']],
])('after the milestones %j, %j shows only the new ones', (before, now, shown) => {
  expect(added(before, now)).toEqual(shown);
});
