export type Chance = ReturnType<typeof createChance>;

/** All the randomness of a history. */
export function createChance(seed: number) {
  let state = seed;
  // A Weyl sequence through an integer mixer, so that neighbouring seeds have nothing in common.
  function random(): number {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }
  /** Both ends included. */
  const between = (least: number, most: number) => least + Math.floor(random() * (most - least + 1));

  return {
    random,
    between,
    odds: (probability = 0) => probability > 0 && random() < probability,
    pick: <Item>(items: readonly Item[]): Item => items[between(0, items.length - 1)],
    /** Each order of magnitude is as likely as the next. */
    span: (least: number, most: number) => Math.round(least * (most / least) ** random()),
    /** The name of an entry, by its `weight`. */
    weighted(table: Record<string, { weight: number }>): string {
      const entries = Object.entries(table);
      let left = random() * entries.reduce((sum, [, { weight }]) => sum + weight, 0);
      return entries.find(([, { weight }]) => (left -= weight) < 0)[0];
    },
    id: (length: number) => Array.from({ length }, () => between(0, 35).toString(36)).join(''),
  };
}
