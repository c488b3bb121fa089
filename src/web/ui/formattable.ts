// The parser's time grows with the square of the marks in a text, and its stack with their nesting. One
// message must not freeze the page of everyone in its channel.
const MOST_MARKS = 2500;
const MARK = /[\n*_~`[\]>|]|[-+.)][ \t]/g;
const DEEP_NESTING = /^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])[ \t])){20}/m;

/** Whether a text is cheap enough to read as Markdown. */
export const isFormattable = (text: string): boolean =>
  (text.match(MARK)?.length ?? 0) <= MOST_MARKS && !DEEP_NESTING.test(text);
