// Every chart that has a lease passes this one suite.

import { describe, expect, it } from 'vitest';
import { SECOND } from '../../src/protocol/limits.ts';
import { FINISHED, PULL, story } from '../support/story.ts';

const BUNDLE = (name) => ({ owner: `shelf.t00000000000001-0.${name}`, chunks: [] });

/** Each gives work that is on offer to the two computers of `build`. */
const PARTS = {
  task: (team, text) => team.ask(`@build ${text}`),
  share(team, text) {
    const task = team.started(`@lead @build ${text}`, 'lead/desk');
    const to = { account: 'build', name: null };
    team
      .agent('lead/desk')
      .report(task, { type: 'share', to, title: 'A share', brief: 'A share', bundle: null });
    return `${task}-s1`;
  },
  watch(team, text) {
    const task = team.started(`@lead ${text}`, 'lead/desk');
    team.agent('lead/desk').finish(task, { pull: PULL });
    return `${task}-w1`;
  },
  deploy(team, text) {
    const task = team.started(`@lead ${text}`, 'lead/desk');
    team.agent('lead/desk').report(task, { type: 'deploy', target: 'staging' }, FINISHED);
    return `${task}-d1`;
  },
};

describe.each(Object.keys(PARTS))('the lease of a %s', (kind) => {
  /** Its holder runs one session to a result, which can be steered and handed on. */
  const isSession = kind === 'task' || kind === 'share';
  const holding = { watch: 'pr-open' }[kind] ?? 'planning';

  function offered(prepare = (_team) => {}, text = '[core] work') {
    const team = story('build/laptop', 'build/desktop', 'lead/desk');
    const [laptop, desktop] = [team.agent('build/laptop'), team.agent('build/desktop')];
    team.project('core');
    for (const agent of [laptop, desktop]) agent.mayDeploy();
    prepare(team);
    const part = PARTS[kind](team, text);
    const cards = async () =>
      (await team.task(part.split('-')[0])).cards.filter(
        ({ message }) => message.replace(/-\d+$/, '') === `c${part.slice(1)}`,
      );
    const card = async () => (await cards()).at(-1);
    const lease = () => team.context(`${kind}.${part}`).lease;
    return { team, part, cards, card, lease, laptop, desktop };
  }

  function held() {
    const given = offered();
    expect(given.laptop.claim(given.part)).toBeNull();
    return given;
  }

  // The agent that leads has to be able to claim the task at once.
  const prefer = (name) => (team) => {
    team.role('core', name, 'preferred', true);
    team.role('core', 'lead/desk', 'preferred');
  };

  it('goes to exactly one of those who claim it', async () => {
    const { part, laptop, desktop, cards } = offered();
    expect([laptop.offers(), desktop.offers()]).toEqual([[part], [part]]);
    expect(desktop.claim(part)).toBeNull();
    expect(laptop.claim(part)).toMatch(/not on offer/);
    expect(laptop.wanted()).toMatchObject({ offers: [], leases: [] });
    expect(await cards()).toMatchObject([{ agent: desktop.id, state: holding }]);
  });

  it('is not for an agent that is no candidate', () => {
    const { team, part } = offered(
      (each) =>
        kind === 'watch' || each.channel({ type: 'add-to-roster', agent: each.agent('other/one').id }),
    );
    expect(team.agent('other/one').claim(part)).toMatch(/not on offer/);
  });

  it('is granted once when a claim comes twice', () => {
    const { part, laptop, lease } = held();
    expect(laptop.act(part, { type: 'claim', epoch: 0 })).toBeNull();
    expect(lease()).toMatchObject({ epoch: 1, grants: 1 });
  });

  it('is offered to the preferred agent alone for two seconds', () => {
    const { team, part, laptop, desktop } = offered(prefer('build/desktop'));
    expect([laptop.offers(), desktop.offers()]).toEqual([[], [part]]);
    team.advance(2 * SECOND - 1);
    expect(laptop.claim(part)).toMatch(/not on offer/);
    team.advance(1);
    expect(laptop.claim(part)).toBeNull();
  });

  it.each([
    ['declines', (desktop, part) => desktop.decline(part, 'It is busy.')],
    ['goes offline', (desktop) => desktop.leave()],
  ])('is offered to the others at once when the preferred agent %s', (_, drop) => {
    const { part, laptop, desktop } = offered(prefer('build/desktop'));
    drop(desktop, part);
    expect(laptop.claim(part)).toBeNull();
  });

  it('says why it waits, and stays on offer to one that declined', async () => {
    const { part, laptop, desktop, card } = offered();
    desktop.leave();
    laptop.decline(part, 'It is at its limit of 2 tasks at once.');
    expect(await card()).toMatchObject({
      state: 'waiting',
      reason: expect.stringContaining(
        'build/laptop cannot take it now: It is at its limit of 2 tasks at once. build/desktop is offline.',
      ),
    });
    expect(laptop.claim(part)).toBeNull();
  });

  it('takes each report once and in order', async () => {
    const { part, laptop, card } = held();
    const batch = (first, ...texts) => ({
      type: 'report',
      first,
      reports: texts.map((text) => ({ type: 'milestone', text })),
    });
    expect(laptop.act(part, batch(1, 'one', 'two'))).toBeNull();
    expect(laptop.act(part, batch(4, 'four'))).not.toBeNull();
    expect(laptop.act(part, batch(1, 'one'))).toBeNull();
    expect(laptop.act(part, batch(2, 'two', 'three'))).toBeNull();
    expect((await card()).milestones).toEqual(['one', 'two', 'three']);
  });

  it('refuses all that carries an old epoch, and notes where its commits were kept', async () => {
    const { part, laptop, desktop, cards } = held();
    expect(laptop.act(part, { type: 'permit' })).toBeNull();
    laptop.goSilent(part);
    desktop.claim(part);
    expect(laptop.act(part, { type: 'permit' })).toMatch(/not yours/);
    expect(laptop.finish(part)).toMatch(/not yours/);
    expect(laptop.act(part, { type: 'claim' })).toMatch(/not on offer/);
    laptop.goSilent(part);
    laptop.act(part, { type: 'kept', note: 'Kept on a branch.' });
    expect(await cards()).toMatchObject([
      { notes: ['Kept on a branch.'], result: null },
      { state: holding, notes: [] },
    ]);
  });

  it('refuses an old epoch from the agent that holds a newer one', () => {
    const { part, laptop } = held();
    laptop.giveUp(part, 'crashed');
    laptop.claim(part);
    expect(laptop.act(part, { type: 'permit', epoch: 1 })).toMatch(/not yours/);
    expect(laptop.act(part, { type: 'permit', epoch: 2 })).toBeNull();
  });

  it('gives no permit while it is lost, and lets its holder go on if nobody has taken over', async () => {
    const { part, laptop, desktop, cards, lease } = held();
    laptop.report(part, { type: 'working' });
    laptop.goSilent(part);
    expect(laptop.grant(part).lapsed).toBe(true);
    expect(laptop.act(part, { type: 'permit' })).toMatch(/not yours/);
    expect(laptop.claim(part)).toBeNull();
    expect(desktop.offers()).toEqual([]);
    expect(lease().epoch).toBe(1);
    expect(await cards()).toMatchObject([{ agent: laptop.id, state: isSession ? 'working' : holding }]);
  });

  it('passes to a new run of the same node, and fences the old one', () => {
    const { part, laptop } = held();
    const { boot } = laptop;
    laptop.restart();
    expect(laptop.act(part, { type: 'permit' })).toMatch(/not yours/);
    laptop.claim(part);
    expect(laptop.act(part, { type: 'permit' })).toBeNull();
    expect(laptop.act(part, { type: 'permit', boot })).toMatch(/not yours/);
  });

  it.each([
    [
      'removed from the roster',
      (team, laptop) => team.channel({ type: 'remove-from-roster', agent: laptop.id }),
      /no longer on the roster/,
    ],
    ['blocked', (team) => team.role('core', 'build/laptop', 'blocked', true), /is blocked/],
    ['no longer serving', (_, laptop) => laptop.hello({ serves: [] }), /no longer serves/],
  ])('ends at once when its holder is %s', async (_, bar, note) => {
    const { team, part, laptop, desktop, cards } = held();
    bar(team, laptop);
    expect(laptop.wanted().leases).toEqual([]);
    expect(laptop.claim(part)).not.toBeNull();
    expect(desktop.claim(part)).toBeNull();
    expect((await cards())[0].notes.join()).toMatch(note);
  });

  it('is not taken from a newer run by a claim that comes late', () => {
    const { part, laptop, lease } = held();
    const { boot: first } = laptop;
    laptop.restart();
    const { boot: second } = laptop;
    laptop.claim(part);
    laptop.restart();
    laptop.claim(part);
    expect(laptop.act(part, { type: 'claim', boot: second, replaces: first })).toMatch(/not on offer/);
    expect(laptop.act(part, { type: 'claim', boot: first, replaces: first })).toMatch(/not on offer/);
    expect(lease().holder.boot).toBe(laptop.boot);
  });

  it("does not confirm an earlier run's report because a newer run has used its number", () => {
    const { part, laptop } = held();
    const { boot } = laptop;
    laptop.restart();
    laptop.claim(part);
    const batch = { type: 'report', first: 1, reports: [{ type: 'working' }] };
    expect(laptop.act(part, batch)).toBeNull();
    expect(laptop.act(part, batch)).toBeNull();
    expect(laptop.act(part, { ...batch, boot })).toMatch(/not yours/);
  });

  it('outlasts its holder being shown as offline', () => {
    const { part, laptop } = held();
    laptop.leave();
    expect(laptop.act(part, { type: 'permit' })).toBeNull();
  });

  it('is tried three times in all, across agents', async () => {
    const { part, laptop, desktop, card } = offered();
    for (const agent of [laptop, desktop, laptop]) {
      expect(agent.claim(part)).toBeNull();
      agent.giveUp(part, 'crashed');
    }
    expect(await card()).toMatchObject({
      state: kind === 'task' || kind === 'watch' ? 'needs-input' : 'failed',
      reason: 'The engine failed in 3 attempts.',
    });
    expect(desktop.claim(part)).not.toBeNull();
  });

  it('spends no attempt on a withdrawal, and is granted at most ten times', async () => {
    const { part, laptop, card, lease } = offered();
    for (let grants = 0; grants < 10; grants++) {
      expect(laptop.claim(part)).toBeNull();
      laptop.giveUp(part, 'withdrawn');
    }
    expect(lease().attempts).toBe(0);
    expect((await card()).reason).toMatch(/granted 10 times/);
  });

  it('fails on an error that no retry can mend', async () => {
    const { part, laptop, card } = held();
    laptop.giveUp(part, 'fatal', 'No such model.');
    expect(await card()).toMatchObject({
      state: kind === 'watch' ? 'needs-input' : 'failed',
      reason: 'No such model.',
      result: null,
    });
  });

  it('shows the last 200 milestones, and adds up what was spent', async () => {
    const { part, laptop, card } = held();
    for (let batch = 0; batch < 3; batch++) {
      laptop.report(
        part,
        ...Array.from({ length: 70 }, (_, index) => ({
          type: 'milestone',
          text: String(70 * batch + index),
        })),
      );
      laptop.report(part, {
        type: 'spent',
        usage: { inputTokens: 10, outputTokens: 1, costUsd: batch === 0 ? null : 0.25 },
      });
    }
    const { milestones, usage } = await card();
    expect([milestones.length, milestones[0], milestones.at(-1)]).toEqual([200, '10', '209']);
    expect(usage).toEqual({ inputTokens: 30, outputTokens: 3, costUsd: 0.5 });
  });

  if (!isSession) return;

  it('goes first to an agent that has the profile asked for', () => {
    const { part, laptop, desktop } = offered((team) => {
      for (const name of ['build/desktop', 'lead/desk'])
        team.agent(name).hello({ profiles: ['claude', 'opus'] });
    }, '[core@opus] work');
    expect([laptop.offers(), desktop.offers()]).toEqual([[], [part]]);
  });

  it('confirms a result again when the first answer was lost', async () => {
    const { team, part, laptop, card } = held();
    laptop.finish(part);
    const { event } = team.records.findLast((record) => record.event.type === 'report');
    expect(laptop.act(part, event)).toBeNull();
    expect(await card()).toMatchObject({ state: 'done', result: 'All done.' });
  });

  it('hands a successor the milestones, the steering and the checkpoint', async () => {
    const { team, part, laptop, desktop, cards } = held();
    team.steer(part, 'Mind the edge case');
    laptop.report(
      part,
      { type: 'milestone', text: 'Halfway' },
      { type: 'steered', upTo: 1 },
      { type: 'checkpoint', bundle: BUNDLE('a') },
    );
    laptop.goSilent(part);
    expect(desktop.claim(part)).toBeNull();
    expect(desktop.grant(part)).toMatchObject({
      epoch: 2,
      milestones: ['Halfway'],
      steering: [{ text: 'Mind the edge case' }],
      checkpoint: BUNDLE('a'),
    });
    expect(await cards()).toMatchObject([
      { agent: laptop.id, state: 'handed-over' },
      { agent: desktop.id, state: holding },
    ]);
  });

  it('deletes a checkpoint once there is a newer one', () => {
    const { team, part, laptop } = held();
    laptop.report(
      part,
      { type: 'checkpoint', bundle: BUNDLE('a') },
      { type: 'checkpoint', bundle: BUNDLE('b') },
    );
    expect(team.purged).toEqual([BUNDLE('a').owner]);
  });

  it('numbers steering once, and does not end while the engine lacks some', async () => {
    const { team, part, laptop, card } = held();
    const first = team.steer(part, 'first');
    team.tell(`${kind}.${part}`, first);
    const second = { ...first.replies[0], message: 'm00000000000099', text: 'second' };
    team.tell(`${kind}.${part}`, { type: 'steer', replies: [second, ...first.replies, second] });
    expect(laptop.grant(part).steering.map(({ text }) => text)).toEqual(['first', 'second']);
    laptop.report(part, { type: 'steered', upTo: 1 });
    laptop.finish(part);
    expect((await card()).state).toBe('planning');
    laptop.report(part, { type: 'steered', upTo: 2 });
    laptop.finish(part, { result: 'Both done.' });
    expect(await card()).toMatchObject({ state: 'done', result: 'Both done.' });
  });
});
