// Stories on the real charts and views, with no bus and a clock that moves only when told.

import { blankState, step } from '../../src/actors/step.ts';
import { CHARTS } from '../../src/machines/charts.ts';
import { versionOf } from '../../src/protocol/chart.ts';
import { BLOBS_ADDRESS, partAddress, splitAddress, taskOf } from '../../src/protocol/ids.ts';
import type { Letter, StepRecord } from '../../src/protocol/records.ts';
import { readMessage } from '../../src/rules/mentions.ts';
import { showMessage } from '../../src/views/message-view.ts';
import { showSchedule } from '../../src/views/schedule-view.ts';
import { showTask } from '../../src/views/task-view.ts';
import { openViews } from '../../src/views/views.ts';
import { advertOf } from './advert.ts';

export const CHANNEL = 'channel.general';
export const DEVICE = 'd00000000000000';
export const FINISHED = {
  type: 'finished',
  result: 'All done.',
  changedFiles: [],
  diff: null,
  branch: null,
  pull: null,
  bundle: null,
};

export const sha = (digit: number | string) => String(digit).repeat(40);
export const PULL = {
  forge: 'gitea',
  repository: 'forge.test/core',
  number: 1,
  url: 'https://forge.test/core/pulls/1',
  branch: 'muster/work',
  base: 'main',
  head: sha(1),
};
export const SIGHT = {
  state: 'open',
  head: sha(1),
  mergedAs: null,
  closedBecause: null,
  checks: 'passed',
  failed: [],
  conflict: false,
  feedback: [],
  policy: 'merge',
};

export type Story = ReturnType<typeof story>;

