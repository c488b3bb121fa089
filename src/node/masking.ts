/** Shorter values, such as a placeholder key, would match ordinary text. */
const SHORTEST_SECRET = 8;
const MASK = '[secret]';

export const realSecrets = (secrets: readonly string[]) =>
  secrets.filter(({ length }) => length >= SHORTEST_SECRET);

/** The longest first, so that masking one leaves no part of another. */
export const mask = (text: string, secrets: readonly string[]): string =>
  realSecrets(secrets)
    .sort((a, b) => b.length - a.length)
    .reduce((masked, secret) => masked.replaceAll(secret, MASK), text);

/** How much of the end of streamed text could be the start of a secret, and has to wait for more. */
export function undecidedTail(text: string, secrets: readonly string[]): number {
  const tails = realSecrets(secrets).map((secret) => {
    let length = Math.min(secret.length - 1, text.length);
    while (length > 0 && !text.endsWith(secret.slice(0, length))) length--;
    return length;
  });
  return Math.max(0, ...tails);
}
