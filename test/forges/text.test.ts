import { expect, it } from 'vitest';
import { beginning, isMarked, marked } from '../../src/forges/text.ts';

const posted = (text: string) => marked('key', text).split('\n').slice(1).join('\n');

it('disarms commands, whatever ends the line before', () => {
  expect(posted('/merge\r\n  /lgtm cancel\r/approve\n@bot r+')).toBe(
    '\\/merge\r\n  \\/lgtm cancel\r\\/approve\n\\@bot r+',
  );
});

it('leaves paths and code as they are', () => {
  const text = '/usr/bin/env\n// a comment\n/* another */\nand/or <!-- a note -->\n@@ -1 +1 @@';
  expect(posted(text)).toBe(text);
});

it('knows a marker by its key and its place', () => {
  const body = marked('one --> key', marked('other', 'Text'));
  expect([isMarked(body, 'one --> key'), isMarked(body, 'other'), isMarked(`> ${body}`)]).toEqual([
    true,
    false,
    false,
  ]);
});

it('cuts between characters', () => {
  expect(beginning('😀😀😀', 10, '…')).toBe('😀…');
  expect(marked('key', 'a'.repeat(100_000)).length).toBeLessThan(65_536);
});
