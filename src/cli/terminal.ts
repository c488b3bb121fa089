// Everything that a command shows passes through here, so no text from elsewhere can drive the terminal.

// An import would also load all that the module exports lazily, at every start.
const { stripVTControlCharacters } = process.getBuiltinModule('node:util');
const { AsyncLocalStorage } = process.getBuiltinModule('node:async_hooks');

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export type Style = keyof typeof STYLES;

export type Span = string | { text: string; style: Style };
export type Line = Span | Span[];

export const styled = (style: Style, text: string): Span => ({ text, style });
const textOf = (span: Span): string => (typeof span === 'string' ? span : span.text);

/** Keeps tabs and line ends. The marks that reorder text count as control characters. */
const harmless = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu, '\uFFFD');

/** The further lines of a span start below its first, so that they cannot pass for lines of Muster's own. */
export function render(line: Line, colour: boolean): string {
  let column = 0;
  const spans = [line].flat().map((span) => {
    const text = harmless(textOf(span)).replace(/\n(?=.)/g, `\n${' '.repeat(column)}`);
    column += text.length;
    return colour && typeof span !== 'string' ? `\x1b[${STYLES[span.style]}m${text}\x1b[0m` : text;
  });
  return spans.join('');
}

function write(stream: NodeJS.WriteStream, lines: Line[]): void {
  const colour = stream.isTTY && stream.hasColors();
  if (lines.length > 0) stream.write(lines.map((line) => `${render(line, colour)}\n`).join(''));
}

export const print = (lines: Line[]): void => write(process.stdout, lines);

/** Collects what a command tells, while the node's page runs it. */
export const told = new AsyncLocalStorage<Line[]>();

/** Messages and progress, which stay out of what a script reads. */
export function tell(...lines: Line[]): void {
  const collected = told.getStore();
  if (collected) collected.push(...lines);
  else write(process.stderr, lines);
}

export function printJson(value: unknown): void {
  const escape = (character: string) => `\\u00${character.charCodeAt(0).toString(16)}`;
  process.stdout.write(`${JSON.stringify(value).replace(/[\x7f-\x9f]/g, escape)}\n`);
}

/** Lines up the cells of the rows. The last cell of a row may be long, or have several lines. */
export function table(rows: Span[][], indent = ''): Line[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries())
      widths[index] = Math.max(widths[index] ?? 0, textOf(cell).length);
  return rows.map((row) => {
    const cells = row.slice(0, row.findLastIndex((cell) => textOf(cell) !== '') + 1);
    const gap = (cell: Span, index: number) => ' '.repeat((widths[index] ?? 0) - textOf(cell).length + 2);
    return [indent, ...cells.flatMap((cell, index) => [cell, gap(cell, index)]).slice(0, -1)];
  });
}

export const heading = (...titles: string[]): Span[] => titles.map((title) => styled('dim', title));

/** A table of labels and values, without the rows that have no value. */
export const facts = (rows: [label: string, value: Span | null | undefined][], indent = ''): Line[] =>
  table(
    rows.flatMap(([label, value]) => (value ? [[styled('dim', label), value]] : [])),
    indent,
  );

/** A title and its lines, or nothing when there are none. */
export const section = (title: string, lines: Line[]): Line[] =>
  lines.length === 0 ? [] : ['', styled('bold', title), ...lines];

/** In this computer's time zone, such as `2027-01-31 09:05`. */
export function localTime(instant: string): string {
  const date = new Date(instant);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace('T', ' ');
}
