import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, it, vi } from 'vitest';
import { findProgram } from '../../src/programs/program.ts';
import { bareComputer, put, putProgram } from './support.ts';

const giving = (version) => ({
  name: `a source of ${version}`,
  fetch: vi.fn(async (work) => putProgram(path.join(work, 'tool'), version)),
});
const broken = { name: 'a broken source', fetch: () => Promise.reject(new Error('no route')) };
const find = (sources, options = {}) =>
  findProgram(
    {
      command: 'tool',
      oldestVersion: '1.2.0',
      sources: async () => sources,
      advice: async () => 'Install it.',
    },
    options,
  );

let cache;
beforeEach(() => {
  ({ cache } = bareComputer());
});

it('tries the sources in turn, says so, and fetches only once', async () => {
  const good = giving('1.2.0');
  const lines = [];
  const options = { onProgress: (line) => lines.push(line) };
  expect(await find([broken, good], options)).toBe(path.join(cache, 'tool'));
  expect(await find([broken, good], options)).toBe(path.join(cache, 'tool'));
  expect(good.fetch).toHaveBeenCalledOnce();
  expect(lines).toEqual(['Fetching tool from a broken source…', 'Fetching tool from a source of 1.2.0…']);
});

it('keeps nothing and gives every reason when all sources fail', async () => {
  await expect(find([broken, giving('1.1.9')])).rejects.toThrow(
    /Install it\.\n.*no route\n.*is version 1\.1\.9/,
  );
  expect(readdirSync(cache)).toEqual([]);
});

it.each([
  ['too old', (file) => putProgram(file, '1.0.0')],
  ['damaged', (file) => put(file, '', 0o755)],
])('replaces a cached program that is %s', async (_, make) => {
  make(path.join(cache, 'tool'));
  expect(readFileSync(await find([giving('1.3.0')]), 'utf8')).toContain('1.3.0');
});

it('lets fetches race, and is neither misled by nor in the way of one that hangs', async () => {
  let fetched;
  let giveUp;
  const halfway = new Promise((resolve) => (fetched = resolve));
  const hanging = {
    name: 'a slow source',
    fetch(work) {
      fetched(putProgram(path.join(work, 'tool'), '9.9.9'));
      return new Promise((_, reject) => (giveUp = reject));
    },
  };
  const hung = find([hanging]);
  const unfinished = await halfway;

  const found = await Promise.all([1, 2, 3, 4].map(() => find([giving('1.3.0')])));
  expect(found.map((file) => readFileSync(file, 'utf8'))).toEqual(
    Array(4).fill(expect.stringContaining('1.3.0')),
  );
  expect(readFileSync(unfinished, 'utf8')).toContain('9.9.9');

  giveUp(new Error('cut off'));
  await expect(hung).rejects.toThrow('cut off');
  expect(readdirSync(cache)).toEqual(['tool']);
});

it('clears away what a killed fetch left long ago', async () => {
  utimesSync(path.dirname(put(path.join(cache, '.fetching-killed/tool'), 'half')), 0, 0);
  await find([giving('1.2.0')]);
  expect(readdirSync(cache)).toEqual(['tool']);
});
