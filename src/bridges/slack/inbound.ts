// From Slack to the hub. Each message is posted as its sender's account, and the hub says what comes of it.

import { FileName } from '../../protocol/attachment.ts';
import { noticeOf, taskOf } from '../../protocol/ids.ts';
import { LIMITS, MINUTE } from '../../protocol/limits.ts';
import { escaped } from '../../rules/slack-markup.ts';
import { ifRefused } from './failures.ts';
import { fromSlack, inert, usersIn } from './from-slack.ts';
import type { Job } from './lanes.ts';
import type { Parts } from './parts.ts';
import { type Said, type SlackFile, timeOf } from './said.ts';
import type { Draft } from './state.ts';

/** After this, a message goes without a file that Slack still fails to give. */
const FILE_PATIENCE = MINUTE;
const MOST_NAMES = 20;

const OUTSIDER = 'Muster takes no messages from guests, or from people of other organisations.';
const NOT_LINKED = (channel: string) =>
  `No Muster channel is linked here. One of its admins can run \`muster slack link CHANNEL ${channel}\`.`;
const NOT_MAPPED = (user: string) =>
  `Muster does not know who you are. Run \`muster slack map ${user}\`, then send this app the direct message \`I am HANDLE\` with your handle.`;

export function createInbound({ as, slack, settings, state }: Parts): () => Job[] {
  /** A failure to tell is no reason to do the rest again. */
  const tell = ({ channel, channel_type: type, thread_ts: thread, user }: Said, text: string) =>
    (type === 'im'
      ? slack.post(channel, null, escaped(text))
      : slack.whisper(channel, thread, user, escaped(text))
    ).catch(() => {});

  const linkOf = ({ channel }: Said) => settings.links().find(({ slackChannel }) => slackChannel === channel);
  function answered(said: Said) {
    const link = linkOf(said);
    return link && said.thread_ts ? state.answered(link.channel, said.channel, said.thread_ts) : undefined;
  }

  /** People who only talk among themselves are not told that Muster leaves them out. */
  async function turnAway(said: Said, why: string): Promise<null> {
    const { text, channel_type: type } = said;
    const isMeant = usersIn(text).includes(slack.bot) || /(^|\s)@\w/.test(text) || answered(said)?.leads;
    if (type === 'im' || isMeant) await tell(said, why);
    return null;
  }

  async function confirm(handle: string, slackId: string): Promise<void> {
    await as(handle).call('confirmSlack', { slackId });
    await settings.refresh();
  }

  /** Naming the account keeps anyone from confirming another's claim unawares. */
  async function introduce(said: Said): Promise<null> {
    const named = /^\W*I(?: am|['’]m)\s+@?([\w-]*[a-z\d])\W*$/i.exec(said.text)?.[1]?.toLowerCase();
    const claim = settings
      .all()
      .people.find(({ handle, slackUser }) => handle === named && slackUser === said.user);
    if (claim) await confirm(claim.handle, said.user);
    const handle = settings.handleOf(said.user);
    const known = `You are ${String(handle)} in Muster. To ask for work, mention this app in a linked channel.`;
    return turnAway(said, handle ? known : NOT_MAPPED(said.user));
  }

  async function bring(file: SlackFile, said: Said, author: string, channel: string): Promise<string[]> {
    const bytes = await slack.download(file).catch((error: unknown) => {
      if (Date.now() - timeOf(said.ts) < FILE_PATIENCE) throw error;
    });
    const name = FileName.safeParse(file.name?.slice(-200)).data ?? 'file';
    const stored = bytes && (await as(author).upload({ channel, name }, bytes).catch(ifRefused(null)));
    return stored ? [stored.id] : [];
  }

  async function textOf({ text }: Said): Promise<string> {
    const names = new Map<string, string>();
    for (const [index, user] of usersIn(text).entries()) {
      const handle = settings.handleOf(user);
      if (handle) names.set(user, `@${handle}`);
      else if (user !== slack.bot && index < MOST_NAMES)
        names.set(user, inert((await slack.user(user)).name));
    }
    return fromSlack(text, slack.bot, names);
  }

  async function prepare(said: Said): Promise<Draft | null> {
    await settings.refresh();
    if (!(await slack.user(said.user)).isMember) return turnAway(said, OUTSIDER);
    if (said.channel_type === 'im') return introduce(said);
    const author = settings.handleOf(said.user);
    if (!author) return turnAway(said, NOT_MAPPED(said.user));

    const asked = settings
      .all()
      .links.find(
        (link) => link.state === 'pending' && link.slackChannel === said.channel && link.by === author,
      );
    // In a channel for announcements, those who may not post can still reply.
    if (asked && !linkOf(said) && !said.thread_ts) await confirm(author, said.channel);
    const link = linkOf(said);
    if (!link || !(await settings.holds(link))) return turnAway(said, NOT_LINKED(said.channel));
    const { channel } = link;
    if (asked?.channel === channel) {
      const news = `This channel is now linked to #${channel} in Muster, whose members can read what its people write here.`;
      await slack.post(said.channel, null, news).catch(() => {});
    }

    const attachments: string[] = [];
    for (const file of said.files.slice(0, LIMITS.attachments))
      attachments.push(...(await bring(file, said, author, channel)));
    const leftOut = said.files.length - attachments.length;
    const text = `${await textOf(said)}${leftOut > 0 ? `\n\n(Files left behind in Slack: ${leftOut})` : ''}`;
    const key = `slack ${said.channel} ${said.ts}`;
    const draft = { author, leftOut, post: { channel, text, attachments, replyTo: answered(said)?.id, key } };
    state.setDraft(said, draft);
    return draft;
  }

  async function post(said: Said, { author, leftOut, post: input }: Draft): Promise<void> {
    const hub = as(author);
    const { message, task, refused } = await hub.call('post', input);
    state.cameFrom(said, { id: message, channel: input.channel, leads: Number(task !== null) });
    const limits = `at most ${LIMITS.attachments} of ${LIMITS.attachmentBytes / 1024 ** 2} MiB each`;
    if (leftOut > 0)
      await tell(
        said,
        `Files left behind: ${leftOut}. Muster takes those that Slack itself stores, ${limits}.`,
      );
    // Most refusals come to the thread as a notice.
    const notice = () =>
      hub.call('message', { message: noticeOf(taskOf(message), 1) }).catch(ifRefused(null));
    if (refused !== null && !(await notice())) await tell(said, refused);
  }

  return () =>
    state.waiting().map(({ said, draft: earlier }) => ({
      lane: `From ${said.channel}`,
      async run() {
        const draft = earlier ?? (await prepare(said));
        if (draft) await post(said, draft);
        state.finish(said);
      },
      async drop(why) {
        state.finish(said);
        await turnAway(said, `Muster did not take this message. ${why}`);
      },
    }));
}
