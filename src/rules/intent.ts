import type { Mention } from '../protocol/ids.ts';

interface Situation {
  mentions: readonly Mention[];
  /** Whether a mention means an agent, as opposed to a person or nobody. */
  isAgent(mention: Mention): boolean;
  isPerson(mention: Mention): boolean;
  /** Set when the message replies to an unfinished task's card or request. `agents` are `account/name`. */
  repliesTo: { agents: readonly string[] } | null;
}

type Intent = { type: 'chat' } | { type: 'steer' } | { type: 'task'; addressed: Mention[] };

export const addresses = ({ account, name }: Mention, agent: string): boolean =>
  account === 'anyone' || (name === null ? agent.startsWith(`${account}/`) : agent === `${account}/${name}`);

/** What sending a message will do. The hub decides by this, and the composer says it beforehand. */
export function intentOf(situation: Situation): Intent {
  const { mentions, repliesTo } = situation;
  const addressed = mentions.filter((mention) => situation.isAgent(mention));
  if (addressed.length === 0) {
    return repliesTo && !mentions.some((mention) => situation.isPerson(mention))
      ? { type: 'steer' }
      : { type: 'chat' };
  }
  const ownAgent = addressed.some((mention) => repliesTo?.agents.some((agent) => addresses(mention, agent)));
  return ownAgent ? { type: 'steer' } : { type: 'task', addressed };
}

/** The agents whose mention in a reply steers a piece of work. `named` are the mentions that asked for it. */
export function agentsOfWork(work: {
  onCards: readonly string[];
  named: readonly Mention[];
  candidates: readonly string[];
}): string[] {
  const { onCards, named, candidates } = work;
  if (onCards.length === 0) return [...candidates];
  const unanswered = named.filter((mention) => !onCards.some((agent) => addresses(mention, agent)));
  return [
    ...onCards,
    ...candidates.filter((agent) => unanswered.some((mention) => addresses(mention, agent))),
  ];
}
