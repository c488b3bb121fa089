import { isUtf8 } from 'node:buffer';
import { createInterface } from 'node:readline';
import { LIMITS } from '../protocol/limits.ts';
import { render, tell } from './terminal.ts';

/** All of standard input. Whoever takes it holds the exact limit: this one only ends an endless pipe. */
async function piped(what: string, maxBytes: number, mend: string): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of process.stdin as AsyncIterable<Buffer>) {
    pieces.push(piece);
    if ((size += piece.length) > 2 * maxBytes)
      throw new Error(`The ${what} is over the limit of ${maxBytes / 1024} KiB.`);
  }
  const bytes = Buffer.concat(pieces);
  if (!isUtf8(bytes)) throw new Error(`The ${what} is not UTF-8. ${mend}`);
  return new TextDecoder().decode(bytes);
}

/** The text itself, or standard input for `-`. */
export async function textOrInput(text: string): Promise<string> {
  if (text !== '-') return text;
  if (process.stdin.isTTY) tell('Type the text, then Ctrl-D.');
  return (await piped('text', LIMITS.messageBytes, 'Save it as UTF-8, or convert it with iconv.')).trimEnd();
}

/** A line that a terminal does not show, or a pipe. One line of a pipe loses the space around it, and several only their last line end. */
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
  const key = await piped('key', maxBytes, 'Encode it first, as with base64.');
  return /[\r\n]/.test(key.trim()) ? key.replace(/\r?\n$/, '') : key.trim();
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
