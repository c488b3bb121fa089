import { proseOf } from './prose.ts';
import type { Tag } from './tag.ts';

/** `name` is one computer's short name. `@anyone` is the account `anyone`. */
export type Mention = { account: string; name: string | null };

const LONGEST_NAME = 32;

const pattern = (source: string, flags = '') => new RegExp(source, `u${flags}`);

// These scripts put no space between words, so a letter of theirs next to a mention is not part of it.
export const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]`;
const LETTER = String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}]|[\u0300-\u036F])`;
const NAME = String.raw`[A-Za-z0-9](?:[\w-]*[A-Za-z0-9])?`;
const PADDING = String.raw`[\p{Zs}\t*_]*`;

const PAIR = String.raw`\[${PADDING}(?:(?<project>${NAME})${PADDING})?(?:@${PADDING}(?:(?<profile>${NAME})${PADDING})?)?\]`;
const MENTION = String.raw`@(?<account>${NAME})(?:/(?<name>${NAME}))?`;
const PAIR_OR_MENTION = pattern(`${PAIR}|${MENTION}`, 'g');

// Each of these sees only a few characters on one side of a match.
const ENDS_IN_WORD_OR_PATH = pattern(String.raw`(?:${LETTER}[_/]?|[.~]/|@)$`);
const CONTINUES_AS_WORD_OR_PATH = pattern(String.raw`^(?:${LETTER}|[/@]\w|@[\^~]\d)`);
const ENDS_LIKE_MAILBOX = /[\p{L}\p{N}][_+"-]*$/u;
const CONTINUES_AS_DOMAIN = /^\.[a-z]{2}/i;
const ENDS_IN_EXPRESSION = pattern(String.raw`(?:${LETTER}_*|[\])]|\?\.)$`);
const NEIGHBOURS = 4;

/** Whom a message asks for work, each once and in order, and its tag. All in lower case. */
export function readMessage(text: string): { mentions: Mention[]; tag: Tag | null } {
  if (!/[@＠[［]/.test(text)) return { mentions: [], tag: null };

  const prose = proseOf(text);
  const mentions = new Map<string, Mention>();
  let tag: Tag | null = null;
  // A mention does not count as the word before whatever follows it, as in `@build[core]` and `@one/@two`.
  let lastMentionEnd = 0;
  for (const { 0: match, index, groups = {} } of prose.matchAll(PAIR_OR_MENTION)) {
    const { project = null, profile = null, account, name = null } = groups;
    if ([project, profile, account, name].some((word) => word && word.length > LONGEST_NAME)) continue;
    const end = index + match.length;
    const before = prose.slice(Math.max(lastMentionEnd, index - NEIGHBOURS), index);

    if (account) {
      if (!standsAlone(before, prose.slice(end, end + NEIGHBOURS))) continue;
      mentions.set(match.toLowerCase(), {
        account: account.toLowerCase(),
        name: name?.toLowerCase() ?? null,
      });
      lastMentionEnd = end;
    } else if ((project ?? profile) && !isIndex(before, match)) {
      tag ??= { project: project?.toLowerCase() ?? null, profile: profile?.toLowerCase() ?? null };
    }
  }
  return { mentions: [...mentions.values()], tag };
}

function standsAlone(before: string, after: string): boolean {
  if (ENDS_IN_WORD_OR_PATH.test(before) || CONTINUES_AS_WORD_OR_PATH.test(after)) return false;
  return !(ENDS_LIKE_MAILBOX.test(before) && CONTINUES_AS_DOMAIN.test(after));
}

const isIndex = (before: string, pair: string): boolean =>
  ENDS_IN_EXPRESSION.test(before) || (/\S$/.test(before) && /^\[\d+\]$/.test(pair));
