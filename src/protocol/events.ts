// What actors can be told. The hub fills in `agent` from the authenticated subject, never from a payload.

import { z } from 'zod';
import { Advert, AgentStatus, Candidate, Reason } from './advert.ts';
import { Budget, Spent } from './budget.ts';
import { Recurrence } from './calendar.ts';
import { PullNews, Verdict } from './duty.ts';
import {
  AgentId,
  ChannelName,
  DeviceId,
  Handle,
  Mention,
  MessageId,
  PartId,
  ProfileName,
  ProjectTag,
  ScheduleId,
  ScheduleName,
  ShortName,
  TargetName,
  TaskId,
  ToolName,
} from './ids.ts';
import { LIMITS } from './limits.ts';
import { Earlier, NamedFollowUp, Origin } from './origin.ts';
import { Project, ProjectSetup, Role } from './project.ts';
import { Blob, Owner, Prose } from './prose.ts';
import { Commit, Pull } from './pull.ts';
import { Report } from './report.ts';
import { tagged } from './tagged.ts';
import { BriefPieces, Reply, ShareOutcome } from './wanted.ts';

/** One run of a node's process. */
export const Boot = z.string().regex(/^[a-z0-9]{8,32}$/);

/** What a node may say to the actor of a part. `epoch` is the one in its offer or lease. */
export const NodeAct = z.discriminatedUnion('type', [
  /** `replaces` is the run of this agent that the node was told holds the lease. */
  tagged('claim', { epoch: z.int(), replaces: Boot.optional() }),
  tagged('decline', { epoch: z.int(), reason: Reason }),
  /** Reports are numbered from 1 in each lease. One that finishes or gives up is the last of its batch. */
  tagged('report', { epoch: z.int(), first: z.int().positive(), reports: z.array(Report).min(1).max(100) }),
  /** Asks whether the lease still holds, just before an effect outside Muster. */
  tagged('permit', { epoch: z.int(), pushes: Commit.optional(), duty: z.int().optional() }),
  /** From an agent that lost its lease: where its commits are. */
  tagged('kept', { epoch: z.int(), note: Reason }),
]);
export type NodeAct = z.infer<typeof NodeAct>;

/** What a node with no lease may say to a watch that it is a lookout for. */
export const LookoutAct = z.discriminatedUnion('type', [
  tagged('saw', { news: PullNews }),
  /** Asks whether an admin's order still stands, just before merging. */
  tagged('may-merge', { order: z.int() }),
  tagged('did-not-merge', { order: z.int(), reason: Reason }),
]);
export type LookoutAct = z.infer<typeof LookoutAct>;

const speaker = { agent: AgentId, boot: Boot };
const [claim, decline, report, permit, kept] = NodeAct.options;

export const LeaseEvent = z.discriminatedUnion('type', [
  claim.extend(speaker),
  decline.extend(speaker),
  report.extend(speaker),
  permit.extend(speaker),
  kept.extend(speaker),
  /** A hub has not heard of this lease for its whole term. */
  tagged('silence', { epoch: z.int() }),
  /** The newest reply, after any earlier ones that may still be on their way. */
  tagged('steer', { replies: z.array(Reply).max(LIMITS.replies) }),
]);
export type LeaseEvent = z.infer<typeof LeaseEvent>;

/** What decides who may take a task. */
export const Ask = z.object({
  addressed: z.array(Mention).max(100),
  project: ProjectTag.nullable(),
  needs: z.array(ToolName),
  profile: ProfileName.nullable(),
  /** Agents that may not take it, as an author may not watch. */
  excluded: z.array(AgentId),
  /** For a deploy: its target, and the agent that asked for it, which goes first. */
  deploy: z.object({ target: TargetName, asker: AgentId.nullable() }).nullable(),
});
export type Ask = z.infer<typeof Ask>;

/** A task as its channel sees it. Of two, the higher revision wins. */
export const Standing = z.object({
  revision: z.int(),
  /** The revision of the task's status that holds a place, if one does. */
  placed: z.int().nullable(),
  candidates: z.array(Candidate),
  /** An agent that was not addressed is eligible. */
  widenable: z.boolean(),
  leaseTerm: z.number(),
  notify: z.array(Handle),
  targets: z.array(TargetName),
});
export type Standing = z.infer<typeof Standing>;

/** All that is frozen when a task starts. */
export const Request = z.object({
  channel: ChannelName,
  requester: Handle.nullable(),
  title: z.string().max(200),
  project: ProjectSetup.nullable(),
  profile: ProfileName.nullable(),
  brief: BriefPieces,
  origin: Origin.nullable(),
  earlier: Earlier.nullable(),
  cap: Budget.nullable(),
});
export type Request = z.infer<typeof Request>;

