import { answered, type Approval } from '../../node/approvals.ts';
import { readSettings } from '../../node/settings.ts';
import { readStatus } from '../../node/status.ts';
import { TaskId } from '../../protocol/ids.ts';
import type { Answer, Context } from '../command.ts';
import { changeComputer } from '../computer.ts';
import { type Line, styled } from '../terminal.ts';
import { valid } from '../values.ts';

export const approvalLines = (approvals: readonly Approval[], indent = ''): Line[] =>
  approvals.flatMap(({ task, channel, project, requester, text }) => [
    [
      indent,
      styled('bold', task),
      `  #${channel}${project ? ` [${project}]` : ''}, from ${requester ?? 'a schedule or a follow-up'}`,
    ],
    [`${indent}  `, text],
  ]);

export async function list({ home }: Context): Promise<Answer> {
  const status = await readStatus(home);
  const value = status?.approvals ?? [];
  if (value.length === 0)
    return {
      value,
      lines: [status ? 'No task waits for your yes.' : 'The node is not running, so it is offered nothing.'],
    };
  return {
    value,
    lines: [
      ...approvalLines(value),
      '',
      'Answer with `muster node approve TASK` or `muster node decline TASK`.',
    ],
  };
}

const answer =
  (yes: boolean) =>
  async ({ home }: Context, typed: string): Promise<Answer> => {
    const task = valid(TaskId, typed);
    const status = await readStatus(home);
    const isOpen =
      status?.approvals.some((each) => each.task === task) ||
      readSettings(home).answers.some((each) => each.task === task);
    if (!yes && status?.tasks.includes(task))
      throw new Error(`This computer is already working on ${task}. To end that: muster task stop ${task}`);
    // A no may come before the offer does, as for a share.
    if (yes && status?.connected && !isOpen)
      throw new Error(
        `${task} does not wait for your yes. Another agent may have taken it. \`muster node approvals\` lists those that do.`,
      );
    await changeComputer(home, (settings) => answered(settings, task, yes));
    const line = yes
      ? `This computer takes ${task} if it is still on offer.`
      : `This computer takes neither ${task} nor a share of it.`;
    return { value: { task, approved: yes }, lines: [line] };
  };

export const approve = answer(true);
export const decline = answer(false);
