import type { Client } from '../../client/client.ts';
import type { SlackLink, SlackSettings } from '../../protocol/slack.ts';
import { coalesce } from '../../system/coalesce.ts';
import type { Workspace } from './workspace.ts';

/** The hub's links and mappings, as they were last read. */
export function createSettings(
  hub: Client,
  slack: Workspace,
  report: (problem: string) => void,
  onRead: () => void,
) {
  let now: SlackSettings = { links: [], people: [], url: '', position: 0 };
  const people = () => now.people.filter(({ state }) => state === 'mapped');
  const links = () => now.links.filter(({ state }) => state === 'linked');

  return {
    refresh: coalesce(async () => {
      now = await hub.call('slack', {});
      onRead();
    }),
    all: () => now,
    people,
    links,
    handleOf: (user: string) => people().find(({ slackUser }) => slackUser === user)?.handle,

    /** A link carries messages only while its admin could read them in Slack. */
    async holds({ channel, slackChannel, by }: SlackLink): Promise<boolean> {
      const user = people().find(({ handle }) => handle === by)?.slackUser;
      if (user && (await slack.user(user)).isMember && (await slack.isIn(user, slackChannel))) return true;
      report(`The link of #${channel} carries nothing, since ${by} or the app is not in ${slackChannel}.`);
      return false;
    },
  };
}

export type Settings = ReturnType<typeof createSettings>;
