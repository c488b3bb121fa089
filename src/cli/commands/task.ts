import { setTimeout as sleep } from 'node:timers/promises';
import type { Input } from '../../protocol/api.ts';
import type { Task } from '../../protocol/resources.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf, readPages } from '../hub.ts';
import { confirm } from '../input.ts';
import { stateSpan, taskLines } from '../show/task.ts';
import { heading, localTime, type Span, styled, table, tell } from '../terminal.ts';

export async function list(
  { home }: Context,
  channel: string | undefined,
  options: { limit?: number; only?: Input<'tasks'>['only'] },
): Promise<Answer> {
  const hub = hubOf(home);
  const tasks = await readPages<Task>(options.limit ?? Infinity, async (limit, last) => {
    const { tasks: items, more } = await hub.call('tasks', {
      channel,
      limit,
      only: options.only,
      before: last?.id,
    });
    return { items, more };
  });
  const rows = tasks.map((task) => [
    task.id,
    stateSpan(task.state),
    localTime(task.createdAt),
    `#${task.channel}`,
    task.cards.findLast((card) => card.role === 'lead')?.agentName ?? '-',
    task.title.replace(/\s+/g, ' '),
  ]);
  const lines = table([heading('task', 'state', 'asked', 'channel', 'agent', 'title'), ...rows]);
  return {
    value: tasks,
    lines:
      tasks.length > 0
        ? lines
        : [options.only ? 'There are none.' : 'No tasks yet. Mention an agent to start one.'],
  };
}

export async function show({ home }: Context, id: string): Promise<Answer> {
  const task = await hubOf(home).call('task', { task: id });
  return { value: task, lines: taskLines(task) };
}

function outcome(task: Task): Answer {
  const reason = task.reason ? `: ${task.reason}` : '.';
  return { value: task, lines: [[`Task ${task.id} is now `, stateSpan(task.state), reason]] };
}

const act =
  (action: 'retry' | 'widen' | 'confirm' | 'cancelDeploy' | 'release') =>
  async ({ home }: Context, id: string, options: { commit?: string; target?: string }): Promise<Answer> =>
    outcome(await hubOf(home).call(action, { task: id, ...options }));

export const retry = act('retry');
export const widen = act('widen');
export const confirmFixes = act('confirm');
export const cancelDeploy = act('cancelDeploy');
export const release = act('release');

export async function sendFollowUp({ home }: Context, task: string, number: number): Promise<Answer> {
  const value = await hubOf(home).call('sendFollowUp', { task, number });
  return {
    value,
    lines: value.task ? [`The follow-up is task ${value.task}.`] : [],
    failure: value.reason ?? undefined,
  };
}

export async function stop({ home }: Context, id: string, options: { force?: boolean }): Promise<Answer> {
  const hub = hubOf(home);
  const { cards } = await hub.call('task', { task: id });
  const running = options.force
    ? undefined
    : cards.find(({ role, state }) => role === 'deploy' && state === 'working');
  const force = running
    ? await confirm(`"${running.title}" is running, and ending it may leave that half done. End it?`)
    : options.force;
  if (running && !force)
    throw new Error('Nothing was stopped, since a deploy is running. --force ends it too.');
  return outcome(await hub.call('stop', { task: id, force: force ?? false }));
}

/** Waits for the node that was given the order, so that the exit code says whether it merged. */
export async function merge({ home }: Context, id: string, options: { commit?: string }): Promise<Answer> {
  const hub = hubOf(home);
  let task = await hub.call('merge', { task: id, ...options });
  const isOrdered = () =>
    task.pullRequest?.state === 'open' && task.state !== 'stopped' && !task.actions.includes('merge');
  if (isOrdered()) tell('Merging…');
  for (let pause = 50; isOrdered(); pause = Math.min(2 * pause, 1000)) {
    await sleep(pause);
    task = await hub.call('task', { task: id });
  }
  if (task.pullRequest?.state === 'merged')
    return { value: task, lines: [`The pull request of task ${task.id} is merged.`] };
  const why = task.cards
    .flatMap(({ notes }) => notes)
    .findLast((note) => note.startsWith('It was not merged.'));
  return { value: task, lines: [], failure: why ?? `It was not merged. ${task.reason ?? ''}` };
}

function patchLine(line: string): Span {
  if (/^(diff |\+\+\+ |--- )/.test(line)) return styled('bold', line);
  if (line.startsWith('@@')) return styled('cyan', line);
  if (line.startsWith('+')) return styled('green', line);
  return line.startsWith('-') ? styled('red', line) : line;
}

export async function diff({ home, json }: Context, id: string): Promise<Answer | void> {
  const value = await hubOf(home).call('diff', { task: id });
  if (value.diff === '') tell('The task changed nothing.');
  if (json || process.stdout.isTTY)
    return { value, lines: value.diff.trimEnd().split(/\r?\n/).map(patchLine) };
  // A file or `git apply` needs every byte as it is.
  process.stdout.write(value.diff);
}
