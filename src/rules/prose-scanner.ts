import { GAP } from './prose-parser.ts';

const CODE_INDENT = 4;
const LIST_MARKER = /^(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?! )| |$)/;
const FENCE = /^(?:`{3,}(?![^`]*`)|~{3,})/;
const HEADING_OR_RULE = /^(?:#{1,6}(?: |$)|[-*_=]{3,} *$)/;
const DEFINITION = /^\[(?!\^)([^[\]]+)\]: *\S+(?: +["'(].*["')])? *$/;
const INLINE_LINK = /\[[^[\]]*\]\((?:[^\s()]|\([^\s()]*\))*(?:\s+"[^"]*")?\)/g;
const REFERENCE = /(?:\[[^[\]]*\](?=\[))?\[([^[\]]+)\]/g;

/**
 * Does the job of `parseProse` in one pass over any text. It knows Markdown as people write it,
 * and not its far corners, such as a link within a link's text.
 */
export function scanProse(text: string): string {
  const paragraphs: string[][] = [];
  const labels = new Set<string>();
  /** The column at which each open list item's content begins. */
  const items: number[] = [];
  /** What a plain line would continue. */
  let open: string[] | 'quote' | null = null;
  let fence: string | null = null;

  for (const written of text.split('\n')) {
    const line = written.replaceAll('\t', ' '.repeat(CODE_INDENT));
    let column = line.search(/[^ ]/);
    if (column < 0) {
      open = null;
      continue;
    }
    const firstLeft = items.findIndex((content) => column < content);
    const depth = firstLeft < 0 ? items.length : firstLeft;
    const indented = column - (items[depth - 1] ?? 0) >= CODE_INDENT;
    if (open && (indented || !startsBlock(line.slice(column)))) {
      if (open !== 'quote') open.push(line);
      continue;
    }
    if (fence && depth === items.length) {
      if (!indented && closes(fence, line.trim())) fence = null;
      continue;
    }
    items.length = depth;
    open = fence = null;
    if (indented) continue;

    for (let marker; (marker = LIST_MARKER.exec(line.slice(column)));) {
      items.push((column += marker[0].length));
    }
    const rest = line.slice(column);
    const label = DEFINITION.exec(rest)?.[1];
    if (FENCE.test(rest)) fence = FENCE.exec(rest)?.[0] ?? null;
    else if (rest.startsWith('>')) open = /[^> ]/.test(rest) ? 'quote' : null;
    else if (label) labels.add(label.toLowerCase());
    else if (HEADING_OR_RULE.test(rest)) paragraphs.push([rest]);
    else paragraphs.push((open = [rest]));
  }

  const unlinked = (reference: string, label: string) => (labels.has(label.toLowerCase()) ? GAP : reference);
  return paragraphs
    .map((lines) => withoutCodeSpans(lines.join('\n')).replace(INLINE_LINK, GAP))
    .join('\n')
    .replace(REFERENCE, unlinked);
}

const startsBlock = (line: string): boolean =>
  [LIST_MARKER, FENCE, HEADING_OR_RULE, /^>/].some((start) => start.test(line));

const closes = (fence: string, line: string): boolean => line.startsWith(fence) && /^(?:`+|~+)$/.test(line);

function withoutCodeSpans(paragraph: string): string {
  if (!paragraph.includes('`')) return paragraph;
  const runs = [...paragraph.matchAll(/`+/g)];
  // Knowing whether a run is ever closed saves searching to the end for each that is not.
  const lastOfLength = new Map(runs.map((run) => [run[0].length, run.index]));
  let prose = '';
  let copied = 0;
  let awaited = 0;
  for (const { 0: run, index } of runs) {
    if (awaited === run.length) {
      awaited = 0;
      copied = index + run.length;
    } else if (!awaited && paragraph[index - 1] !== '\\' && lastOfLength.get(run.length) !== index) {
      awaited = run.length;
      prose += paragraph.slice(copied, index) + GAP;
    }
  }
  return prose + paragraph.slice(copied);
}
