import { z } from 'zod';
import { Request } from '../protocol/events.ts';
import { taskAddress, taskOfPart } from '../protocol/ids.ts';
import { blankLease, Lease, release } from './lease.ts';

/** What a task and its parts have in common: work that one agent at a time holds. */
export const Part = z.object({
  id: z.string(),
  createdAt: z.number(),
  /** Its channel is empty until the part has been opened. */
  request: Request.extend({ channel: z.string() }),
  lease: Lease,
});
export type Part = z.infer<typeof Part>;

export const blankPart = (id: string): Part => ({
  id,
  createdAt: 0,
  request: {
    channel: '',
    requester: null,
    title: '',
    project: null,
    profile: null,
    brief: { instruction: '', prefix: '', text: '', suffix: '' },
    origin: null,
    earlier: null,
    cap: null,
  },
  lease: blankLease,
});

export const endedFor = <Context extends Part>(part: Context, reason: string, at: number): Context => ({
  ...part,
  lease: release({ ...part.lease, reason }, { at }),
});

export const toTask = ({ id }: Part): string => taskAddress(taskOfPart(id));

export const isUnopened = ({ context }: { context: Part }): boolean => context.createdAt === 0;

/** A node that outlived a backup may hold any epoch of an earlier era. */
export function inEra(context: unknown, era: number): Part {
  const part = context as Part;
  return part.lease.epoch >= era ? part : { ...part, lease: { ...part.lease, epoch: era } };
}
