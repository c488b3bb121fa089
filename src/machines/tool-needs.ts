// How the tools that a session finds it needs decide who may go on with its task.

import type { Change } from './effects.ts';
import { needing, tellChannel } from './listing.ts';
import { TaskContext } from './task-context.ts';

const MOST_NAMED = 20;

function needingTools(before: TaskContext, namedTools: string[]): Change<TaskContext> {
  const needs = [...new Set([...(before.request.project?.needs ?? []), ...namedTools])];
  const context = needing({ ...before, namedTools, ask: { ...before.ask, needs } }, before.status.need);
  return { context, letters: [tellChannel.params({ context })] };
}

export const nameTool = (task: TaskContext, tool: string): Change<TaskContext> =>
  task.ask.needs.includes(tool) || task.namedTools.length >= MOST_NAMED
    ? { context: task, letters: [] }
    : needingTools(task, [...task.namedTools, tool]);

/** An agent that is only offline or busy is waited for. */
export const nobodyIsEquipped = ({ namedTools, lease: { candidates, holder } }: TaskContext): boolean =>
  namedTools.length > 0 &&
  holder === null &&
  candidates.length > 0 &&
  !candidates.some(({ equipped, barred }) => equipped && !barred);

/** A person who says to go on although nobody has the tools means to go on without them. */
export const forgoTools = (task: TaskContext): Change<TaskContext> =>
  nobodyIsEquipped(task) ? needingTools(task, []) : { context: task, letters: [] };

export const whyUnequipped = ({ ask }: TaskContext): string =>
  `It needs ${ask.needs.join(' and ')}, and no agent that was asked has ${ask.needs.length > 1 ? 'all of those' : 'that'}. ` +
  "A computer's owner switches a tool on with `muster node tool on NAME`. Then retry, or reply to go on without.";
