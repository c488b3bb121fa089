/** The nearest thing to `text` that can be mentioned, with room left for a number after it. */
export const nameFrom = (text: string, fallback: string): string =>
  text
    .normalize('NFKD')
    .replace(/\p{M}|['’]/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '')
    .slice(0, 26)
    .replace(/-$/, '') || fallback;
