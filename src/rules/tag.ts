import { distance } from 'fastest-levenshtein';

export type Tag = { project: string | null; profile: string | null };

/** Of `tags`, the one that takes the fewest edits to reach from `tag`; null only when there are none. */
export function nearestTag(tag: string, tags: readonly string[]): string | null {
  const typed = tag.toLowerCase();
  // An abbreviation is many edits away from its tag, yet a better guess than an unrelated short one.
  const remoteness = (known: string) => {
    const edits = distance(typed, known);
    return known.startsWith(typed) || typed.startsWith(known) ? Math.min(edits, 1 + edits / 100) : edits;
  };
  return tags.toSorted((a, b) => remoteness(a) - remoteness(b) || a.localeCompare(b, 'en'))[0] ?? null;
}
