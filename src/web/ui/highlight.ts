import type { PhrasingContent, Root } from 'mdast';
import { findAndReplace, type RegExpMatchObject } from 'mdast-util-find-and-replace';
import { readMessage } from '../../rules/mentions.ts';

export interface Names {
  /** The accounts that can be mentioned here. */
  known: readonly string[];
  reader: string;
}

const CANDIDATE = /(?<![a-z0-9])@[\w-]*[a-z0-9](?:\/[\w-]*[a-z0-9])?|\[[\w@ \u00A0-]{1,80}\]/gi;

const marked = (value: string, ...className: string[]): PhrasingContent => ({
  type: 'emphasis',
  children: [{ type: 'text', value }],
  data: { hName: 'mark', hProperties: { className } },
});

/** A remark transform that marks only what the hub, too, reads in `text` as a mention or as the tag. */
export function highlight(text: string, { known, reader }: Names): (tree: Root) => void {
  const message = readMessage(text);
  const mentions = message.mentions.filter(({ account }) => known.includes(account));
  const spelled = new Set(
    mentions.map(({ account, name }) => (name ? `@${account}/${name}` : `@${account}`)),
  );
  let { tag } = message;

  const replace = (candidate: string, { input, index }: RegExpMatchObject) => {
    const lower = candidate.toLowerCase();
    if (spelled.has(lower))
      return marked(candidate, lower === `@${reader}` ? 'mention-of-reader' : 'mention');
    if (!tag || !candidate.startsWith('[')) return false;
    const word =
      input
        .slice(Math.max(0, index - 70), index)
        .split(/\s/)
        .at(-1) ?? '';
    const read = readMessage(word + candidate).tag;
    if (read?.project !== tag.project || read.profile !== tag.profile) return false;
    tag = null;
    return marked(candidate, 'tag');
  };

  return (tree) => {
    if (spelled.size === 0) return;
    findAndReplace(tree, [CANDIDATE, replace], { ignore: ['blockquote', 'link', 'linkReference'] });
  };
}
