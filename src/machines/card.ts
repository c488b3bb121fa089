import { z } from 'zod';
import { LIMITS } from '../protocol/limits.ts';
import { Prose } from '../protocol/prose.ts';
import { Branch, ChangedFile, type Report } from '../protocol/report.ts';
import { Usage } from '../protocol/session.ts';
import { oneLine } from '../rules/shorten.ts';

const NOTES = 20;
const CARDS = 30;

/** One agent's work on a part. */
export const Card = z.object({
  number: z.int(),
  agent: z.string().nullable(),
  agentName: z.string().nullable(),
  profile: z.string().nullable(),
  milestones: z.array(z.string()),
  notes: z.array(z.string()),
  result: Prose.nullable(),
  changedFiles: z.array(ChangedFile),
  diff: Prose.nullable(),
  /** The commit that the diff is of. */
  diffOf: z.string().nullable(),
  branch: Branch.nullable(),
  usage: Usage.nullable(),
  startedAt: z.number().nullable(),
  endedAt: z.number().nullable(),
});
export type Card = z.infer<typeof Card>;

export const blankCard = (number: number): Card => ({
  number,
  agent: null,
  agentName: null,
  profile: null,
  milestones: [],
  notes: [],
  result: null,
  changedFiles: [],
  diff: null,
  diffOf: null,
  branch: null,
  usage: null,
  startedAt: null,
  endedAt: null,
});

export const currentCard = (cards: readonly Card[]): Card => cards.at(-1) ?? blankCard(1);

export const withCurrent = (cards: readonly Card[], change: (card: Card) => Card): Card[] => [
  ...cards.slice(0, -1),
  change(currentCard(cards)),
];

export const noted = (card: Card, note: string): Card =>
  card.notes.includes(note) ? card : { ...card, notes: [...card.notes, note].slice(-NOTES) };

/** An agent goes on with the current card if it is its own or nobody's, and otherwise gets a new one. */
export function cardsFor(cards: readonly Card[], agent: string, agentName: string, at: number): Card[] {
  const current = currentCard(cards);
  const all =
    (current.agent ?? agent) === agent ? cards : [...cards, blankCard(current.number + 1)].slice(-CARDS);
  return withCurrent(all, (card) => ({
    ...card,
    agent,
    agentName,
    startedAt: card.startedAt ?? at,
    endedAt: null,
  }));
}

function addUsage(total: Usage | null, more: Usage): Usage {
  if (!total) return more;
  const costs = [total.costUsd, more.costUsd].filter((cost) => cost !== null);
  return {
    inputTokens: total.inputTokens + more.inputTokens,
    outputTokens: total.outputTokens + more.outputTokens,
    costUsd: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : null,
  };
}

export function reported(card: Card, report: Report): Card {
  switch (report.type) {
    case 'started':
      return { ...card, profile: report.profile };
    case 'milestone':
      return { ...card, milestones: [...card.milestones, report.text].slice(-LIMITS.milestones) };
    case 'asked':
      return reported(card, {
        type: 'milestone',
        text: oneLine(`Asked: ${report.question}`, LIMITS.milestoneCharacters),
      });
    case 'note':
      return noted(card, report.text);
    case 'spent':
      return { ...card, usage: addUsage(card.usage, report.usage) };
    case 'finished': {
      const { result, changedFiles, diff, branch } = report;
      return { ...card, result, changedFiles, diff, branch, diffOf: report.pull?.head ?? null };
    }
    case 'gave-up':
      return report.cause === 'crashed' || report.cause === 'withdrawn' ? noted(card, report.reason) : card;
    case 'changed':
      return { ...card, changedFiles: report.changedFiles, diff: report.diff, diffOf: report.commit };
    case 'did':
      return 'text' in report.outcome && report.outcome.type !== 'checked'
        ? { ...card, result: report.outcome.text }
        : card;
    case 'capped':
    case 'checkpoint':
    case 'deploy':
    case 'follow-up':
    case 'needs-tool':
    case 'observed':
    case 'starting':
    case 'share':
    case 'resting':
    case 'working':
    case 'steered':
      return card;
  }
}
