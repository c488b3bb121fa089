import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

/** Stands where something that is not prose was. It is neither a letter nor a space. */
export const GAP = '\uFFFC';

const NOT_PROSE = new Set<Nodes['type']>([
  'blockquote',
  'code',
  'definition',
  'image',
  'imageReference',
  'inlineCode',
  'link',
  'linkReference',
]);

// Emphasis hides nothing. HTML and bare addresses are found afterwards, whichever reader ran.
const UNUSED = [
  'attention',
  'strikethrough',
  'htmlFlow',
  'htmlText',
  'emailAutolink',
  'protocolAutolink',
  'wwwAutolink',
];

const PARSER = {
  extensions: [gfm(), { disable: { null: UNUSED } }],
  // The one transform makes links of bare addresses, and drops their positions.
  mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
};

/** `text` with a gap for each piece of code, quote and link, by the parser that the app renders with. */
export function parseProse(text: string): string {
  let prose = '';
  let copied = 0;
  const visit = (node: Nodes): void => {
    if (NOT_PROSE.has(node.type)) {
      prose += text.slice(copied, node.position?.start.offset) + GAP;
      copied = node.position?.end.offset ?? copied;
    } else if ('children' in node) {
      node.children.forEach(visit);
    }
  };
  visit(fromMarkdown(text, PARSER));
  return prose + text.slice(copied);
}
