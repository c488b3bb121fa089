import manifest from '../../bridges/slack/manifest.json' with { type: 'json' };
import type { Client } from '../../client/client.ts';
import type { SlackSettings } from '../../protocol/slack.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { type Line, table } from '../terminal.ts';

const linesOf = ({ links = [], people = [] }: Partial<SlackSettings>): Line[] =>
  table([
    ...links.map(({ channel, slackChannel, state, by, next }) => [
      `#${channel}`,
      slackChannel,
      state,
      next ?? `by ${by}`,
    ]),
    ...people.map(({ handle, slackUser, state, next }) => [`@${handle}`, slackUser, state, next ?? '']),
  ]);

const ownHandle = async (hub: Client) => (await hub.call('me', {})).account.handle;

export const showManifest = async (): Promise<Answer> => ({
  value: manifest,
  lines: JSON.stringify(manifest, null, 2).split('\n'),
});

export async function list({ home }: Context): Promise<Answer> {
  const { links, people } = await hubOf(home).call('slack', {});
  const lines = linesOf({ links, people });
  return {
    value: { links, people },
    lines: lines.length > 0 ? lines : ['Nothing is linked or mapped. Start with: muster slack map MEMBER_ID'],
  };
}

export async function map({ home }: Context, slackUser: string, named?: string): Promise<Answer> {
  const hub = hubOf(home);
  const handle = named ?? (await ownHandle(hub));
  const all = await hub.call('mapSlackUser', { handle, slackUser });
  const people = all.people.filter((each) => each.handle === handle);
  return { value: people[0], lines: linesOf({ people }) };
}

export async function unmap({ home }: Context, named?: string): Promise<Answer> {
  const hub = hubOf(home);
  const handle = named ?? (await ownHandle(hub));
  await hub.call('unmapSlackUser', { handle });
  return { value: { handle }, lines: [`${handle} has no Slack user.`] };
}

export async function link({ home }: Context, channel: string, slackChannel: string): Promise<Answer> {
  const all = await hubOf(home).call('linkSlack', { channel, slackChannel });
  const links = all.links.filter((each) => each.channel === channel);
  return { value: links[0], lines: linesOf({ links }) };
}

export async function unlink({ home }: Context, channel: string): Promise<Answer> {
  await hubOf(home).call('unlinkSlack', { channel });
  return { value: { channel }, lines: [`#${channel} has no link to Slack.`] };
}
