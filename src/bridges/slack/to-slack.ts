// The hub's messages in Slack's markup. Each is made from what any member of the channel reads.

import type { Card, Message, Task } from '../../protocol/resources.ts';
import { shorten } from '../../rules/shorten.ts';
import { escaped } from '../../rules/slack-markup.ts';

/** Slack refuses an update of more than 4,000 bytes, although it documents characters. */
const MOST_BYTES = 3900;
const MILESTONES = 5;
const CODE = /(```[^]*?(?:```|$)|`[^`\n]+`)/;
const ADDRESS = /(https?:\/\/[^\s<>|`]*[\p{L}\d/=])/u;

const STATES: Record<Card['state'], string> = {
  waiting: ':hourglass: *Waiting*',
  planning: ':thought_balloon: *Planning*',
  working: ':gear: *Working*',
  'needs-input': ':raising_hand: *Needs input*',
  'pr-open': ':eyes: *Pull request open*',
  done: ':white_check_mark: *Done*',
  failed: ':x: *Failed*',
  stopped: ':no_entry: *Stopped*',
  'handed-over': ':arrow_right: *Handed over*',
};

/** The Markdown that Slack would show as marks. A link keeps its address in view. */
const restyled = (markdown: string) =>
  shorten(markdown, MOST_BYTES)
    .split(CODE)
    .map((piece, index) =>
      index % 2 === 1
        ? piece.replace(/^```[\w+-]+\n/, '```\n')
        : piece
            .replace(/^#{1,6} +(.+)$/gm, (_, title: string) => `*${title.replaceAll('**', '')}*`)
            .replace(/\*\*(\S[^*\n]*)\*\*/g, '*$1*')
            .replace(/!?\[([^[\]\n]+)\]\((https?:[^\s()]+)\)/g, '$1 ( $2 )'),
    )
    .join('');

/** Slack is told to parse nothing, so it links only the addresses that are marked. */
const linked = (prose: string) =>
  prose
    .split(ADDRESS)
    .map((piece, index) => (index % 2 === 1 ? `<${escaped(piece)}>` : escaped(piece)))
    .join('');

/** Never within an entity or a link. */
function cut(markup: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(markup, new Uint8Array(bytes));
  return read === markup.length ? markup : `${markup.slice(0, read).replace(/<[^>]*$|&\w*$/, '')}…`;
}

const lines = (...all: (string | null | false)[]) => all.filter(Boolean).join('\n');

function cardText(card: Card, { project, pullRequest: pull }: Task): string {
  const { role, agentName, milestones, notes, reason, result, branch, changedFiles } = card;
  const isLead = role === 'lead';
  return lines(
    [STATES[card.state], agentName, project && `[${project}]`, !isLead && role].filter(Boolean).join(' · '),
    role === 'share' && card.title,
    reason,
    isLead && pull !== null && pull.number !== null && `Pull request, ${pull.state}: ${pull.url}`,
    branch && `Branch \`${branch.name}\`, files changed: ${changedFiles.length}`,
    ...(result === null ? milestones.slice(-MILESTONES).map((text) => `• ${text}`) : [restyled(result)]),
    ...notes.map((note) => `:information_source: ${note}`),
  );
}

function bodyOf({ id, kind, author, text, attachments, task }: Message): string {
  const card = task?.cards.find(({ message }) => message === id);
  if (task && card) return cardText(card, task);
  if (kind !== 'text') return text;
  return lines(
    `*${author}*`,
    restyled(text),
    attachments.some(({ viewOnce }) => viewOnce) && '_A view-once attachment opens only in Muster._',
  );
}

/** `url` is the hub's. A direct message says which channel it is from. */
export function toSlack(message: Message, url: string, { direct = false } = {}): string {
  const { id, channel, kind } = message;
  const link = `\n<${url}/c/${channel}#${id}|Open in Muster>`;
  const whole = `${direct ? `#${channel}: ` : ''}${bodyOf(message)}`
    .split(CODE)
    .map((piece, index) => (index % 2 === 1 ? escaped(piece) : linked(piece)))
    .join('');
  const body = cut(whole, MOST_BYTES - link.length);
  const isComplete =
    kind === 'text' && body === whole && !message.attachments.some(({ viewOnce }) => viewOnce);
  if (isComplete) return body;
  // A fence that was cut open would take the link in.
  return `${body}${body.split('```').length % 2 === 0 ? '```' : ''}${link}`;
}
