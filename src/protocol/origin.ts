import { z } from 'zod';
import { AgentId, ScheduleId, ScheduleName, TaskId } from './ids.ts';
import { Prose } from './prose.ts';
import { Pull } from './pull.ts';
import { tagged } from './tagged.ts';

/** Where a task comes from that no person asked for. */
export const Origin = z.discriminatedUnion('type', [
  tagged('schedule', { id: ScheduleId, name: ScheduleName, due: z.number() }),
  tagged('follow-up', { task: TaskId }),
]);
export type Origin = z.infer<typeof Origin>;

/** The finished task whose session a new one resumes, and whose branch unless that was merged. */
export const Earlier = z.object({
  task: TaskId,
  /** That of its status when it had ended. */
  revision: z.int(),
  /** The task whose session that is, and who has it. */
  session: TaskId,
  agent: AgentId,
  branch: z.string().nullable(),
  /** As last seen. Nobody has watched it since, so it may have been merged. */
  pull: Pull.nullable(),
  /** The agents whose work is on that branch. */
  authors: z.array(z.string()),
});
export type Earlier = z.infer<typeof Earlier>;

/** Adjacent work that a session names. With `open`, its computer's owner wants it opened as a task. */
export const NamedFollowUp = z.object({ title: z.string().max(200), brief: Prose, open: z.boolean() });
export type NamedFollowUp = z.infer<typeof NamedFollowUp>;
