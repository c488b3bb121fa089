import type { Viewer } from '../../accounts/visibility.ts';
import { stowProse } from '../../bus/blobs.ts';
import { type ChannelContext, drivesAgent, projectOf } from '../../machines/channel-context.ts';
import { repliesIn } from '../../machines/lease.ts';
import type { ParsedInput, Posted } from '../../protocol/api.ts';
import type { ChannelEvent, TaskEvent } from '../../protocol/events.ts';
import {
  ANYONE,
  channelAddress,
  isPartAddress,
  type Mention,
  partAddress,
  partOf,
  splitAddress,
  taskOfPart,
} from '../../protocol/ids.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { ChatRecord } from '../../protocol/records.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { agentsOfWork, intentOf } from '../../rules/intent.ts';
import { readMessage } from '../../rules/mentions.ts';
import { oneLine } from '../../rules/shorten.ts';
import type { Tag } from '../../rules/tag.ts';
import { derivedId, randomId } from '../../system/ids.ts';
import { earlierWork } from '../../views/earlier.ts';
import type { MessageRow } from '../../views/queries.ts';
import { isIn } from '../../views/snapshots.ts';
import { partsOf } from '../../views/task-view.ts';
import { createAttachments } from '../attachments.ts';
import type { Services } from '../services.ts';

const MOST_ADDRESSED = 100;

type Draft = Pick<ChatRecord, 'id' | 'channel' | 'author' | 'text' | 'replyTo' | 'attachments'>;
type Deploy = Pick<ParsedInput<'deploy'>, 'tag' | 'target'>;
type Consequence = { to: string; event: ChannelEvent | TaskEvent } | { refused: string } | null;

