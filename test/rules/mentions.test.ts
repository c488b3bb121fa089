import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readMessage } from '../../src/rules/mentions.ts';

const mentioned = (text) =>
  readMessage(text).mentions.map(({ account, name }) => (name ? `${account}/${name}` : account));

const LONG_TAIL = `\n\nThe log:\n\n${'one more line of it\n'.repeat(300)}`;

// A long message takes another way through the code, and must be read alike.
describe.each([
  ['short', ''],
  ['long', LONG_TAIL],
])('in a %s message', (_, tail) => {
  it.each([
    '@build',
    '@Build, please',
    '**@build**',
    '_@build_',
    '__@BUILD__',
    '~~@build~~',
    '@build.',
    "@build's turn",
    '@build-',
    '@build/',
    '(@build)',
    'done.@build go on',
    '@build\u00A0fix',
    'hello\u00A0@build',
    '请@build修复',
    'サーバー@buildさん',
    '@build님',
    '❤️@build',
    '＠build',
    '＠ｂｕｉｌｄ，修复',
    '见https://example.com/a，@build修复',
    '见https://example.com/a请@build修复',
    '\uFEFF`code`@build',
    '&nbsp;@build',
    String.raw`\\@build`,
    '<b>@build</b>',
    '<details>\n@build\n</details>',
    'the <code> tag is broken, @build',
    'if a <b and @build c> d',
    '[please ask @build]',
    '# @build',
    '- one\n    - @build',
    '1. one\n\n    @build',
    'one\n    @build',
    '| who |\n| --- |\n| @build |',
    'a note[^1]\n\n[^1]: @build',
    'a stray ` and @build',
    'a stray `\n\n@build and `',
    '> quoted\r\n\r\n@build',
    '```\r\ncode\r\n```\r\n@build',
    '- ```\n  code\n@build',
    '@build and again @BUILD',
  ])('%j mentions build', (text) => {
    expect(mentioned(text + tail)).toEqual(['build']);
  });

  it.each([
    'owner@build.example',
    'owner@build',
    'josé@build',
    'owner_@build',
    'owner+@build.example',
    '用户@build.example',
    '@build@social.example',
    'https://example.com/@build',
    'https://example.com/?who=@build',
    'www.example.com/#@build',
    '<https://example.com/@build>',
    'example.com/@build',
    'node_modules/@build/core',
    './@build',
    '@scope/pkg@1.2',
    '@scope/pkg@^1.2',
    '@scope/pkg/file',
    '@buildé',
    '@ build',
    `@${'a'.repeat(33)}`,
    '`@build`',
    '`` ` @build ``',
    '`one\n@build`',
    '```\n@build\n```',
    '~~~\n```\n@build\n~~~',
    '````\n```\n@build\n````',
    '```\n@build',
    '    @build',
    '\t@build',
    '- one\n  ```\n  @build\n  ```',
    '<code>@build</code>',
    '<PRE class="log">\n\n@build\n</PRE>',
    '<!-- @build -->',
    '<img alt="@build">',
    '> @build',
    '> quoted\n@build',
    '- > @build',
    '[ask @build](https://example.com)',
    '[ask @build][home]\n\n[home]: https://example.com',
    String.raw`\@build`,
    '&#64;build',
    '[@build]',
    '[core @build]',
    '[core] [@build]',
  ])('%j mentions nobody', (text) => {
    expect(mentioned(text + tail)).toEqual([]);
  });

  it.each([
    ['@Build/Laptop, go', ['build/laptop']],
    ['@anyone', ['anyone']],
    ['@two @one @two/laptop @one', ['two', 'one', 'two/laptop']],
    ['@one/@two,@three', ['one', 'two', 'three']],
    [String.raw`@build\_bot-2`, ['build_bot-2']],
    [`@${'a'.repeat(32)}`, ['a'.repeat(32)]],
  ])('%j mentions %j', (text, expected) => {
    expect(mentioned(text + tail)).toEqual(expected);
  });

  it.each([
    ['@build [core] fix', 'core', null],
    ['[core] fix `it`', 'core', null],
    ['@build[core]', 'core', null],
    ['@build/laptop[core]', 'core', null],
    ['@build [ Core @ OPUS ]', 'core', 'opus'],
    ['@build [@opus]', null, 'opus'],
    ['@build [core] [web@opus]', 'core', null],
    ['@build [@opus] [core]', null, 'opus'],
    ['@build **[core]**', 'core', null],
    ['@build [**core**]', 'core', null],
    ['＠build［core＠opus］', 'core', 'opus'],
    ['请@build在[core]修复', 'core', null],
    ['@build [core] (the parser)', 'core', null],
    ['@build [core](fix the parser)', 'core', null],
    ['@build items[0] and [two words] in [core]', 'core', null],
    ['- [x] @build [core]', 'core', null],
    ['@build [x]', 'x', null],
    ['[core]: @build fix it', 'core', null],
  ])('%j is tagged with project %j and profile %j', (text, project, profile) => {
    expect(readMessage(text + tail)).toMatchObject({ tag: { project, profile } });
  });

  it.each([
    '`[core]`',
    '[core](https://example.com)',
    '![core](picture.png)',
    '[core]\n\n[core]: https://example.com',
    '[core][home]\n\n[home]: https://example.com',
    'https://example.com/?list=[core]',
    '\n- [x] done\n- [ ] open\n1. [X] done',
    '\n[x] done',
    'items[0], grid[i][j], f()[key], items?.[0], `items`[0], 列表[0]',
    'a note[^1]',
    '[] [ ] [@]',
    '[core\n]',
    String.raw`\[core]`,
    '\n> Mac [office]',
    `[${'a'.repeat(33)}]`,
  ])('%j holds no tag', (text) => {
    expect(readMessage(`@build ${text}${tail}`)).toEqual({
      mentions: [{ account: 'build', name: null }],
      tag: null,
    });
  });
});

