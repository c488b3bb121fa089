import { describe, expect, it } from 'vitest';
import { render, styled, table } from '../../src/cli/terminal.ts';

const plain = (lines) => lines.map((line) => render(line, false));

describe('text for a terminal', () => {
  it.each([
    ['colour', 'a\x1b[31mb\x1b[0m', 'ab'],
    ['a cleared screen', 'a\x1b[2J\x1b[Hb', 'ab'],
    ['a bell and a backspace', 'a\x07\x08b', 'a\uFFFD\uFFFDb'],
    ['a carriage return', 'a\rb\r\nc', 'a\nb\nc'],
    ['reversed text', 'a\u202Eb', 'a\uFFFDb'],
    ['tabs, accents, CJK and emoji', 'é\t修复 👩‍💻', 'é\t修复 👩‍💻'],
  ])('is harmless with %s', (_, text, shown) => {
    expect(render(text, false)).toBe(shown);
  });

  it('leaves no control character of any kind, whatever sequence it is part of', () => {
    const controls = Array.from({ length: 0xa0 }, (_, code) => `${String.fromCharCode(code)}]52;c;x`).join(
      '',
    );
    expect(render(controls, false)).not.toMatch(/[^\P{Cc}\t\n]/u);
  });

  it('has only its own colours, and only when asked', () => {
    const span = styled('red', 'a\x1b[32mb');
    expect(render(span, true)).toBe('\x1b[31mab\x1b[0m');
    expect(render(span, false)).toBe('ab');
  });

  it('keeps the further lines of a text below its first', () => {
    expect(render(['  ', 'hello\nowner  2027-01-01'], false)).toBe('  hello\n  owner  2027-01-01');
  });

  it('lines up a table, with no spaces at the end of a line', () => {
    const rows = [
      ['a', styled('red', 'long'), 'one\ntwo'],
      ['longer', 'b', ''],
    ];
    expect(plain(table(rows))).toEqual(['a       long  one\n              two', 'longer  b']);
  });
});
