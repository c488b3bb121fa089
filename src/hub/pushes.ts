import { splitAddress, taskOfPart } from '../protocol/ids.ts';
import { HEAD_START, SECOND } from '../protocol/limits.ts';
import type { StepRecord } from '../protocol/records.ts';
import type { Wanted } from '../protocol/wanted.ts';
import type { Reassignment } from '../views/assignments.ts';
import type { Views } from '../views/views.ts';
import { lineTo } from './lines.ts';

export type Push = (line: string, boot: string, wanted: Wanted) => void;

interface News {
  due: number;
  /** The task, if the news is that another agent took it. */
  taken?: string;
}

/**
 * Tells nodes what is wanted of them sooner than their heartbeats would. Only the agent that has something
 * to do hears at once, so a task costs the same on a large roster as on a small one.
 */
export function createPushes(views: Views, now: () => number, push: Push) {
  /** By agent, and then by actor. */
  const untold = new Map<string, Map<string, News>>();

  function tell(agent: string): void {
    const taken = [...(untold.get(agent)?.values() ?? [])].flatMap((news) => news.taken ?? []);
    untold.delete(agent);
    const row = views.agent(agent);
    const line = row?.boot && lineTo(row, views);
    if (row?.boot && line) push(line, row.boot, { ...views.wanted(agent), taken });
  }

  /** Null for what cannot wait. */
  function newsOf({ actor, event }: StepRecord, { kind }: Reassignment): News | null {
    if (kind === 'reserve') return { due: now() + HEAD_START };
    if (kind !== 'none' || event.type !== 'claim') return null;
    return { due: now() + SECOND, taken: taskOfPart(splitAddress(actor).id) };
  }

  return {
    /** For the steps that this hub has written. */
    announce(steps: readonly { record: StepRecord; agents: Reassignment[] }[]): void {
      const urgent = new Set<string>();
      for (const { record, agents } of steps) {
        for (const reassignment of agents) {
          const { agent } = reassignment;
          const news = newsOf(record, reassignment);
          // An agent whose act caused the step learns of it from the answer.
          if (record.from === `node.${agent}`) untold.get(agent)?.delete(record.actor);
          else if (news)
            untold.set(agent, (untold.get(agent) ?? new Map<string, News>()).set(record.actor, news));
          else urgent.add(agent);
        }
      }
      urgent.forEach(tell);
    },

    sweep(): void {
      for (const [agent, news] of untold) {
        if (news.size === 0) untold.delete(agent);
        else if ([...news.values()].some(({ due }) => due <= now())) tell(agent);
      }
    },
  };
}