/** A channel that is switched on, with these agents (`account/name`) online and on its roster. */
export function story(...roster: string[]) {
  const views = openViews(':memory:', { identity: 'story', end: 0 });
  const reader = { snapshots: views.snapshots, latestOf: views.latestOf, text: async (prose) => prose };
  const actors = new Map();
  const records: StepRecord[] = [];
  const purged: string[] = [];
  /** Letters that are on their way. */
  const post: Letter[] = [];
  const agents = new Map();
  let [now, messages, holding] = [Date.UTC(2027, 0, 4, 9), 0, false];

  function deliver({ to, from, event }: Letter) {
    if (to === BLOBS_ADDRESS) return purged.push(event.owner);
    const { kind, id } = splitAddress(to);
    const chart = CHARTS.find((each) => each.kind === kind);
    const checked = 'due' in event ? event : chart.Event.parse(event);
    const result = step(chart, actors.get(to) ?? blankState(chart, id), checked, now);
    if (result.type !== 'accepted') return result;
    const { next, sends, via } = JSON.parse(JSON.stringify(result));
    chart.Context.parse(next.context);
    const record = {
      type: 'step',
      actor: to,
      version: versionOf(chart),
      by: 'hub',
      at: now,
      from,
      event,
      ...next,
      via,
      sends,
    };
    actors.set(to, next);
    views.apply([{ position: records.push(record), record }]);
    post.push(...sends.map((send) => ({ ...send, from: to })));
    return result;
  }

  /** Gives the reason for a refusal, or else null. */
  function tell(to: string, event, from = 'account.owner'): string | null {
    const { reason = null } = deliver({ to, from, event });
    while (!holding && post.length > 0) deliver(post.shift());
    return reason;
  }

  function agent(fullName: string) {
    if (agents.has(fullName)) return agents.get(fullName);
    const [account, name] = fullName.split('/');
    const id = `a${String(agents.size).padStart(15, '0')}`;
    const address = `agent.${id}`;
    const advert = advertOf(name);
    let [runs, revision] = [1, 0];
    const epochs = new Map();
    const counts = new Map();

    const self = {
      id,
      boot: 'firstrun1',
      wanted: () => views.wanted(id),
      offers: () => self.wanted().offers.map(({ part }) => splitAddress(part).id),
      grant: (part) => self.wanted().leases.find((each) => each.part === partAddress(part)),
      hello: (changes = {}, replaces = null) =>
        tell(address, {
          type: 'hello',
          boot: self.boot,
          device: DEVICE,
          revision: ++revision,
          advert: Object.assign(advert, changes),
          replaces,
        }),
      leave: () => tell(address, { type: 'bye', boot: self.boot }),
      restart() {
        const before = self.boot;
        self.boot = `laterrun${++runs}`;
        self.hello({}, before);
      },
      /** Speaks in the epoch of its last lease, or else of the offer that it has. */
      act: (part, event) =>
        tell(
          partAddress(part),
          { epoch: epochs.get(part) ?? 0, agent: id, boot: self.boot, ...event },
          `node.${id}`,
        ),
      claim(part) {
        const { offers, leases } = self.wanted();
        const { epoch = 0, boot: replaces } =
          [...offers, ...leases].find((each) => each.part === partAddress(part)) ?? {};
        const refusal = self.act(part, { type: 'claim', epoch, replaces });
        const grant = self.grant(part);
        if (grant) epochs.set(part, grant.epoch);
        if (grant) counts.set(part, grant.reported);
        return refusal;
      },
      decline: (part, reason) =>
        self.act(part, { type: 'decline', epoch: actors.get(partAddress(part)).context.lease.epoch, reason }),
      report(part, ...reports) {
        const refusal = self.act(part, { type: 'report', first: (counts.get(part) ?? 0) + 1, reports });
        if (refusal === null) counts.set(part, counts.get(part) + reports.length);
        return refusal;
      },
      finish: (part, more = {}) => self.report(part, { ...FINISHED, ...more }),
      giveUp: (part, cause, reason = 'It went wrong.') =>
        self.report(part, { type: 'gave-up', cause, reason }),
      duty: (part) => self.grant(part).duty.duty,
      see: (part, sight = {}) => self.report(part, { type: 'observed', sight: { ...SIGHT, ...sight } }),
      did: (part, outcome) =>
        self.report(part, { type: 'did', number: self.grant(part).duty.number, outcome }),
      review: (part, approves = true) =>
        self.did(part, { type: 'reviewed', approves, text: approves ? 'Good.' : 'Rename it.' }),
      /** Does the fix that it was given, and pushes that commit. */
      push(part, commit) {
        self.act(part, { type: 'permit', pushes: commit, duty: self.grant(part).duty.number });
        return self.did(part, { type: 'fixed', text: 'Fixed.' });
      },
      /** Gives it the target `staging` of `core`, and the permission to deploy. */
      mayDeploy(role = 'allowed') {
        self.hello({ targets: [{ channel: 'general', tag: 'core', name: 'staging' }] });
        team.role('core', fullName, role, true);
      },
      /** What a hub says when it has heard nothing of the lease for its term. */
      goSilent: (part) => tell(partAddress(part), { type: 'silence', epoch: epochs.get(part) }, 'hub'),
    };
    agents.set(fullName, self);
    tell(address, { type: 'enrol', account, name, device: DEVICE, displayName: name, serves: ['general'] });
    self.hello();
    return self;
  }

  const nextMessage = () => `m${String(++messages).padStart(14, '0')}`;

  function mention(text: string, author = 'owner') {
    const { mentions, tag } = readMessage(text);
    const { project = null, profile = null } = tag ?? {};
    return {
      type: 'mention',
      message: nextMessage(),
      author,
      byMachine: false,
      title: text,
      text,
      addressed: mentions,
      project,
      profile,
    };
  }

  const team = {
    views,
    records,
    purged,
    post,
    agent,
    tell,
    deliver,
    mention,
    /** Keeps actors' letters in `post` from now on. */
    holdPost: () => void (holding = true),
    channel: (event) => tell(CHANNEL, event),
    project: (tag, fields = {}) =>
      tell(CHANNEL, { type: 'add-project', project: { tag, dirs: [`~/${tag}`], ...fields } }),
    role: (tag, name, role, deploy = false) =>
      tell(CHANNEL, { type: 'set-role', tag, agent: agent(name).id, role: { role, deploy } }),
    ask(text: string, author?: string): string {
      const event = mention(text, author);
      tell(CHANNEL, event);
      return taskOf(event.message);
    },
    /** Asks, and has that agent take the task. */
    started(text: string, by: string): string {
      const task = team.ask(text);
      const refusal = agent(by).claim(task);
      if (refusal) throw new Error(refusal);
      return task;
    },
    /** A task of `core` whose pull request that agent has opened, after these reports. */
    pullOpened(by: string, pull = {}, ...reports): string {
      const task = team.started(`@${by} [core] work`, by);
      agent(by).report(task, ...reports, { ...FINISHED, pull: { ...PULL, ...pull } });
      return task;
    },
    /** An admin's deploy of `core` to `staging`. */
    deploy(): string {
      const event = { ...mention('Deploy [core] to staging'), project: 'core', deploy: 'staging' };
      tell(CHANNEL, event);
      return taskOf(event.message);
    },
    steer(part: string, text: string) {
      const event = { type: 'steer', replies: [{ message: nextMessage(), author: 'member', text }] };
      tell(partAddress(part), event);
      return event;
    },
    press: (type: 'stop' | 'retry' | 'widen', task: string) => tell(`task.${task}`, { type, by: 'member' }),
    advance(duration: number): void {
      const end = now + duration;
      for (let [timer] = views.timersDue(end); timer; [timer] = views.timersDue(end)) {
        now = Math.max(now, timer.event.due);
        tell(timer.to, timer.event, 'clock');
      }
      now = end;
    },
    /** Time in which no hub runs, after which the timers that came due are fired. */
    outage(duration: number): void {
      now += duration;
      team.advance(0);
    },
    /** A daily schedule at 10:00 UTC, an hour after the story starts. Gives its address. */
    schedule(name: string, fields = {}): string {
      const id = `s${nextMessage().slice(1)}`;
      const recurrence = { every: 'day', at: '10:00', zone: 'UTC', on: null, from: '2027-01-01' };
      const addressed = [{ account: 'anyone', name: null }];
      const plan = {
        recurrence,
        title: 'Tidy up',
        text: 'Tidy up',
        addressed,
        project: null,
        profile: null,
        ...fields,
      };
      const refusal = tell(CHANNEL, { type: 'add-schedule', id, name, plan });
      if (refusal) throw new Error(refusal);
      return `schedule.${id}`;
    },
    runs: async (address: string) => (await showSchedule(views.snapshots.get(address), reader)).runs,
    state: (address: string) => actors.get(address)?.state,
    context: (address: string) => actors.get(address)?.context,
    task: (id: string) => showTask(views.snapshots.task(id), reader),
    messages: () =>
      Promise.all(
        views
          .history('general', undefined, 500)
          .reverse()
          .map((row) => showMessage(row, reader)),
      ),
    notices: async () =>
      (await team.messages()).filter(({ kind }) => kind === 'notice').map(({ text }) => text),
    placesTaken: () => team.context(CHANNEL).tasks.filter(({ place }) => place === 'held').length,
  };

  team.channel({ type: 'create', by: 'owner' });
  team.channel({ type: 'switch', enabled: true });
  for (const name of roster) team.channel({ type: 'add-to-roster', agent: agent(name).id });
  return team;
}