describe('any message', () => {
  const seeded = { seed: 1, numRuns: 300 };
  const handle = fc.stringMatching(/^[a-z0-9]([a-z0-9_-]{0,30}[a-z0-9])?$/);

  it('reads every handle and tag, however they are dressed', () => {
    const dress = fc.constantFrom('', '*', '**', '_', '__', '"', '请', '\u00A0');
    const punctuation = fc.constantFrom('', '.', ',', ':', '!', '?', ')', '。', "'s");
    fc.assert(
      fc.property(
        fc.mixedCase(handle),
        handle,
        handle,
        dress,
        punctuation,
        (account, project, profile, around, after) => {
          expect(readMessage(`${around}@${account}${around}${after} [ ${project} @${profile}] go`)).toEqual({
            mentions: [{ account: account.toLowerCase(), name: null }],
            tag: { project, profile },
          });
        },
      ),
      seeded,
    );
  });

  it('is read alike whether it is short or long', () => {
    const inline = fc.oneof(
      handle.chain((name) =>
        fc.constantFrom(
          `@${name}`,
          `\`@${name}\``,
          `[${name}]`,
          `[@${name}](https://example.com)`,
          `**@${name}**`,
        ),
      ),
      fc.constantFrom('word', 'items[0]', '``', 'https://example.com/@build'),
    );
    const start = fc.constantFrom('', '', '- ', '1. ', '> ', '- > ', '# ', '  ', '    ', '  - ');
    const line = fc.oneof(
      {
        weight: 3,
        arbitrary: fc
          .tuple(start, fc.array(inline, { minLength: 1, maxLength: 3 }))
          .map(([first, words]) => first + words.join(' ')),
      },
      fc.constantFrom('', '', '```', '~~~', '---'),
    );
    fc.assert(
      fc.property(fc.array(line, { maxLength: 6 }), (lines) => {
        const text = lines.join('\n');
        expect(readMessage(text + LONG_TAIL)).toEqual(readMessage(text));
      }),
      { ...seeded, numRuns: 1000 },
    );
  });

  it('yields only distinct, well-formed names, and the same for either kind of line end', () => {
    const piece = fc.oneof(
      fc.constantFrom(...'@@＠[]()`>-*_\\/<\n\n  aB1请'.split('')),
      fc.string({ unit: 'binary', maxLength: 2 }),
    );
    fc.assert(
      fc.property(fc.string({ unit: piece, size: 'medium' }), (written) => {
        const text = written.replaceAll('\r', '');
        const names = mentioned(text);
        expect(new Set(names).size).toBe(names.length);
        for (const name of names.flatMap((both) => both.split('/'))) {
          expect(name).toMatch(/^[a-z0-9]([a-z0-9_-]{0,30}[a-z0-9])?$/);
        }
        expect(readMessage(text.replaceAll('\n', '\r\n'))).toEqual(readMessage(text));
      }),
      seeded,
    );
  });

  it.each(['[', '*a', '>', '- ', '- a\n', '[a](', '<!--', '<code>', '`a``', '\n'])(
    'keeps its mentions around 64 KiB of %j',
    (unit) => {
      expect(mentioned(`@one\n\n${unit.repeat(65_000 / unit.length)}\n\n@two \`@three\``)).toEqual([
        'one',
        'two',
      ]);
    },
  );
});
