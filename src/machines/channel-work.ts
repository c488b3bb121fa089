// How a channel lets work in: mentions, the ten places, and who may take each task.

import type { Stamped } from '../protocol/chart.ts';
import type { Ask, ChannelEvent, Standing } from '../protocol/events.ts';
import { ANYONE, type Mention, partAddress, taskOf } from '../protocol/ids.ts';
import { LATEST_RUN, LIMITS } from '../protocol/limits.ts';
import { type Project, ProjectSetup, USUAL_ROLE } from '../protocol/project.ts';
import type { Case } from '../protocol/tagged.ts';
import { candidateOf, isAddressed, nameOf } from '../rules/eligibility.ts';
import { shorten } from '../rules/shorten.ts';
import { exhausted, NOTHING } from '../rules/spending.ts';
import { nearestTag } from '../rules/tag.ts';
import {
  type ChannelContext,
  drivesAgent,
  type OpenTask,
  projectOf,
  rolesIn,
  rosterOf,
} from './channel-context.ts';
import type { Letter } from './effects.ts';

type Mentioned = Case<ChannelEvent, 'mention'>;

export const placesTaken = (channel: ChannelContext): number =>
  channel.tasks.filter(({ place }) => place === 'held').length;

function whyAbsent(channel: ChannelContext, mention: Mention): string | null {
  const meant = { addressed: [mention] };
  if (rosterOf(channel).some((agent) => isAddressed(agent, meant))) return null;
  const offer = channel.agents.find((agent) => agent.serves && isAddressed(agent, meant));
  if (offer) {
    const name = nameOf(offer);
    return `${name} offers to serve this channel, and waits for an admin: muster roster add ${channel.name} ${name}`;
  }
  if (mention.account === ANYONE) return 'This channel has no agent on its roster.';
  const roster = rosterOf(channel).map(nameOf).join(', ');
  const name = mention.name === null ? mention.account : `${mention.account}/${mention.name}`;
  return shorten(`${name} is not on this channel's roster${roster ? `, which has ${roster}` : ''}.`, 500);
}

type Asking = Pick<
  Stamped<Mentioned>,
  'author' | 'byMachine' | 'addressed' | 'project' | 'deploy' | 'origin' | 'spent' | 'at'
>;

/** Only people and schedules create tasks. */
export function whyNotSender(
  channel: ChannelContext,
  { author, byMachine }: Pick<Asking, 'author' | 'byMachine'>,
): string | null {
  if (byMachine) return `${String(author)} is a machine account, and only people start tasks.`;
  if (!drivesAgent(channel, author)) return null;
  return (
    `${String(author)} drives an agent, so its messages start no task here. ` +
    'Give the computer an account of its own: muster node enrol --account NAME'
  );
}

export function whyRefused(channel: ChannelContext, mention: Asking, on: boolean): string | null {
  const { origin, project, at } = mention;
  const barred = whyNotSender(channel, mention);
  if (barred !== null) return barred;
  if (origin?.type === 'schedule' && at - origin.due > LATEST_RUN) return 'It was more than an hour late.';
  // A person sees that a session had no files, and can ask again.
  if (origin && project !== null && !projectOf(channel, project))
    return `This channel has no project [${project}] any more.`;
  if (!on)
    return `This channel's agents are switched off. An admin can run: muster channel set ${channel.name} enabled on`;
  if (mention.deploy !== undefined) return null;
  const overspent = exhausted(channel.budget, mention.spent ?? NOTHING);
  if (overspent !== null)
    return `This channel has used up its daily budget of ${overspent}. Ask again after midnight UTC, or an admin can run: muster channel set ${channel.name} budget AMOUNT`;
  const absences = mention.addressed.map((each) => whyAbsent(channel, each));
  if (!absences.includes(null)) return shorten(absences.join(' '), 2000);
  if (placesTaken(channel) < LIMITS.places) return null;
  return `This channel is at its limit of ${LIMITS.places} tasks at once. Ask again when one has ended.`;
}

export function standingOf(channel: ChannelContext, task: OpenTask, on: boolean): Standing {
  const { ask } = task;
  const roles = rolesIn(channel, ask.project);
  const roster = rosterOf(channel);
  const all = roster.flatMap((agent) => {
    const candidate = candidateOf(agent, ask, roles[agent.id] ?? USUAL_ROLE, on);
    return candidate ? { addressed: isAddressed(agent, ask), candidate } : [];
  });
  const targets = roster.flatMap((agent) =>
    agent.targets.filter(({ tag }) => tag === ask.project).map(({ name }) => name),
  );
  return {
    revision: channel.revision,
    placed: task.place === 'held' ? task.revision : null,
    candidates: all.filter(({ addressed }) => addressed).map(({ candidate }) => candidate),
    widenable: all.some(({ addressed, candidate }) => !addressed && candidate.obstacle === null),
    leaseTerm: channel.leaseTerm,
    notify: channel.notify.length > 0 ? channel.notify : channel.admins,
    targets: [...new Set(targets)],
  };
}

