import type { Agent, Channel } from '../../protocol/resources.ts';
import { ANYONE, type Condition, conditionOf, isAlone, isReady, SCRIPTED } from '../channel/agents.ts';
import { placeOf } from '../channel/projects.ts';

export interface Choice {
  kind: 'agent' | 'person' | 'project' | 'profile';
  name: string;
  detail: string;
  condition?: Condition;
}

export interface Completion {
  /** The word being typed lies between these, after its `@` or `[`. */
  start: number;
  end: number;
  choices: Choice[];
}

const MOST = 8;
const LOOK_BACK = 120;

// A bracket after a word is an index, unless that word is a mention.
const TAG = /(?:(?<![\w\])])|(?<=@[\w/-]+))\[ *(?:(?<project>[\w-]*)|[\w-]* *@ *(?<profile>[\w-]*))$/;
const MENTION = /(?<![a-z0-9@/])@(?<account>[\w/-]*)$/i;

/** What can be completed at the caret, if anything. */
export function completionAt(text: string, caret: number, channel: Channel): Completion | null {
  const before = text.slice(Math.max(0, caret - LOOK_BACK), caret);
  const { project, profile, account } = (TAG.exec(before) ?? MENTION.exec(before))?.groups ?? {};
  const typed = (project ?? profile ?? account)?.toLowerCase();
  if (typed === undefined) return null;

  const offer = account === undefined ? (project === undefined ? profiles : projects) : accounts;
  const starts = ({ name }: Choice) => Number(name.startsWith(typed));
  const choices = offer(channel, typed)
    .filter(({ name }) =>
      name.split(/(?<=[/_-])/).some((_, at, parts) => parts.slice(at).join('').startsWith(typed)),
    )
    .toSorted((a, b) => starts(b) - starts(a) || (typed ? a.name.length - b.name.length : 0))
    .slice(0, MOST);
  const rest = /^[\w/-]*/.exec(text.slice(caret))?.[0] ?? '';
  return choices.length > 0 ? { start: caret - typed.length, end: caret + rest.length, choices } : null;
}

/** The text with the choice in place, its tag closed, and the caret after one space. */
export function complete(text: string, { start, end }: Completion, { kind, name }: Choice) {
  const head = text.slice(0, start) + name;
  const tail = text.slice(end);
  if (kind === 'project' && /^ *@/.test(tail)) return { text: head + tail, caret: head.length };

  const inTag = kind === 'project' || kind === 'profile';
  const closed = `${head}${inTag ? ']' : ''} `;
  return { text: closed + tail.replace(inTag ? /^( *\])? ?/ : /^ ?/, ''), caret: closed.length };
}

function accounts({ roster, members }: Channel, typed: string): Choice[] {
  const group = (name: string, agents: Agent[], detail: string): Choice[] => {
    const best = agents.find(isReady) ?? agents[0];
    return best ? [{ kind: 'agent', name, detail, condition: conditionOf(best) }] : [];
  };
  const ofAccount = (account: string) => {
    const agents = roster.filter((agent) => agent.account === account);
    return group(account, agents, agents.map(({ displayName }) => displayName).join(' or '));
  };
  return [
    ...[...new Set(roster.map(({ account }) => account))].flatMap(ofAccount),
    ...group(ANYONE, roster, 'Any agent of this channel'),
    ...roster
      .filter((agent) => typed !== '' || !isAlone(agent, roster))
      .flatMap((agent) => group(agent.name, [agent], agent.displayName)),
    ...members
      .filter(({ handle, kind }) => kind === 'person' && !roster.some(({ account }) => account === handle))
      .map(({ handle, role }): Choice => ({ kind: 'person', name: handle, detail: role })),
  ];
}

const projects = (channel: Channel): Choice[] =>
  channel.projects.map((project) => ({ kind: 'project', name: project.tag, detail: placeOf(project) }));

function profiles({ roster }: Channel): Choice[] {
  return [...new Set(roster.flatMap((agent) => agent.profiles))].map((name) => {
    const agents = roster.filter((agent) => agent.profiles.includes(name));
    const detail = `On ${agents.map(({ displayName }) => displayName).join(', ')}`;
    return { kind: 'profile', name, detail: name === SCRIPTED ? 'Scripted, no model' : detail };
  });
}
