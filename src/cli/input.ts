import { isUtf8 } from 'node:buffer';
import { createInterface } from 'node:readline';
import { LIMITS } from '../protocol/limits.ts';
import { render, tell } from './terminal.ts';

/** The text itself, or standard input for `-`. */
export async function textOrInput(text: string): Promise<string> {
  if (text !== '-') return text;
  if (process.stdin.isTTY) tell('Type the text, then Ctrl-D.');
  let input = '';
  for await (const piece of process.stdin.setEncoding('utf8')) {
    input += piece;
    // The hub holds the exact limit, after it has made line ends plain. This ends an endless pipe.
    if (input.length > 2 * LIMITS.messageBytes)
      throw new Error(`The text is over the limit of ${LIMITS.messageBytes / 1024} KiB.`);
  }
  return input.trimEnd();
}

/** A line that a terminal does not show, or all of a pipe without its last line end. */
export async function secretInput(prompt: string, maxBytes: number): Promise<string> {
  if (process.stdin.isTTY) {
    const hidden = createInterface({ input: process.stdin, terminal: true });
    process.stderr.write(prompt);
    const lines: string[] = [];
    // The further lines of a paste come at once.
    hidden.on('line', (line) => lines.push(line) === 1 && setTimeout(() => hidden.close(), 100));
    await new Promise((resolve) => hidden.once('close', resolve));
    process.stderr.write('\n');
    if (lines.length > 1 || (lines.length > 0 && hidden.line))
      throw new Error('Give a key of several lines from a file, with `< FILE`.');
    return lines[0] ?? '';
  }
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of process.stdin as AsyncIterable<Buffer>) {
    pieces.push(piece);
    if ((size += piece.length) > 2 * maxBytes)
      throw new Error(`The key is over the limit of ${maxBytes / 1024} KiB.`);
  }
  const bytes = Buffer.concat(pieces);
  if (!isUtf8(bytes)) throw new Error('The key is not UTF-8 text. Encode it first, as with base64.');
  return new TextDecoder().decode(bytes).replace(/\r?\n$/, '');
}

/** Null without a terminal, where nothing is asked. */
export async function confirm(question: string): Promise<boolean | null> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return null;
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    prompt.once('close', () => resolve(''));
    prompt.question(`${render(question, false)} [y/N] `, resolve);
  });
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}
