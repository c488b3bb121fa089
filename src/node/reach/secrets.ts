// A known secret is masked everywhere and blocks every commit that holds it. So `postgres` must not become one.

import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { realSecrets } from '../masking.ts';
import { namesIn, textOf } from './toolchains.ts';

const SECRET_NAME = /key|token|secret|pass|pwd|credential|auth|private|salt|cookie/i;
/** A word, a number, a path or an address. */
const ORDINARY = /^([a-z]{1,15}|[\d.]{1,12}|[.~]*\/[a-z\d._/-]*|\w+:\/\/.*)$/i;
const PASSWORD_IN_URL = /\w:\/\/[^\s/:@]*:([^\s/@]+)@/g;
const ASSIGNMENT = /([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"']+))/g;
/** Shorter files could well be in any other. */
const SHORTEST_WHOLE = 40;

const looksRandom = (word: string): boolean =>
  word.split(/[^a-z\d]/i).some((run) => run.length >= 16 && /\d/.test(run) && /[a-z]/i.test(run));

const selfEvident = (text: string): string[] => [
  ...[...text.matchAll(PASSWORD_IN_URL)]
    .map(([, password = '']) => password)
    .filter((each) => !ORDINARY.test(each)),
  ...(text.match(/[\w+-]{20,}/g) ?? []).filter(looksRandom),
];

const byName = (name: string, value: string): string[] =>
  SECRET_NAME.test(name) && !ORDINARY.test(value) ? [value] : [];

export const secretsOfVariable = (name: string, value: string): string[] =>
  realSecrets([...byName(name, value.trim()), ...selfEvident(value)]);

/** What is also in a template beside the file, such as `.env.example`, is no secret. */
export function secretsOfFile(file: string, content: Buffer): string[] {
  if (!isUtf8(content)) return [];
  const text = content.toString().trim();
  const dir = path.dirname(file);
  const templates = namesIn(dir)
    .filter(
      (name) => name !== path.basename(file) && /[._-](example|sample|template|dist|defaults?)\b/i.test(name),
    )
    .map((name) => textOf(path.join(dir, name)));
  const named = [...text.matchAll(ASSIGNMENT)].flatMap(([, name = '', ...values]) =>
    byName(name, values.join('')),
  );
  return realSecrets([
    ...(text.length >= SHORTEST_WHOLE ? [text] : []),
    ...named,
    ...selfEvident(text),
  ]).filter((secret) => !templates.some((template) => template.includes(secret)));
}
