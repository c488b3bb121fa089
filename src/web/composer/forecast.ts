import type { Mention } from '../../protocol/ids.ts';
import type { Channel, Task } from '../../protocol/resources.ts';
import { addresses, intentOf } from '../../rules/intent.ts';
import { readMessage } from '../../rules/mentions.ts';
import { nearestTag, type Tag } from '../../rules/tag.ts';
import { isFinished } from '../card/states.ts';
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

/** What sending `text` will do. `task` is the one whose card or request it replies to. */
export function forecast(text: string, channel: Channel, task: Task | null): Forecast {
  const { mentions, tag } = readMessage(text);
  const kindOf = ({ account }: Mention) => channel.members.find(({ handle }) => handle === account)?.kind;
  const agentsOf = (mention: Mention) => channel.roster.filter(({ name }) => addresses(mention, name));
  const agentsOn = ({ title, cards }: Task) => [
    ...readMessage(title)
      .mentions.flatMap(agentsOf)
      .map(({ name }) => name),
    ...cards.flatMap(({ agentName }) => agentName ?? []),
  ];
  const intent = intentOf({
    mentions,
    isAgent: (mention) =>
      mention.account === ANYONE || kindOf(mention) === 'machine' || agentsOf(mention).length > 0,
    isPerson: (mention) => kindOf(mention) === 'person',
    repliesTo: task && !isFinished(task) ? { agents: agentsOn(task) } : null,
  });

  if (intent.type === 'steer') return { type: 'steer', summary: 'Steers this task', caveat: null };
  if (intent.type === 'chat') {
    const caveat = task && isFinished(task) ? 'This task has ended: mention an agent to start another' : null;
    return { type: 'chat', summary: 'Chat message', caveat };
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
