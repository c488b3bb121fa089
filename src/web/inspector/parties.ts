import {
  BadgeCheck,
  Bot,
  CalendarClock,
  Clock,
  Eye,
  Hash,
  Laptop,
  ListChecks,
  Rocket,
  Server,
  Target,
  Split,
  User,
  Workflow,
} from 'lucide-react';
import { createElement } from 'react';
import type { ActorHistory } from '../../protocol/history.ts';
import { idOf, kindOf } from './address.ts';

const ICONS = {
  account: User,
  schedule: CalendarClock,
  channel: Hash,
  task: ListChecks,
  share: Split,
  watch: Eye,
  confirmation: BadgeCheck,
  deploy: Rocket,
  target: Target,
  agent: Bot,
  node: Laptop,
  hub: Server,
  clock: Clock,
};

export const PartyIcon = ({ address }: { address: string }) =>
  createElement(ICONS[kindOf(address) as keyof typeof ICONS] ?? Workflow);

/** From left to right in a sequence. A kind that is not named here stands after the shares. */
export function rankOf(address: string): number {
  const rank = Object.keys(ICONS).indexOf(kindOf(address));
  return rank === -1 ? 4.5 : rank;
}

/** What people call a sender or an actor. */
export function nameOfParty(address: string, names: Record<string, string>): string {
  const kind = kindOf(address);
  if (kind === 'account') return `@${idOf(address)}`;
  if (kind === 'channel') return `#${idOf(address)}`;
  if (kind === 'watch') return kind;
  if (kind === 'target') return `target ${address.slice(address.lastIndexOf('~') + 1)}`;
  const number = /-[a-z](\d+)$/.exec(address)?.[1];
  return names[address] ?? (number ? `${kind} ${number}` : kind);
}

const MOST_RELATED = 5;

/** The charts with a history of their own that this one has dealt with: a task's targets, and a target's deploys. */
export function relatedTo({ actors: [own], steps }: ActorHistory): string[] {
  const kind = kindOf(own?.address ?? '') === 'target' ? 'deploy' : 'target';
  const parties = steps.flatMap(({ from, sends }) => [from, ...sends.map(({ to }) => to)]);
  return [...new Set(parties.filter((address) => kindOf(address) === kind))].slice(-MOST_RELATED);
}
