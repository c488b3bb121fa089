import { UNSPACED } from '../rules/mentions.ts';
import type { Sqlite } from '../system/sqlite.ts';
import type { MessageRow } from './queries.ts';

const SCHEMA = `
  CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(
    words, channel, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
  );
  CREATE TABLE IF NOT EXISTS searched (id INTEGER PRIMARY KEY, position INTEGER NOT NULL);
`;
const POSITIONS_AT_ONCE = 250;

/** In scripts that put no space between words, each letter is a word, and a phrase finds several. */
const spaced = (text: string) => text.normalize('NFKC').replace(new RegExp(UNSPACED, 'gu'), ' $& ');
const tokenOf = (channel: string) => Buffer.from(channel).toString('hex');

/** Words and "quoted phrases", each of which may end in a star. Nothing else in a query has a meaning. */
const termsOf = (query: string): string[] =>
  [...query.matchAll(/["“„]([^"“”]+)["”“]|\S+/g)]
    .map(([word, phrase]) => phrase ?? word)
    .filter((term) => /[\p{L}\p{N}]/u.test(term))
    .map((term) => `"${spaced(term).replace(/["\p{Cc}]/gu, ' ')}"${term.endsWith('*') ? '*' : ''}`);

/** An index of what people see in their channels. It follows the views when asked, so it costs a message nothing. */
export function createSearch(database: Sqlite, viewed: () => number, commitViews: () => void) {
  let indexed: number | undefined;

  function position(): number {
    if (indexed === undefined) database.exec(SCHEMA);
    return (indexed ??= database.get<{ position: number }>('SELECT position FROM searched')?.position ?? 0);
  }

  return {
    position,

    /** Takes in the next few changes. One call at a time. */
    async advance(textOf: (row: MessageRow) => Promise<string>, signal: AbortSignal): Promise<void> {
      const next =
        database.get<{ n: number | null }>(
          'SELECT min(revision) n FROM messages WHERE revision > ?',
          position(),
        )?.n ?? Infinity;
      const upTo = Math.min(viewed(), next + POSITIONS_AT_ONCE);
      const rows = database.all<MessageRow>(
        'SELECT * FROM messages INDEXED BY messages_by_revision WHERE revision > ? AND revision <= ?',
        position(),
        upTo,
      );
      const texts = await Promise.all(rows.map(textOf));
      signal.throwIfAborted();
      commitViews();
      database.transaction(() => {
        for (const [index, { place, channel }] of rows.entries())
          database.run(
            'REPLACE INTO search (rowid, words, channel) VALUES (CAST(? AS INTEGER), ?, ?)',
            place,
            spaced(String(texts[index])),
            tokenOf(channel),
          );
        database.run('REPLACE INTO searched VALUES (1, ?)', upTo);
      });
      indexed = upTo;
    },

    /** Newest first. */
    find(query: string, channels: readonly string[], before: number, limit: number): MessageRow[] {
      const terms = termsOf(query);
      if (terms.length === 0 || channels.length === 0 || position() === 0) return [];
      return database.all<MessageRow>(
        `SELECT messages.* FROM (SELECT rowid FROM search WHERE search MATCH ? AND rowid < CAST(? AS INTEGER) ORDER BY rowid DESC LIMIT ?) found
         JOIN messages ON place = found.rowid ORDER BY place DESC`,
        `words : (${terms.join(' ')}) AND channel : (${channels.map(tokenOf).join(' OR ')})`,
        before,
        limit,
      );
    },
  };
}
