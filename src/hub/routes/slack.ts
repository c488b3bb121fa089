// A link or a mapping is asked for here, and is in force once the bridge has heard the same person in Slack.

import type { Viewer } from '../../accounts/visibility.ts';
import type { SlackRecord } from '../../protocol/records.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { SlackLink, SlackPerson, SlackSettings } from '../../protocol/slack.ts';
import { isoTime } from '../../views/card-view.ts';
import type { SlackRow } from '../../views/slack.ts';
import { demandPerson, type Handlers, type Services } from '../services.ts';

type Routes = 'slack' | 'linkSlack' | 'unlinkSlack' | 'mapSlackUser' | 'unmapSlackUser' | 'confirmSlack';
type Change = Pick<SlackRecord, 'kind' | 'name' | 'slackId' | 'confirmed'>;

export function slackRoutes(services: Services): Handlers<Routes> {
  const { coordinator, log, views } = services;
  const isMapped = (handle: string) => Boolean(views.slackRow('person', handle)?.confirmed);

  function showLink({ name: channel, slackId, by, confirmed, at }: SlackRow): SlackLink {
    const link = { channel, slackChannel: slackId, by, since: isoTime(at) };
    if (views.role(by, channel) !== 'admin' || views.isRevoked(by) || !isMapped(by)) {
      const next = `${by} is no longer an admin with a Slack user. An admin has to link it again.`;
      return { ...link, state: 'lapsed', next };
    }
    const next = `${by} has to invite the Muster app to that Slack channel, and then write something there.`;
    return confirmed ? { ...link, state: 'linked', next: null } : { ...link, state: 'pending', next };
  }

  const showPerson = ({ name: handle, slackId, confirmed }: SlackRow): SlackPerson => ({
    handle,
    slackUser: slackId,
    state: confirmed ? 'mapped' : 'pending',
    channels: views.channelsOf(handle).map(({ name }) => name),
    next: confirmed ? null : `In Slack, send the Muster app this direct message: I am ${handle}`,
  });

  const settingsFor = ({ account, manages }: Viewer): SlackSettings => ({
    links: views
      .slackRows('link')
      .filter(({ name }) => account.ownsHub || views.role(account.handle, name))
      .map(showLink),
    people: views
      .slackRows('person')
      .filter(({ name }) => manages(name) && !views.isRevoked(name))
      .map(showPerson),
    url: services.url(),
    position: views.position(),
  });

  async function store(change: Change, viewer: Viewer, after?: number): Promise<SlackSettings> {
    const record: SlackRecord = { type: 'slack', ...change, by: viewer.account.handle, at: services.now() };
    const position = await log.append(`slack.${change.kind}.${change.name}`, record, after);
    if (position === 'conflict') throw new Refusal('unavailable', 'That has just been changed. Try again.');
    await coordinator.reach(position);
    return settingsFor(viewer);
  }

  async function remove(kind: SlackRow['kind'], name: string, viewer: Viewer): Promise<SlackSettings> {
    await services.catchUp();
    if (!views.slackRow(kind, name)) return settingsFor(viewer);
    return store({ kind, name, slackId: null, confirmed: false }, viewer);
  }

  function demandOwn(handle: string, viewer: Viewer): void {
    demandPerson(viewer);
    if (handle !== viewer.account.handle && !viewer.account.ownsHub)
      throw new Refusal('forbidden', "Only the hub's owner can say who another person is in Slack.");
  }

  function demandFree(channel: string, slackChannel: string): void {
    const others = views
      .slackRows('link')
      .filter((row) => row.slackId === slackChannel && row.name !== channel);
    if (others.some((row) => showLink(row).state === 'linked'))
      throw new Refusal('conflict', 'That Slack channel is linked to another channel. Unlink that first.');
  }

  return {
    slack: (_, viewer) => settingsFor(viewer),

    async linkSlack({ channel, slackChannel }, viewer) {
      await services.catchUp();
      viewer.channel(channel, 'admin');
      const { handle } = viewer.account;
      if (!isMapped(handle))
        throw new Refusal('conflict', 'First say who you are in Slack: muster slack map MEMBER_ID');
      demandFree(channel, slackChannel);
      const before = views.slackRow('link', channel);
      if (before?.slackId === slackChannel && before.by === handle) return settingsFor(viewer);
      return store({ kind: 'link', name: channel, slackId: slackChannel, confirmed: false }, viewer);
    },

    unlinkSlack({ channel }, viewer) {
      if (!viewer.account.ownsHub) viewer.channel(channel, 'admin');
      return remove('link', channel, viewer);
    },

    async mapSlackUser({ handle, slackUser }, viewer) {
      demandOwn(handle, viewer);
      await services.catchUp();
      const account = views.account(handle);
      if (!account)
        throw new Refusal('missing', `There is no account ${handle}. To make it: muster invite ${handle}`);
      if (account.kind !== 'person' || views.isRevoked(handle))
        throw new Refusal(
          'conflict',
          `${handle} is a machine account or has been revoked, so it has no Slack user.`,
        );
      const confirmed = viewer.account.ownsHub;
      const before = views.slackRow('person', handle);
      if (before?.slackId === slackUser && (before.confirmed || !confirmed)) return settingsFor(viewer);
      return store({ kind: 'person', name: handle, slackId: slackUser, confirmed }, viewer);
    },

    unmapSlackUser({ handle }, viewer) {
      demandOwn(handle, viewer);
      return remove('person', handle, viewer);
    },

    async confirmSlack({ slackId }, viewer) {
      if (views.device(viewer.device)?.scope !== 'act-as')
        throw new Refusal('forbidden', 'Only the bridge can tell what it has heard in Slack.');
      await services.catchUp();
      const { handle } = viewer.account;
      const asked = [...views.slackRows('person'), ...views.slackRows('link')].filter(
        (row) => row.slackId === slackId && (row.kind === 'person' ? row.name : row.by) === handle,
      );
      const row = asked.toSorted((a, b) => a.position - b.position).at(-1);
      if (!row) throw new Refusal('missing', `${handle} has not asked for ${slackId}.`);
      if (row.confirmed) return settingsFor(viewer);
      if (row.kind === 'link') {
        viewer.channel(row.name, 'admin');
        demandFree(row.name, slackId);
      }
      return store({ kind: row.kind, name: row.name, slackId, confirmed: true }, viewer, row.position);
    },
  };
}
