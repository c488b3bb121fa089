import { z } from 'zod';
import { Reason } from './advert.ts';
import { Budget, Spent } from './budget.ts';
import { MergeOrder, NumberedDuty, Verdict } from './duty.ts';
import { Address, ChannelName, Handle, Mention, MessageId, ProfileName, ProjectTag, TaskId } from './ids.ts';
import { Earlier } from './origin.ts';
import { Folders, ProjectSetup } from './project.ts';
import { Blob, Owner, Prose } from './prose.ts';
import { Commit, Pull } from './pull.ts';

/** Raised whenever a node and a hub of different versions would misunderstand each other. */
export const NODE_PROTOCOL = 1;

/** The pieces of a brief, as they were when the task started. */
export const BriefPieces = z.object({ instruction: Prose, prefix: Prose, text: Prose, suffix: Prose });
export type BriefPieces = z.infer<typeof BriefPieces>;

export const Reply = z.object({
  message: MessageId,
  author: Handle,
  text: Prose,
  attaches: z.literal(true).optional(),
});
export type Reply = z.infer<typeof Reply>;

/** What an engine is told after its brief: a person's reply, or that the shares with these numbers are back. */
export const Steering = z.union([Reply, z.object({ shares: z.array(z.int()) })]);
export type Steering = z.infer<typeof Steering>;

export const ShareOutcome = z.object({
  ending: z.enum(['done', 'returned', 'failed', 'stopped']),
  agentName: z.string().nullable(),
  /** The result, or why there is none. */
  text: Prose,
  bundle: Blob.nullable(),
  /** The agents whose work is in the bundle. */
  authors: z.array(z.string()),
});
export type ShareOutcome = z.infer<typeof ShareOutcome>;

/** A share as its lead knows it. */
export const Share = z.object({
  number: z.int(),
  to: Mention,
  title: z.string(),
  outcome: ShareOutcome.nullable(),
  /** The outcome is in the lead's steering. */
  handedBack: z.boolean(),
});
export type Share = z.infer<typeof Share>;

const Work = z.object({
  /** The actor that gives the lease. */
  part: Address,
  role: z.enum(['lead', 'share', 'watch', 'confirmation', 'deploy']),
  task: TaskId,
  channel: ChannelName,
  project: ProjectSetup.nullable(),
  /** A wish: an agent without it uses its default. */
  profile: ProfileName.nullable(),
  pull: Pull.nullable(),
  /** A deploy's target. */
  target: z.string().nullable(),
  title: z.string(),
  requester: Handle.nullable(),
  earlier: Earlier.nullable(),
  epoch: z.int(),
});

export const Offer = Work.extend({
  /** The task as written, for an owner who wants to be asked. */
  text: Prose,
  /** The reason that this agent last gave. The offer stands, and may be claimed once that has passed. */
  declined: Reason.nullable(),
  /** Another agent has a head start, so that they do not all claim at once. */
  inReserve: z.boolean(),
});
export type Offer = z.infer<typeof Offer>;

export const Grant = Work.extend({
  /** The lease ran out, but nobody else has been granted it yet. */
  lapsed: z.boolean(),
  /** The run of the node that holds it. Another run has to claim it first. */
  boot: z.string(),
  /** How many of this lease's reports the actor has. */
  reported: z.int(),
  brief: BriefPieces,
  steering: z.array(Steering),
  /** Those of earlier leases on this part. */
  milestones: z.array(z.string()),
  question: z.string().nullable(),
  /** `spent` is by the task and all its parts, and the budget counts `from` that much. */
  cap: z.object({ budget: Budget, spent: Spent, from: Spent }).nullable(),
  checkpoint: Blob.nullable(),
  /** Bundles go below this owner, and are deleted with it when the task ends. */
  shelf: Owner,
  /** The mentions that a lead may give shares to. */
  sharable: z.array(Mention),
  shares: z.array(Share),
  /** The titles of those that the task has named. Null where it may name none. */
  followUps: z.array(z.string()).nullable(),
  card: z.string(),
  /** Commits that earlier holders were permitted to push, and which may still land. */
  permitted: z.array(Commit),
  /** The project's deploy targets on the roster's computers. */
  targets: z.array(z.string()),
  duty: NumberedDuty.nullable(),
  /** For a watcher: the comments that have been acted on, and the verdict to post. */
  handled: z.array(z.string()),
  verdict: Verdict.nullable(),
});
export type Grant = z.infer<typeof Grant>;

/** A pull request to keep an eye on with no session: nobody watches it, or an admin wants it merged. */
export const Lookout = Work.pick({ part: true, task: true, channel: true, project: true }).extend({
  pull: Pull,
  order: MergeOrder.nullable(),
});
export type Lookout = z.infer<typeof Lookout>;

/** All that the hub wants of one agent. Of two, the one at the higher position wins. */
export const Wanted = z.object({
  position: z.int(),
  offers: z.array(Offer),
  leases: z.array(Grant),
  /** Work that this agent had last, and may get back. It keeps the files. */
  parked: z.array(Work.pick({ part: true, epoch: true })),
  lookouts: z.array(Lookout),
  /** In a push only: tasks that were on offer to this agent until another took them. */
  taken: z.array(TaskId).optional(),
  channels: z.array(
    z.object({
      name: ChannelName,
      onRoster: z.boolean(),
      projects: z.array(Folders.extend({ tag: ProjectTag, needs: ProjectSetup.shape.needs })),
    }),
  ),
});
export type Wanted = z.infer<typeof Wanted>;