/** Posting is one append. What the message starts or steers travels in the same record. */
export function createPoster(services: Services) {
  const { views, chunks, coordinator } = services;
  const files = createAttachments(services);

  /** The unfinished part that a reply to this message would steer. */
  async function steeredBy(channel: string, replyTo: string) {
    if (!views.message(replyTo)) await services.catchUp();
    const row = views.message(replyTo);
    if (row?.channel !== channel)
      throw new Refusal('missing', `#${channel} has no message ${replyTo} to reply to.`);
    if (row.steering !== null || row.part === null || !isPartAddress(row.part)) return null;
    const replied = row.part;
    await coordinator.awaitViews(() => views.snapshots.get(replied) !== undefined);
    const task = views.snapshots.task(taskOfPart(splitAddress(replied).id));
    // Once the pull request is open, the watcher is the one who listens. A deploy has nobody.
    const isWatched = task !== undefined && isIn(task, 'prOpen') && !replied.startsWith('deploy.');
    if (!isWatched && (task?.context.handedOn || replied.startsWith('deploy.'))) return null;
    const address = isWatched ? partAddress(partOf(task.context.id, 'watch')) : replied;
    await coordinator.awaitViews(() => views.snapshots.get(address) !== undefined);
    const part = views.snapshots.part(address);
    if (!part || isIn(part, 'ended', 'refused')) return null;
    const { lease } = part.context;
    const led = address.startsWith('task.') ? task : undefined;
    const workers = [part, ...(led ? partsOf(led, views.snapshots).shares : [])];
    const agents = agentsOfWork({
      onCards: workers.flatMap(({ context }) =>
        context.lease.cards.flatMap(({ agentName }) => agentName ?? []),
      ),
      named: led?.context.mentions ?? [],
      candidates: lease.candidates.map(({ name }) => name),
    });
    return { address, lease, agents };
  }

  async function steering(
    draft: Draft,
    part: NonNullable<Awaited<ReturnType<typeof steeredBy>>>,
  ): Promise<Consequence> {
    const earlier = views.replies(part.address);
    if (earlier.length >= LIMITS.replies) {
      throw new Refusal(
        'too-large',
        `This task is at its limit of ${LIMITS.replies} replies. Nothing was posted.`,
      );
    }
    // Earlier replies that may still be on their way go along, so that they cannot be overtaken.
    const arrived = new Set(repliesIn(part.lease.steering).map(({ message }) => message));
    const onTheirWay = earlier.filter(({ id }) => !arrived.has(id));
    const replies = await Promise.all(
      [...onTheirWay, draft].map(async ({ id, author, text, attachments }) => ({
        ...(attachments && { attaches: true as const }),
        message: id,
        author,
        text: await stowProse(chunks, part.address, text),
      })),
    );
    return { to: part.address, event: { type: 'steer', replies } };
  }

  /** A reply to a finished card is in its project, unless it names another, and goes on from a finished task. */
  function placeOf({ replyTo }: Draft, tag: Tag | null, channel: ChannelContext) {
    const { project = null, profile = null } = tag ?? {};
    const address = (replyTo === null ? null : views.message(replyTo)?.part) ?? '';
    const part = isPartAddress(address) ? views.snapshots.part(address) : undefined;
    const task = part && views.snapshots.task(taskOfPart(part.context.id));
    if (!task || !(isIn(task, 'ended') || isIn(part, 'ended'))) return { project, profile };
    const { id, ask } = task.context;
    const named = ask.project === null ? project : (projectOf(channel, project)?.tag ?? ask.project);
    if (named !== ask.project) return { project, profile };
    const earlier = isIn(task, 'ended') ? earlierWork(id, views) : undefined;
    return { project: ask.project, profile: profile ?? ask.profile, earlier };
  }

  async function consequenceOf(
    draft: Draft,
    { mentions, tag }: ReturnType<typeof readMessage>,
    viewer: Viewer,
    channel: ChannelContext,
  ): Promise<Consequence> {
    const part = draft.replyTo === null ? null : await steeredBy(channel.name, draft.replyTo);
    const isAgent = ({ account, name }: Mention) => {
      const kind = views.account(account)?.kind;
      return (
        account === ANYONE ||
        kind === 'machine' ||
        drivesAgent(channel, account) ||
        (kind !== undefined && name !== null)
      );
    };
    const intent = intentOf({
      mentions,
      isAgent,
      isPerson: ({ account }) => views.account(account) !== undefined,
      repliesTo: part,
    });

    const byMachine = viewer.account.kind === 'machine';
    if (intent.type === 'steer' && part) {
      if (!byMachine && !drivesAgent(channel, draft.author)) return steering(draft, part);
      return { refused: `${draft.author} drives an agent, so its replies steer nothing here.` };
    }
    if (intent.type !== 'task') return null;
    if (intent.addressed.length > MOST_ADDRESSED) {
      throw new Refusal(
        'too-large',
        `A message mentions at most ${MOST_ADDRESSED} agents. Nothing was posted.`,
      );
    }
    const to = channelAddress(channel.name);
    return {
      to,
      event: {
        type: 'mention',
        message: draft.id,
        author: draft.author,
        byMachine,
        title: oneLine(draft.text, 120),
        text: await stowProse(chunks, to, draft.text),
        addressed: intent.addressed,
        ...placeOf(draft, tag, channel),
      },
    };
  }

  /** The same for the first sending and for every resend. */
  async function outcomeOf({ id: message, part, steering }: MessageRow): Promise<Posted> {
    const posted = { message, task: null, refused: null, steers: null };
    if (part === null) return posted;
    await coordinator.awaitViews(() => views.snapshots.get(part) !== undefined);
    const task = taskOfPart(splitAddress(part).id);
    const actor = views.snapshots.task(task);
    if (steering !== null) return { ...posted, steers: task };
    return actor?.state === 'refused'
      ? { ...posted, refused: actor.context.notices[0]?.text ?? '' }
      : { ...posted, task };
  }

  function deploying({ id: message, channel, author, text }: Draft, { tag, target }: Deploy): Consequence {
    const event = {
      message,
      author,
      byMachine: false,
      title: text,
      text,
      addressed: [],
      project: tag,
      profile: null,
      deploy: target,
    };
    return { to: channelAddress(channel), event: { type: 'mention', ...event } };
  }

  /** With `deploy` the message is the record of an admin's deploy, whatever its text says. */
  return async (
    { channel, text, replyTo, key, attachments = [] }: ParsedInput<'post'>,
    viewer: Viewer,
    deploy?: Deploy,
  ): Promise<Posted> => {
    const { snapshot } = viewer.channel(channel);
    const author = viewer.account.handle;
    const id = `m${key === undefined ? randomId(14) : derivedId(14, author, channel, key)}`;
    if (text.trim() === '' && attachments.length === 0)
      throw new Refusal('invalid', 'A message cannot be empty.');

    let refused: string | null = null;
    if (!views.message(id)) {
      const attached = attachments.length > 0 && {
        attachments: await files.forMessage(attachments, { channel, author }),
      };
      const draft = { id, channel, author, text, replyTo: replyTo ?? null, ...attached };
      const read = readMessage(text);
      const people = [...new Set(read.mentions.map(({ account }) => account))].filter(
        (handle) =>
          handle !== author && views.role(handle, channel) && views.account(handle)?.kind === 'person',
      );
      const consequence = deploy
        ? deploying(draft, deploy)
        : await consequenceOf(draft, read, viewer, snapshot.context);
      if (consequence && 'refused' in consequence) refused = consequence.refused;
      const sends = consequence && 'to' in consequence ? [consequence] : [];
      const record: ChatRecord = {
        type: 'chat',
        ...draft,
        ...(people.length > 0 && { mentions: people }),
        at: services.now(),
        sends,
      };
      const position = Number(await services.log.append(`chat.${channel}`, record));
      const [outcome] = await coordinator.forward({ position, record });
      await coordinator.reach(
        outcome && 'position' in outcome ? Math.max(position, outcome.position) : position,
      );
      if (outcome?.type === 'refused')
        return { message: id, task: null, refused: outcome.reason, steers: null };
    }

    const row = views.message(id);
    if (!row || (row.text !== text && !row.edited))
      throw new Refusal('conflict', 'That key has been used for a different message.');
    const posted = await outcomeOf(row);
    return { ...posted, refused: posted.refused ?? refused };
  };
}
