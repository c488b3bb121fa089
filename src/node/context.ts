// What goes along with a task or a reply. Every line that came from elsewhere is quoted, so none can end its marker.

import type { Input } from '../engines/engine.ts';
import type { Context, Quote } from '../protocol/context.ts';
import { CONTEXT_MARKER, quoted } from '../rules/quote.ts';
import { placeAttachments, type Placed } from './attachments.ts';
import type { Work } from './work.ts';

const spoken = ({ author, at, text }: Quote) => quoted(`${author}, at ${at}:\n${text}`);

const section = (heading: string, quotes: readonly string[]) =>
  quotes.length === 0 ? [] : [[heading, ...quotes].join('\n')];

export function contextText(
  { repliedTo, conversation, leftOut }: Context,
  { files, gaps }: Omit<Placed, 'images'>,
  hasFiles: boolean,
): string[] {
  // Only a driver knows whether its model takes pictures, and it says which were left out.
  let pictures = 0;
  const listed = files.map(({ path, from, size, isPicture }) =>
    quoted(
      `${path} (${size} bytes${from === 'own' ? '' : ', from the message replied to'}${isPicture ? `, picture number ${++pictures}` : ''})`,
    ),
  );
  const sections = [
    ...section('The message that this replies to:', repliedTo ? [spoken(repliedTo)] : []),
    ...section(
      hasFiles ? 'Attachments, as files:' : 'Attachments, of which `read_attachment` gives you the text:',
      listed,
    ),
    ...section('What could not go along. If it matters, say so in your answer:', gaps.map(quoted)),
    ...section(
      `The conversation before, oldest first${leftOut > 0 ? `, less ${leftOut} messages for their size` : ''}:`,
      conversation.map(spoken),
    ),
  ];
  return sections.length === 0 ? [] : [CONTEXT_MARKER, ...sections];
}

/** Adds to an input what goes along with the task, or with that reply. The card names the gaps too. */
export async function withContext(
  work: Work,
  input: Omit<Input, 'id'>,
  reply: string | null,
): Promise<Omit<Input, 'id'>> {
  const { hold, reporter, workspace } = work;
  const context = await hold.context(reply);
  const {
    files,
    images,
    gaps: unfetched,
  } = await placeAttachments(work, reply ?? hold.grant().task, context.enclosures);
  const gaps = [...context.gaps, ...unfetched];
  for (const gap of gaps) reporter.note(gap);
  return {
    ...input,
    images,
    text: [input.text, ...contextText(context, { files, gaps }, workspace !== undefined)].join('\n\n'),
  };
}
