import type { Mention } from '../../protocol/ids.ts';
import type { Card, Channel, ProjectView, Prospects, Task } from '../../protocol/resources.ts';
import { addresses, intentOf } from '../../rules/intent.ts';
import { readMessage } from '../../rules/mentions.ts';
import { nearestTag } from '../../rules/tag.ts';
import { isFinished, listenerOf } from '../card/states.ts';
import { ANYONE } from '../channel/agents.ts';
import { isTalkOnly } from '../channel/projects.ts';

export interface Forecast {
  type: 'chat' | 'steer' | 'task' | 'refused';
  summary: string;
  /** What the writer may not expect. */
  caveat: string | null;
  /** For a task: the agents that it is addressed to, those first that could take it now. */
  work?: { project: ProjectView | undefined; takers: { name: string; obstacle: string | null }[] };
}

/** Until the message that a draft replies to has been read. */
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
  if (isFinished(task)) return 'This task has ended: mention an agent to go on from it';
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

  if (intent.type === 'steer') {
    const answers = listener === 'lead' && task?.state === 'needs-input';
    const summary = answers ? 'Answers this task, which then goes on' : STEERS[listener ?? 'lead'];
    return { type: 'steer', summary, caveat: null };
  }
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

  const goesOn = task !== null && isFinished(task) && (tag?.project ?? task.project) === task.project;
  const named = (goesOn ? task.project : tag?.project) ?? null;
  const project = channel.projects.find((each) => each.tag === named);
  const where = project ? ` in ${project.tag}${isTalkOnly(project) ? ', talk only' : ''}` : ', talk only';
  const profile = tag?.profile;
  const caveats = [
    !project && whyNoProject(named, channel),
    profile &&
      !agents.some(({ profiles }) => profiles.includes(profile)) &&
      `No profile ${profile}: uses the default`,
  ];
  return {
    type: 'task',
    summary: `Starts a task for ${who}${where}${profile ? ` with ${profile}` : ''}${goesOn ? ', going on from this one' : ''}`,
    caveat: joined(caveats),
    work: { project, takers: [...new Set(agents)].map(({ name }) => ({ name, obstacle: null })) },
  };
}

const joined = (caveats: unknown[]) => caveats.filter(Boolean).join(' · ') || null;

function whyNoProject(named: string | null, { projects }: Channel): string | null {
  if (!named) return projects.length > 0 ? 'Type [ to name a project' : null;
  const nearest = nearestTag(
    named,
    projects.map((each) => each.tag),
  );
  return `There is no project ${named}${nearest ? `: did you mean ${nearest}?` : ''}`;
}

/** Adds what only the hub knows: whether it would admit the task, and what keeps each agent from it. */
export function withProspects({ work, ...outcome }: Forecast, prospects: Prospects | undefined): Forecast {
  if (!work || !prospects) return outcome;
  const refusal = prospects.sender ?? prospects.refused;
  if (refusal) return { type: 'refused', summary: 'Starts no task', caveat: refusal };
  const { agents = [] } = prospects.projects.find(({ tag }) => tag === (work.project?.tag ?? null)) ?? {};
  const takers = agents
    .filter(({ name }) => work.takers.some((taker) => taker.name === name))
    .toSorted((a, b) => Number(a.obstacle !== null) - Number(b.obstacle !== null));
  const caveat = joined([outcome.caveat, takers[0]?.obstacle && 'It will wait for an agent']);
  return { ...outcome, caveat, work: { ...work, takers } };
}
