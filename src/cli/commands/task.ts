import type { Task } from '../../protocol/resources.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf, readPages } from '../hub.ts';
import { stateSpan, taskLines } from '../show/task.ts';
import { heading, localTime, type Span, styled, table, tell } from '../terminal.ts';

export async function list(
  { home }: Context,
  channel: string | undefined,
  options: { limit?: number },
): Promise<Answer> {
  const hub = hubOf(home);
  const tasks = await readPages<Task>(options.limit ?? Infinity, async (limit, last) => {
    const { tasks: items, more } = await hub.call('tasks', { channel, limit, before: last?.id });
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
  return { value: tasks, lines: tasks.length > 0 ? lines : ['No tasks yet. Mention an agent to start one.'] };
}

export async function show({ home }: Context, id: string): Promise<Answer> {
  const task = await hubOf(home).call('task', { task: id });
  return { value: task, lines: taskLines(task) };
}

const act =
  (action: 'stop' | 'retry' | 'widen') =>
  async ({ home }: Context, id: string): Promise<Answer> => {
    const task = await hubOf(home).call(action, { task: id });
    const reason = task.reason ? `: ${task.reason}` : '.';
    return { value: task, lines: [[`Task ${task.id} is now `, stateSpan(task.state), reason]] };
  };

export const stop = act('stop');
export const retry = act('retry');
export const widen = act('widen');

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