/** A person cancels a deploy that is not wanted any more. One that is stopped with its task comes back at a retry. */
export const DeployEnding = z.enum(['done', 'cancelled', 'stopped', 'failed']);

/** The hub's data has been restored from a backup, after which anything may have happened. */
const restored = tagged('restored', {});

export const TaskEvent = z.discriminatedUnion('type', [
  ...LeaseEvent.options,
  tagged('open', {
    request: Request,
    ask: Ask,
    standing: Standing,
    notes: z.array(Reason),
    deploy: TargetName.nullable(),
  }),
  tagged('refuse', {
    channel: ChannelName,
    reason: Reason,
    origin: Origin.nullable(),
    replaces: TaskId.optional(),
  }),
  /** From one of its shares. */
  tagged('follow-up', NamedFollowUp.shape),
  /** A person sends one that was written down, or that the channel refused. Each sending has a number. */
  tagged('send-follow-up', { by: Handle, number: z.int(), sending: z.int() }),
  /** The run with this number is due, of the schedule that made this task. */
  tagged('next-run', { schedule: ScheduleId, number: z.int() }),
  /** That run has been let in. */
  tagged('replaced', {}),
  tagged('standing', { standing: Standing }),
  /** `force` also ends a deploy that is running. */
  tagged('stop', { by: Handle, force: z.boolean().optional() }),
  tagged('retry', { by: Handle }),
  tagged('widen', { by: Handle }),
  restored,
  tagged('share-ended', { number: z.int(), outcome: ShareOutcome }),
  tagged('pull-ended', { news: PullNews }),
  /** The watch of this run gave up waiting. */
  tagged('watch-lapsed', { run: z.int() }),
  tagged('deploy-ended', { number: z.int(), ending: DeployEnding, reason: Reason }),
]);
export type TaskEvent = z.infer<typeof TaskEvent>;

/** Who may take a share. Of two, the higher revision wins. */
export const ShareStanding = Standing.pick({ revision: true, candidates: true, leaseTerm: true });
export type ShareStanding = z.infer<typeof ShareStanding>;

export const ShareEvent = z.discriminatedUnion('type', [
  ...LeaseEvent.options,
  tagged('open', { request: Request, standing: ShareStanding, shelf: Owner, bundle: Blob.nullable() }),
  tagged('standing', { standing: ShareStanding }),
  tagged('stop', {}),
]);
export type ShareEvent = z.infer<typeof ShareEvent>;

const standing = tagged('standing', { standing: Standing });
const [saw, mayMerge, didNotMerge] = LookoutAct.options;

export const WatchEvent = z.discriminatedUnion('type', [
  ...LeaseEvent.options,
  saw.extend(speaker),
  mayMerge.extend(speaker),
  didNotMerge.extend(speaker),
  standing,
  /** Its task wants it running, or stopped. Of two, the higher `run` wins. */
  tagged('run', {
    run: z.int(),
    running: z.boolean(),
    request: Request,
    ask: Ask,
    pull: Pull,
    opener: AgentId,
  }),
  tagged('retry', { by: Handle }),
  /** An admin vouches for the watcher's fixes. */
  tagged('confirm', { by: Handle, commit: Commit }),
  tagged('merge', { by: Handle, commit: Commit, agent: AgentId }),
  /** Without a verdict, `reason` says why there is none. */
  tagged('confirmation-ended', { number: z.int(), verdict: Verdict.nullable(), reason: Reason }),
]);
export type WatchEvent = z.infer<typeof WatchEvent>;

export const ConfirmationEvent = z.discriminatedUnion('type', [
  ...LeaseEvent.options,
  standing,
  tagged('open', { request: Request, ask: Ask, pull: Pull, commit: Commit }),
  tagged('stop', {}),
]);
export type ConfirmationEvent = z.infer<typeof ConfirmationEvent>;

export const DeployEvent = z.discriminatedUnion('type', [
  ...LeaseEvent.options,
  standing,
  tagged('open', { request: Request, ask: Ask }),
  /** The work is merged, or there is nothing to merge. A null commit is the head of the target's branch. */
  tagged('go', { commit: Commit.nullable() }),
  tagged('turn', { number: z.int(), after: Commit.nullable(), afterFailed: z.boolean() }),
  tagged('cancel', { reason: Reason }),
  tagged('stop', { force: z.boolean() }),
  /** A person frees the target of a deploy whose outcome is unknown. */
  tagged('release', { by: Handle }),
  restored,
]);
export type DeployEvent = z.infer<typeof DeployEvent>;

export const TargetEvent = z.discriminatedUnion('type', [
  tagged('queue', { deploy: PartId }),
  /** `started` is set if the deploy's command ran, in the turn with that number. */
  tagged('leave', {
    deploy: PartId,
    started: z.object({ turn: z.int(), commit: Commit, failed: z.boolean() }).nullable(),
  }),
]);
export type TargetEvent = z.infer<typeof TargetEvent>;

