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
