export interface PatchLine {
  kind: 'file' | 'hunk' | 'added' | 'removed' | 'context';
  text: string;
}

const SAID_BY_THE_FILE_LINE = /^(index |--- |\+\+\+ )/;

/** The first `most` lines of a git patch, each with its kind. */
export function readPatch(patch: string, most: number): PatchLine[] {
  const lines: PatchLine[] = [];
  let inHunk = false;
  for (const [text] of patch.matchAll(/[^\n]+/g)) {
    if (lines.length === most) break;
    if (text.startsWith('diff --git ')) {
      inHunk = false;
      lines.push({ kind: 'file', text: text.replace(/^diff --git (a\/(.*) b\/\2$)?/, '$2') });
    } else if (text.startsWith('@@')) {
      inHunk = true;
      lines.push({ kind: 'hunk', text });
    } else if (inHunk) {
      lines.push({
        kind: text.startsWith('+') ? 'added' : text.startsWith('-') ? 'removed' : 'context',
        text,
      });
    } else if (!SAID_BY_THE_FILE_LINE.test(text)) {
      lines.push({ kind: 'hunk', text });
    }
  }
  return lines;
}