/** Deletes every blob at or below an owner. No owner is ever used again after it. */
export const Purge = tagged('purge', { owner: Owner });
export type Purge = z.infer<typeof Purge>;

const ProjectChange = Project.omit({ roles: true }).partial().extend({ tag: ProjectTag });

/** What a schedule asks for, and when. */
export const Plan = z.object({
  recurrence: Recurrence,
  title: Request.shape.title,
  text: Prose,
  ...Ask.pick({ addressed: true, project: true, profile: true }).shape,
});
export type Plan = z.infer<typeof Plan>;

export const ScheduleEvent = z.discriminatedUnion('type', [
  tagged('start', { channel: ChannelName, name: ScheduleName, plan: Plan }),
  tagged('change', { plan: Plan }),
  tagged('pause', {}),
  tagged('resume', {}),
  /** The same key again starts nothing more. */
  tagged('run', { key: z.string().max(200) }),
  /** How the task of its previous run stands, now that the run with this number is due. */
  tagged('previous-run', {
    number: z.int(),
    task: TaskId,
    standing: z.enum(['busy', 'never-started', 'out-of-the-way']),
  }),
  tagged('remove', {}),
  restored,
]);
export type ScheduleEvent = z.infer<typeof ScheduleEvent>;

/** Where a channel's notifications are posted, and what signs them. */
export const NotifyTarget = z.object({ url: z.string(), secret: z.string() });
export type NotifyTarget = z.infer<typeof NotifyTarget>;

export const ChannelEvent = z.discriminatedUnion('type', [
  tagged('create', { by: Handle }),
  tagged('add-admin', { handle: Handle }),
  tagged('remove-admin', { handle: Handle }),
  tagged('remove-member', { handle: Handle }),
  tagged('switch', { enabled: z.boolean() }),
  tagged('configure', {
    settings: z
      .object({
        instruction: Prose,
        notify: z.array(Handle),
        leaseTerm: z.number(),
        budget: Budget.nullable(),
        taskCap: Budget.nullable(),
        notifyTarget: NotifyTarget.nullable(),
      })
      .partial(),
  }),
  tagged('add-to-roster', { agent: AgentId }),
  tagged('remove-from-roster', { agent: AgentId }),
  tagged('add-project', { project: ProjectChange }),
  tagged('set-project', { project: ProjectChange }),
  tagged('remove-project', { tag: ProjectTag }),
  tagged('set-role', { tag: ProjectTag, agent: AgentId, role: Role }),
  tagged('add-schedule', { id: ScheduleId, name: ScheduleName, plan: Plan }),
  tagged('remove-schedule', { id: ScheduleId }),
  tagged('agent-status', { status: AgentStatus }),
  tagged('mention', {
    message: MessageId,
    /** Null where it has an origin. */
    author: Handle.nullable(),
    byMachine: z.boolean(),
    title: Request.shape.title,
    text: Prose,
    ...Ask.pick({ addressed: true, project: true, profile: true }).shape,
    /** An admin asks for no work but a deploy to this target. */
    deploy: TargetName.optional(),
    origin: Origin.optional(),
    earlier: Earlier.optional(),
    /** A run that never started. It is stopped if this one is let in, and gives up its place for that. */
    replaces: TaskId.optional(),
    /** By the channel today, as the hub that steps it adds. */
    spent: Spent.optional(),
  }),
  /** `idle` is unfinished but needs no place now. */
  tagged('task-status', {
    task: PartId,
    revision: z.int(),
    need: z.enum(['place', 'idle', 'ended']),
    ask: Ask,
  }),
]);
export type ChannelEvent = z.infer<typeof ChannelEvent>;

export const AgentEvent = z.discriminatedUnion('type', [
  tagged('enrol', {
    account: Handle,
    name: ShortName,
    device: DeviceId,
    ...Advert.pick({ displayName: true, serves: true }).shape,
  }),
  /** `replaces` is a boot that the hub has just found not to answer. */
  tagged('hello', {
    boot: Boot,
    device: DeviceId,
    revision: z.int(),
    advert: Advert,
    replaces: Boot.nullable(),
  }),
  /** Its account has lost the right to serve this channel. */
  tagged('dismiss', { channel: ChannelName }),
  tagged('revoke', {}),
  tagged('bye', { boot: Boot }),
  tagged('silence', { boot: Boot }),
]);
export type AgentEvent = z.infer<typeof AgentEvent>;

export type ActorEvent =
  | TaskEvent
  | ShareEvent
  | WatchEvent
  | ConfirmationEvent
  | DeployEvent
  | TargetEvent
  | ScheduleEvent
  | ChannelEvent
  | AgentEvent;