function notesOn(channel: ChannelContext, mention: Mentioned): string[] {
  const notes = mention.addressed.flatMap((each) => whyAbsent(channel, each) ?? []);
  if (mention.project === null || projectOf(channel, mention.project)) return notes;
  const tags = channel.projects.map(({ tag }) => tag);
  const nearest = nearestTag(mention.project, tags);
  return [
    ...notes,
    `This channel has no project [${mention.project}].${nearest ? ` The nearest is [${nearest}].` : ''}`,
  ];
}

export const askOf = (
  project: Project | undefined,
  { addressed, profile }: Pick<Ask, 'addressed' | 'profile'>,
): Ask => ({
  addressed,
  profile,
  project: project?.tag ?? null,
  needs: project?.needs ?? [],
  excluded: [],
  deploy: null,
});

/** Gives the task a place, and everything that it keeps for good. */
export function admit(
  before: ChannelContext,
  mention: Mentioned,
): { channel: ChannelContext; letter: Letter } {
  const project = projectOf(before, mention.project);
  const { profile, title, text, deploy = null, origin = null, earlier: wished } = mention;
  // One task at a time goes on from a finished one, so that no two have the same branch.
  const isTaken = before.tasks.some(
    ({ id, revision, earlier }) =>
      wished && (id === wished.task ? revision > wished.revision : earlier === wished.task),
  );
  const earlier = wished && !isTaken ? wished : null;
  const ask = askOf(project, mention);
  const task: OpenTask = {
    id: taskOf(mention.message),
    revision: 0,
    place: deploy === null ? 'held' : 'none',
    ask,
    ...(earlier && { earlier: earlier.task }),
  };
  const channel = { ...before, revision: before.revision + 1, tasks: [...before.tasks, task] };
  const brief = {
    instruction: channel.instruction,
    prefix: project?.prefix ?? '',
    text,
    suffix: project?.suffix ?? '',
  };
  const request = {
    channel: channel.name,
    requester: mention.author,
    title,
    project: project ? ProjectSetup.parse(project) : null,
    profile,
    brief,
    origin,
    earlier,
    cap: channel.taskCap,
  };
  const standing = standingOf(channel, task, true);
  const notes = [
    ...notesOn(channel, mention),
    ...(wished && !earlier
      ? [`Work on the branch of ${wished.task} is under way, so this one starts afresh.`]
      : []),
    ...(mention.replaces ? [`It replaces the run ${mention.replaces}, which never started.`] : []),
  ];
  const event = { type: 'open', request, ask, standing, notes, deploy } as const;
  return { channel, letter: { to: partAddress(task.id), event } };
}

export function withTaskStatus(
  channel: ChannelContext,
  status: Case<ChannelEvent, 'task-status'>,
): ChannelContext {
  const { task: id, revision, need, ask } = status;
  const known = channel.tasks.find((task) => task.id === id);
  if (known ? revision <= known.revision : need === 'ended') return channel;
  const others = channel.tasks.filter((task) => task !== known);
  if (need === 'ended') return { ...channel, tasks: others };
  const place = need === 'idle' ? 'none' : known?.place === 'held' ? 'held' : 'wanted';
  return { ...channel, tasks: [...others, { ...known, id, revision, place, ask }] };
}

/** After any change: fills free places, and tells each task whose standing is no longer what it was. */
export function settle(
  before: { channel: ChannelContext; on: boolean },
  changed: ChannelContext,
  on: boolean,
): { channel: ChannelContext; letters: Letter[] } {
  let free = on ? LIMITS.places - placesTaken(changed) : 0;
  const tasks = changed.tasks.map((task): OpenTask =>
    task.place === 'wanted' && free-- > 0 ? { ...task, place: 'held' } : task,
  );
  const channel = { ...changed, revision: changed.revision + 1, tasks };

  const earlier = new Map(before.channel.tasks.map((task) => [task.id, task]));
  const onlyTasksChanged = on === before.on && changed.tasks !== before.channel.tasks;
  const letters = tasks.flatMap((task): Letter[] => {
    const was = earlier.get(task.id);
    if (onlyTasksChanged && was === task) return [];
    const standing = standingOf(channel, task, on);
    const told = was && { ...standingOf(before.channel, was, before.on), revision: standing.revision };
    const same = was?.revision === task.revision && JSON.stringify(told) === JSON.stringify(standing);
    return same ? [] : [{ to: partAddress(task.id), event: { type: 'standing', standing } }];
  });
  return { channel, letters };
}
