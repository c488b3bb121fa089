// What the audit trail says of a record. It never holds an instruction, or a message's text.

import { currentCard } from '../machines/card.ts';
import type { ChannelContext } from '../machines/channel-context.ts';
import type { DeployContext } from '../machines/deploy-context.ts';
import type { Part } from '../machines/part.ts';
import type { ScheduleContext } from '../machines/schedule-runs.ts';
import type { WatchContext } from '../machines/watch-context.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { ChannelEvent, type DeployEvent, type WatchEvent } from '../protocol/events.ts';
import { deviceOf, splitAddress, taskOf, taskOfPart } from '../protocol/ids.ts';
import type {
  AccountRecord,
  Deed,
  DeviceRecord,
  LinkRecord,
  MemberRecord,
  SlackRecord,
  StepRecord,
} from '../protocol/records.ts';
import type { AuditEntry } from '../protocol/resources.ts';
import { nameOf } from '../rules/eligibility.ts';
import { isIn, type Snapshots } from './snapshots.ts';
import { detailOf } from './step-details.ts';

export type Audited = Omit<AuditEntry, 'position' | 'at'> & { at: number };
type Said = Pick<Audited, 'act' | 'detail'> & Partial<Pick<Audited, 'by'>>;

const NOT_ADMINS_ACTS = new Set(['mention', 'add-admin', 'remove-admin', 'remove-member']);

function ofChannel(event: ChannelEvent, nameOf: (agent: string) => string): string {
  if (event.type === 'set-role')
    return `${nameOf(event.agent)}: ${event.role.role} in [${event.tag}]${event.role.deploy ? ', may deploy' : ''}`;
  if (event.type === 'add-project' || event.type === 'set-project') {
    const { tag, prefix, suffix, ...fields } = event.project;
    const isNew = event.type === 'add-project';
    const set = Object.entries(fields)
      .map(([key, value]) => [key, [value ?? []].flat().join(', ')])
      .filter(([, value]) => value !== '' || !isNew)
      .map(([key, value]) => `${key}: ${value || 'none'}`);
    const instructs = isNew ? Boolean(prefix || suffix) : prefix !== undefined || suffix !== undefined;
    return `[${tag}] ${[...set, ...(instructs ? ['instructions'] : [])].join('; ')}`.trim();
  }
  return 'agent' in event ? nameOf(event.agent) : (detailOf('channel', event) ?? '');
}

function ofWatch(
  watch: Snapshot<WatchContext>,
  before: Snapshot<WatchContext> | undefined,
  event: WatchEvent,
): Said | null {
  const { id, pull, ending } = watch.context;
  const which = `${String(pull?.branch)} into ${String(pull?.base)}, of ${taskOfPart(id)}`;
  if (event.type === 'merge' || event.type === 'confirm')
    return { act: event.type, detail: `${event.commit} of ${which}` };
  if (!before || isIn(before, 'ended') || !isIn(watch, 'ended.merged')) return null;
  const { order, mergedBy, current, lease } = before.context;
  const by = order?.by ?? (current.duty.type === 'merge' ? currentCard(lease.cards).agentName : mergedBy);
  return {
    act: 'merged',
    by,
    detail: `${String(ending?.head)} of ${which}, as ${ending?.mergedAs ?? 'itself'}`,
  };
}

function ofDeploy(
  deploy: Snapshot<DeployContext>,
  before: Snapshot<DeployContext> | undefined,
  event: DeployEvent,
): Said | null {
  const { id, ask, commit, started, lease } = deploy.context;
  const detail = `${commit ?? 'the head'} of [${String(ask.project)}] to ${String(ask.deploy?.target)}, for ${taskOfPart(id)}`;
  const by = currentCard(lease.cards).agentName;
  if (event.type === 'release' || event.type === 'cancel')
    return { act: `deploy-${event.type === 'cancel' ? 'cancelled' : 'released'}`, detail };
  const ending = ['done', 'failed', 'givenUp'].find((state) => isIn(deploy, `ended.${state}`));
  if (started && ending && !(before && isIn(before, 'ended')))
    return { act: ending === 'done' ? 'deploy-done' : 'deploy-failed', by, detail };
  return started && !before?.context.started ? { act: 'deploy-started', by, detail } : null;
}

export function auditOfStep(
  record: StepRecord,
  after: Snapshot,
  before: Snapshot | undefined,
  snapshots: Snapshots,
): Audited | null {
  const { kind, id } = splitAddress(record.actor);
  const sender = splitAddress(record.from);
  const person = sender.kind === 'account' ? sender.id : null;
  const entry = (channel: string | null, said: Said | null) =>
    said && { at: record.at, by: person, channel, ...said };
  const agentName = (agent: string) =>
    nameOf(snapshots.agent(agent)?.context ?? { account: '', name: agent });

  if (kind === 'watch' || kind === 'deploy') {
    const said = (kind === 'watch' ? ofWatch : ofDeploy)(
      after as never,
      before as never,
      record.event as never,
    );
    return entry((after.context as Part).request.channel, said);
  }
  if (person === null) return null;
  if (kind === 'agent')
    return record.event.type === 'revoke'
      ? entry(null, { act: 'revoke-agent', detail: agentName(id) })
      : null;
  if (kind === 'schedule') {
    const { channel, name } = after.context as ScheduleContext;
    return entry(channel, { act: `${record.event.type}-schedule`, detail: name });
  }
  if (kind !== 'channel') return null;
  const event = record.event as ChannelEvent;
  if (event.type === 'mention' && event.deploy)
    return entry(id, {
      act: 'deploy',
      detail: `[${String(event.project)}] to ${event.deploy}, as ${taskOf(event.message)}`,
    });
  if (event.type === 'remove-schedule')
    return entry(id, {
      act: event.type,
      detail:
        (before?.context as ChannelContext | undefined)?.schedules.find((each) => each.id === event.id)
          ?.name ?? '',
    });
  const isEmpty = event.type === 'configure' && Object.keys(event.settings).length === 0;
  return NOT_ADMINS_ACTS.has(event.type) || isEmpty
    ? null
    : entry(id, { act: event.type, detail: ofChannel(event, agentName) });
}

export function auditOfAccess(
  record: AccountRecord | DeviceRecord | LinkRecord | MemberRecord | SlackRecord,
): Audited | null {
  const said = ({ by, at }: Deed, act: string, detail: string, channel: string | null = null) => ({
    by,
    at,
    act,
    detail,
    channel,
  });
  switch (record.type) {
    case 'account':
      return said(
        record,
        record.revoked ? 'revoke-account' : 'create-account',
        `${record.handle} (${record.kind})`,
      );
    case 'link':
      return record.used || record.by === null ? null : said(record, 'invite', record.account);
    case 'member':
      return said(
        record,
        record.role ? 'set-member' : 'remove-member',
        [record.handle, record.role].filter(Boolean).join(': '),
        record.channel,
      );
    case 'slack': {
      const { kind, name, slackId, confirmed } = record;
      const act = `${slackId === null ? 'remove' : confirmed ? 'set' : 'request'}-slack-${kind}`;
      return said(record, act, [name, slackId].filter(Boolean).join(': '), kind === 'link' ? name : null);
    }
    case 'device': {
      const which = `${deviceOf(record.hash)} of ${record.account}: ${record.name}`;
      return record.revoked
        ? said(record.revoked, 'revoke-device', which)
        : said(
            { by: record.account, at: record.at },
            record.scope ? `create-${record.scope}-token` : 'sign-in',
            which,
          );
    }
  }
}
