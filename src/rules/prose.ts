import { GAP, parseProse } from './prose-parser.ts';
import { scanProse } from './prose-scanner.ts';

// The parser's time grows with the square of the marks in a text, and its depth with their nesting.
// Within these bounds it takes a few milliseconds at worst. Beyond them the scanner stands in.
const MOST_PARSED_CHARACTERS = 4096;
const MOST_PARSED_MARKS = 64;
const MARK = /[\n\\`[\]<>|&]|[-+*.)][ \t]/g;

/** Without one of these, Markdown makes no code, quote or link. */
const MAY_HIDE = /[`>\t]|~~~| {4}|\][(:]/;

const NOT_PROSE = [
  /<!--(?:(?!<!--)[^])*?-->/g,
  /<(code|pre|kbd|samp|blockquote|a)(?:\s[^<>]*)?>(?:(?!<\1[\s>])[^])*?<\/\1>/gi,
  /<\/?[a-z][a-z\d]*(?:\s+[a-z-]+(?:=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))?)*\s*\/?>/gi,
  // CJK text goes on after an address without a space, so its punctuation or a mention ends one too.
  /(?:\b:\/\/|\bwww\.|\bmailto:)(?:(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]@)[^\s<>\u3000-\u303F\uFF00-\uFF65])+/giu,
];
const CHECK_BOX = /^[-+*\d.) \t]*\[x\](?!\S)/gim;
const ESCAPE = /\\([!-/:-@[-`{-~])/g;
const FULL_WIDTH = /[\uFF01-\uFF5E]/g;

/**
 * What the writer of a Markdown text says in their own voice. Code, quotes, links, addresses, HTML tags,
 * check boxes and an escaped `@` or bracket each leave a gap, and full-width forms become plain ones.
 */
export function proseOf(markdown: string): string {
  const text = markdown.replace(/^\uFEFF/, '').replaceAll(/\r\n?/g, '\n');
  const unmarked = MAY_HIDE.test(text) ? (isWorthParsing(text) ? parseProse : scanProse)(text) : text;
  return NOT_PROSE.reduce((prose, hidden) => prose.replaceAll(hidden, GAP), unmarked)
    .replaceAll(CHECK_BOX, GAP)
    .replaceAll(ESCAPE, (_, escaped: string) => ('@[]'.includes(escaped) ? GAP : escaped))
    .replaceAll(FULL_WIDTH, (wide) => wide.normalize('NFKC'));
}

const isWorthParsing = (text: string): boolean =>
  text.length <= MOST_PARSED_CHARACTERS &&
  /[@＠]/.test(text) &&
  (text.match(MARK)?.length ?? 0) <= MOST_PARSED_MARKS;
