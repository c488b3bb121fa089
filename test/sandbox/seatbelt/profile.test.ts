import fc from 'fast-check';
import { expect, it } from 'vitest';
import { areasFor } from '../../../src/sandbox/seatbelt/access.ts';
import { argumentsFor, profileFor } from '../../../src/sandbox/seatbelt/profile.ts';
import { translator } from '../../../src/sandbox/seatbelt/translate.ts';
import type { Mount } from '../../../src/system/confined.ts';
import { readRules } from './rules.js';

const name = fc.oneof(
  fc.constantFrom(
    '")) (allow default) ;',
    'a\\',
    '$(x) `y`',
    'Application Support',
    'line\nend',
    '$&',
    'a=b',
  ),
  fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !text.includes('/')),
);
const own = (source: string, writable: boolean): Mount => ({ source, target: source, writable });
const profileOf = (mounts: Mount[], programs: string[] = [], hidden: string[] = []) =>
  profileFor({
    ...areasFor(programs, hidden, mounts),
    links: [],
    sockets: '/sockets',
    port: 4000,
    allowedPorts: [],
  });
const within = (folder: string, file: string) => `${file}/`.startsWith(`${folder}/`);

it('has the same text whatever the paths are, and hands each on unchanged', () => {
  const withName = (text: string) => profileOf([own(`/a/${text}`, true), own(`/a/${text}/${text}`, false)]);
  fc.assert(
    fc.property(name, (text) => {
      fc.pre(text !== '.' && text !== '..');
      const args = argumentsFor(withName(text));
      expect(args[1]).toBe(withName('plain').text);
      expect(args.map((arg) => arg.replace(/^-DP\d+=/, ''))).toContain(`/a/${text}/${text}`);
    }),
  );
});

it('gives each file the rights of the innermost mount, and lets nothing that a rule names be moved', () => {
  const file = fc
    .array(fc.constantFrom('a', 'ab', 'b'), { minLength: 1, maxLength: 4 })
    .map((names) => `/${names.join('/')}`);
  const mountLists = fc.uniqueArray(fc.tuple(file, fc.boolean()), { selector: ([source]) => source });
  fc.assert(
    fc.property(mountLists, fc.array(file, { minLength: 10 }), (list, files) => {
      const mounts = list.map(([source, writable]) => own(source, writable));
      const allows = readRules(profileOf(mounts));
      for (const asked of files) {
        const innermost = mounts
          .toSorted((a, b) => a.source.length - b.source.length)
          .findLast(({ source }) => within(source, asked));
        const writable = innermost?.writable ?? false;
        const leadsToMount = mounts.some(({ source }) => within(asked, source));
        expect(allows('file-read-data', asked)).toBe(innermost !== undefined);
        expect(allows('file-read-metadata', asked)).toBe(innermost !== undefined || leadsToMount);
        expect(allows('file-write-data', asked)).toBe(writable);
        expect(allows('file-link', asked)).toBe(writable);
        expect(allows('file-write-unlink', asked)).toBe(writable && !leadsToMount);
      }
    }),
  );
});

it('hides what lies among the programs, but for a mount from inside it', () => {
  const allows = readRules(profileOf([own('/usr/me/app', true)], ['/usr'], ['/usr/me']));
  const files = ['/usr/bin/git', '/usr/me', '/usr/me/.ssh/key', '/usr/me/app/file'];
  expect(files.map((file) => allows('file-read-data', file))).toEqual([true, false, false, true]);
});

it('puts the source in place of a target that is a whole value, and changes no other text', () => {
  fc.assert(
    fc.property(name, name, (folder, file) => {
      const [target, source] = [`/state/${file}`, `/data/${folder}/${file}`];
      const { argument, variable } = translator([
        { source: `/data/${folder}`, target: '/state', writable: true },
        { source: '/inner', target: '/state/in/ner', writable: false },
      ]);
      expect(argument(target)).toBe(source);
      expect(argument(`--dir=${target}`)).toBe(`--dir=${source}`);
      expect(argument(`log.dir=${JSON.stringify(target)}`)).toBe(`log.dir=${JSON.stringify(source)}`);
      expect(JSON.parse(variable('CONFIG', JSON.stringify({ [target]: [target, file] })))).toEqual({
        [source]: [source, file],
      });
      expect(variable('PATH', '/bin:/state/in/ner/bin')).toBe('/bin:/inner/bin');
      for (const text of [source, `/states/${file}`, `cat "${target}"`, `See ${target}`])
        expect(argument(text)).toBe(text);
    }),
  );
});

it('leaves alone a source that lies under a target', () => {
  const { file } = translator([{ source: '/code/.muster/clone', target: '/code', writable: true }]);
  expect(file(file('/code/lib'))).toBe('/code/.muster/clone/lib');
});
