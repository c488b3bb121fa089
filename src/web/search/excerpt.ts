const BEFORE = 60;
const LENGTH = 280;

/** The last word is taken as still being typed, so that hits appear before it is finished. */
export const asTyped = (query: string): string => (/[\p{L}\p{N}]$/u.test(query) ? `${query}*` : query);

/** The part of a text around the first of the query's words. Pieces at odd places are those words. */
export function excerpt(text: string, query: string): string[] {
  const words = query.match(/[\p{L}\p{N}]+/gu)?.toSorted((a, b) => b.length - a.length) ?? [];
  const flat = text.replace(/\s+/g, ' ');
  const pattern = new RegExp(`(?<![a-z0-9])(${words.join('|') || '(?!)'})`, 'iu');
  const start = Math.max(0, flat.search(pattern) - BEFORE);
  const end = start + LENGTH;
  return `${start > 0 ? '…' : ''}${flat.slice(start, end)}${end < flat.length ? '…' : ''}`.split(pattern);
}
