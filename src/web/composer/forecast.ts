import type { Mention } from '../../protocol/ids.ts';
import type { Card, Channel, Task } from '../../protocol/resources.ts';
import { addresses, intentOf } from '../../rules/intent.ts';
import { readMessage } from '../../rules/mentions.ts';
import { nearestTag, type Tag } from '../../rules/tag.ts';
import { isFinished, listenerOf } from '../card/states.ts';
import { ANYONE, isReady } from '../channel/agents.ts';
import { isTalkOnly } from '../channel/projects.ts';

export interface Forecast {
  type: 'chat' | 'steer' | 'task' | 'refused';
  summary: string;
  /** What the writer may not expect. */
  caveat: string | null;
}

/** A draft can outlast the page of history that holds what it replies to. */
export const UNREAD_PARENT: Forecast = {
  type: 'chat',
  summary: 'Replies to an earlier message',
  caveat: 'If that is a running task, this steers it',
};

const spell = ({ account, name }: Mention) => (name ? `@${account}/${name}` : `@${account}`);

const STEERS = {
  lead: 'Steers this task',
  share: 'Steers this share',
  watch: "Steers the pull request's watcher",
};

/** The agents whose mention in a reply steers that listener, and starts no other task. */
function agentsOn(listener: keyof typeof STEERS, task: Task, { roster }: Channel, card?: Card): string[] {
  const namesOn = (cards: Card[]) => cards.flatMap(({ agentName }) => agentName ?? []);
  const all = roster.map(({ name }) => name);
  if (listener === 'share') return namesOn(card ? [card] : []);
  const authors = namesOn(task.cards.filter(({ role }) => role === 'lead' || role === 'share'));
  if (listener === 'watch') return all.filter((name) => !authors.includes(name));
  const { mentions } = readMessage(task.title);
  return [...all.filter((name) => mentions.some((mention) => addresses(mention, name))), ...authors];
}

function whyUnheard(task: Task, card?: Card): string {
  if (isFinished(task)) return 'This task has ended: mention an agent to start another';
  return card?.role === 'share' ? 'This share has ended' : 'A deploy takes no steering';
}

/** What sending `text` will do. `task` is the one whose `card`, or else whose request, it replies to. */
export function forecast(text: string, channel: Channel, task: Task | null, card?: Card): Forecast {
  const { mentions, tag } = readMessage(text);
  const kindOf = ({ account }: Mention) => channel.members.find(({ handle }) => handle === account)?.kind;
  const agentsOf = (mention: Mention) => channel.roster.filter(({ name }) => addresses(mention, name));
  const listener = task && listenerOf(task, card);
  const intent = intentOf({
    mentions,
    isAgent: (mention) =>
      mention.account === ANYONE || kindOf(mention) === 'machine' || agentsOf(mention).length > 0,
    isPerson: (mention) => kindOf(mention) === 'person',
    repliesTo: listener && { agents: agentsOn(listener, task, channel, card) },
  });

  if (intent.type === 'steer') return { type: 'steer', summary: STEERS[listener ?? 'lead'], caveat: null };
  if (intent.type === 'chat') {
    return {
      type: 'chat',
      summary: 'Chat message',
      caveat: task && !listener ? whyUnheard(task, card) : null,
    };
  }

  const who = intent.addressed.map(spell).join(', ');
  const agents = intent.addressed.flatMap(agentsOf);
  const refused = (caveat: string): Forecast => ({ type: 'refused', summary: 'Starts no task', caveat });
  if (!channel.enabled) return refused('Agents are switched off in this channel');
  if (agents.length === 0) return refused(`No agent on the roster answers to ${who}`);

  const { where, caveat } = placeOfWork(tag, channel);
  const profile = tag?.profile;
  const caveats = [
    caveat,
    !agents.some(isReady) && 'It will wait until the agent is ready',
    profile &&
      !agents.some(({ profiles }) => profiles.includes(profile)) &&
      `No profile ${profile}: uses the default`,
  ];
  return {
    type: 'task',
    summary: `Starts a task for ${who}${where}${profile ? ` with ${profile}` : ''}`,
    caveat: caveats.filter(Boolean).join(' · ') || null,
  };
}

function placeOfWork(tag: Tag | null, { projects }: Channel): { where: string; caveat: string | null } {
  const project = projects.find((each) => each.tag === tag?.project);
  if (project)
    return { where: ` in ${project.tag}${isTalkOnly(project) ? ', talk only' : ''}`, caveat: null };

  const where = ', talk only';
  if (!tag?.project) return { where, caveat: projects.length > 0 ? 'Type [ to name a project' : null };
  const nearest = nearestTag(
    tag.project,
    projects.map((each) => each.tag),
  );
  return {
    where,
    caveat: `There is no project ${tag.project}${nearest ? `: did you mean ${nearest}?` : ''}`,
  };
}
