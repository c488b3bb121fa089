import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, it } from 'vitest';
import { Markdown } from '../../../src/web/ui/markdown.tsx';

const names = { known: ['build', 'owner'], reader: 'owner' };
const html = (text) => renderToStaticMarkup(createElement(Markdown, { text, names }));

it.each([
  ['**@Build**, [core@opus] then [site]', ['@Build', '[core@opus]']],
  ['@build/laptop[core] items[0]', ['@build/laptop', '[core]']],
  ['@build items[core] is not [core]', ['@build', '[core]']],
  ['请@build修复', ['@build']],
  ['`@build` and owner@build.example and @types/node', []],
  ['> @build said\n\nthanks @owner', ['@owner']],
])('highlights in "%s": %j', (text, marks) => {
  expect([...html(text).matchAll(/<mark[^>]*>(.*?)</g)].map(([, mark]) => mark)).toEqual(marks);
});

it('links only to safe schemes, and never nests links', () => {
  expect(html('[run](javascript:alert(1))')).not.toContain('<a');
  expect(html('[![badge](https://a.example/b.png)](https://a.example)').match(/<a /g)).toHaveLength(1);
});

it('keeps the line breaks that were typed', () => {
  expect(html('one\ntwo')).toContain('one<br/>');
});

it.each(['- '.repeat(500), '> '.repeat(500), '!['.repeat(30_000), '*a '.repeat(20_000)])(
  'shows as it is a text whose marks would stall the parser (%#)',
  (marks) => {
    expect(html(`${marks.slice(0, 6)}**end**`)).toContain('<strong>');
    expect(html(`${marks}**end**`)).toContain('**end**</pre>');
  },
);
