import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../src/protocol/limits.ts';
import { PULL, SIGHT, sha, story } from '../support/story.ts';

function watched({ project = {}, pull = {} } = {}) {
  const team = story('author/a', 'watcher/a', 'other/a');
  team.project('core', project);
  const task = team.pullOpened('author/a', pull);
  const [author, watcher, other] = ['author/a', 'watcher/a', 'other/a'].map(team.agent);
  const watch = `${task}-w1`;
  expect(watcher.claim(watch)).toBeNull();
  const tell = (event) => team.tell(`watch.${watch}`, event);
  return {
    team,
    task,
    watch,
    author,
    watcher,
    other,
    tell,
    duty: () => watcher.duty(watch),
    shown: () => team.task(task),
  };
}

const failing = (head, ...failed) => ({ head: sha(head), checks: 'failed', failed });

describe('who watches', () => {
  it('is never an author, be it a predecessor or the holder of a share', () => {
    const names = ['lead/a', 'lead/b', 'lead/c', 'share/a', 'other/a'];
    const team = story(...names);
    const [first, idle, last, sharer] = names.map(team.agent);
    team.project('core');
    const task = team.started('@lead @share [core] work', 'lead/a');
    const bundle = { owner: `${first.grant(task).shelf}.a`, chunks: [] };
    first.report(
      task,
      { type: 'checkpoint', bundle },
      {
        type: 'share',
        to: { account: 'share', name: null },
        title: 'A piece',
        brief: 'A piece',
        bundle: null,
      },
    );
    sharer.claim(`${task}-s1`);
    sharer.finish(`${task}-s1`, { bundle });
    first.giveUp(task, 'withdrawn');
    idle.claim(task);
    idle.giveUp(task, 'withdrawn');
    last.claim(task);
    last.finish(task, { pull: PULL });
    expect(names.filter((name) => team.agent(name).offers().includes(`${task}-w1`))).toEqual([
      'lead/b',
      'other/a',
    ]);
    expect(first.claim(`${task}-w1`)).toMatch(/not on offer/);
  });

  it('is nobody while there is only the author, whose node looks out until a second agent joins', async () => {
    const team = story('author/a');
    team.project('core');
    const task = team.pullOpened('author/a');
    expect(await team.task(task)).toMatchObject({
      state: 'pr-open',
      reason: 'Review waits for a person or another agent.',
      pullRequest: { branch: PULL.branch, url: PULL.url, state: 'open' },
    });
    expect([team.placesTaken(), team.agent('author/a').wanted().lookouts]).toMatchObject([
      0,
      [{ pull: PULL, order: null }],
    ]);
    team.channel({ type: 'add-to-roster', agent: team.agent('second/a').id });
    expect(team.agent('second/a').claim(`${task}-w1`)).toBeNull();
    expect(team.agent('author/a').wanted().lookouts).toEqual([]);
  });

  it.each(['merged', 'closed'])(
    "ends the task when the author's node sees it %s, and believes nobody else",
    async (state) => {
      const team = story('author/a', 'other/a');
      team.project('core');
      const task = team.pullOpened('author/a');
      const saw = { type: 'saw', news: { ...SIGHT, state } };
      team.agent('other/a').act(`${task}-w1`, saw);
      expect((await team.task(task)).state).toBe('pr-open');
      team.agent('author/a').act(`${task}-w1`, saw);
      expect(await team.task(task)).toMatchObject({
        state: 'done',
        reason: expect.stringContaining(`was ${state}`),
        pullRequest: { state },
      });
      expect(team.context('channel.general').tasks).toEqual([]);
    },
  );

  it('is given up after 7 days without anyone, and the pull request stays open', async () => {
    const team = story('author/a');
    team.project('core');
    const task = team.pullOpened('author/a');
    team.advance(7 * DAY);
    expect(await team.task(task)).toMatchObject({ state: 'stopped', pullRequest: { state: 'open' } });
    expect(team.agent('author/a').wanted().lookouts).toEqual([]);
  });
});

describe('a green pull request', () => {
  it('is reviewed, merged at that commit, and only then done', async () => {
    const { watch, watcher, duty, shown } = watched();
    watcher.see(watch, { checks: 'pending' });
    expect(duty()).toEqual({ type: 'wait', for: 'checks' });
    watcher.see(watch);
    expect(duty()).toEqual({ type: 'review', commit: sha(1) });
    watcher.review(watch);
    watcher.see(watch);
    expect([duty(), (await shown()).state]).toEqual([{ type: 'merge', commit: sha(1) }, 'pr-open']);
    watcher.see(watch, { state: 'merged', mergedAs: sha(9) });
    expect(await shown()).toMatchObject({
      state: 'done',
      reason: 'The pull request was merged as 99999999.',
      cards: [{ state: 'done' }, { role: 'watch', state: 'done' }],
    });
  });

  it.each([
    ['review', 'It is approved, and ready for a person to merge.'],
    ['watch', 'The checks passed. It is ready for a person to review and merge.'],
  ])('waits for a person where the owner has chosen %s only', async (policy, reason) => {
    const { team, watch, watcher, duty, shown } = watched();
    watcher.see(watch, { policy });
    expect(duty().type).toBe(policy === 'review' ? 'review' : 'await-person');
    if (policy === 'review') {
      watcher.review(watch);
      watcher.see(watch, { policy });
    }
    expect(await shown()).toMatchObject({ state: 'pr-open', reason });
    expect(await team.notices()).toEqual([expect.stringContaining(reason)]);
  });

  it('is not merged once a commit has been pushed, until that one is reviewed', () => {
    const { watch, watcher, duty } = watched();
    watcher.see(watch);
    watcher.review(watch);
    watcher.see(watch);
    const merging = watcher.grant(watch).duty.number;
    expect(watcher.act(watch, { type: 'permit', duty: merging })).toBeNull();
    watcher.see(watch, { head: sha(2) });
    expect(watcher.act(watch, { type: 'permit', duty: merging })).not.toBeNull();
    expect(duty()).toEqual({ type: 'review', commit: sha(2) });
  });

  it('takes no verdict for a review whose commit has been overtaken', () => {
    const { watch, watcher, duty } = watched();
    watcher.see(watch);
    const { number } = watcher.grant(watch).duty;
    watcher.see(watch, { head: sha(2) });
    watcher.report(watch, {
      type: 'did',
      number,
      outcome: { type: 'reviewed', approves: true, text: 'Good.' },
    });
    expect([duty().type, watcher.grant(watch).verdict]).toEqual(['review', null]);
  });

  it('is left to a person, with the cause, when the forge refuses the merge', async () => {
    const { watch, watcher, shown } = watched();
    watcher.see(watch);
    watcher.review(watch);
    watcher.see(watch);
    watcher.did(watch, { type: 'merge-refused', reason: 'The branch is protected.' });
    watcher.see(watch);
    expect((await shown()).reason).toBe('The branch is protected.');
  });
});

describe('no checks', () => {
  it('is not green: after five minutes the check command stands in', () => {
    const { team, watch, watcher, duty } = watched({ project: { check: 'npm test' } });
    watcher.see(watch, { checks: 'none' });
    team.advance(5 * MINUTE - 1);
    watcher.see(watch, { checks: 'none', head: sha(2) });
    expect(duty()).toEqual({ type: 'wait', for: 'first-check', commit: sha(2) });
    team.advance(5 * MINUTE - 1);
    expect(duty().type).toBe('wait');
    team.advance(1);
    expect(duty()).toEqual({ type: 'check', commit: sha(2) });
    watcher.did(watch, { type: 'checked', passed: false, text: 'The log' });
    watcher.see(watch, { checks: 'none', head: sha(2) });
    expect(duty()).toMatchObject({ type: 'fix', checkLog: 'The log' });
  });

  it('and no command leaves the merge to a person, and says that none ran', async () => {
    const { watch, watcher, shown } = watched({ pull: { forge: 'git' } });
    watcher.see(watch, { checks: 'none' });
    watcher.review(watch);
    watcher.see(watch, { checks: 'none' });
    expect((await shown()).reason).toMatch(/no checks ran/);
  });
});

describe('fixes', () => {
  function fixed() {
    const given = watched();
    const { watch, watcher } = given;
    watcher.see(watch, failing(1, 'test'));
    watcher.push(watch, sha(2));
    const see = (head = 2) => watcher.see(watch, { head: sha(head) });
    see();
    watcher.review(watch);
    see();
    return { ...given, see, confirmation: `${given.task}-c1` };
  }

  it('are confirmed by another agent, which may be the author, before any merge', async () => {
    const { team, watch, author, watcher, confirmation, duty, shown } = fixed();
    expect(team.state(`watch.${watch}`).open.watching).toEqual({ held: 'confirmingFixes' });
    expect(watcher.claim(confirmation)).toMatch(/not on offer/);
    author.claim(confirmation);
    expect(author.duty(confirmation)).toEqual({ type: 'review', commit: sha(2) });
    author.review(confirmation);
    author.finish(confirmation);
    expect(duty()).toEqual({ type: 'merge', commit: sha(2) });
    expect((await shown()).cards.map(({ role, agentName }) => [role, agentName])).toEqual([
      ['lead', 'author/a'],
      ['watch', 'watcher/a'],
      ['watch', 'author/a'],
    ]);
  });

  it('go round again when the confirmer asks for changes', () => {
    const { task, watch, author, watcher, confirmation, duty, see } = fixed();
    author.claim(confirmation);
    author.review(confirmation, false);
    author.finish(confirmation);
    expect(duty()).toMatchObject({ type: 'fix', requestedChanges: 'Rename it.' });
    watcher.push(watch, sha(3));
    see(3);
    watcher.review(watch);
    see(3);
    expect(author.offers()).toEqual([`${task}-c2`]);
  });

  it('can be confirmed by an admin, for the commit that they saw', () => {
    const { author, duty, tell } = fixed();
    expect(tell({ type: 'confirm', by: 'owner', commit: sha(1) })).toMatch(/newer commit/);
    expect(tell({ type: 'confirm', by: 'owner', commit: sha(2) })).toBeNull();
    expect([duty().type, author.offers()]).toEqual(['merge', []]);
  });

  it('tell people when nobody has confirmed them for an hour, and stop the task after a week', async () => {
    const { team, shown } = fixed();
    team.advance(60 * MINUTE);
    expect(await team.notices()).toEqual([expect.stringMatching(/^@owner The watcher's fixes have waited/)]);
    team.advance(7 * DAY);
    expect((await shown()).state).toBe('stopped');
  });

  it('need no confirmation when another watcher has reviewed them', () => {
    const { watch, watcher, other } = watched();
    watcher.see(watch, failing(1, 'test'));
    watcher.act(watch, { type: 'permit', pushes: sha(2), duty: watcher.grant(watch).duty.number });
    watcher.goSilent(watch);
    other.claim(watch);
    expect(other.duty(watch)).toMatchObject({ type: 'fix', pushed: [sha(2)] });
    other.did(watch, { type: 'fixed', text: 'It had landed.' });
    other.see(watch, { head: sha(2) });
    other.review(watch);
    other.see(watch, { head: sha(2) });
    expect(other.duty(watch).type).toBe('merge');
  });

  it('need a person after three rounds on one failure, and go on at a retry', async () => {
    const { team, task, watch, watcher, shown } = watched();
    for (const head of [1, 2, 3]) {
      watcher.see(watch, failing(head, 'test'));
      watcher.push(watch, sha(head + 1));
    }
    watcher.see(watch, failing(4, 'test'));
    expect(await shown()).toMatchObject({
      state: 'needs-input',
      reason: '3 rounds of fixes did not settle the check test.',
    });
    expect(await team.notices()).toEqual([expect.stringMatching(/^@owner This task needs a person/)]);
    team.press('retry', task);
    watcher.claim(watch);
    watcher.see(watch, failing(4, 'test'));
    expect(watcher.duty(watch).type).toBe('fix');
  });

  it('get new rounds for a check that passed in between, and ten in all', async () => {
    const { watch, watcher, duty, shown } = watched();
    for (let round = 0; round < 10; round++) {
      if (round % 3 === 0) watcher.see(watch, { policy: 'watch' });
      watcher.see(watch, failing(1, 'test'));
      expect(duty().type).toBe('fix');
      watcher.did(watch, { type: 'fixed', text: 'Tried.' });
    }
    watcher.see(watch, failing(1, 'lint'));
    expect((await shown()).reason).toBe('The pull request has had 10 rounds of fixes.');
  });

  it('handle each comment and reply once, across a reassignment', () => {
    const { team, task, watch, watcher, other } = watched();
    watcher.see(watch, { checks: 'pending', feedback: ['1'] });
    watcher.did(watch, { type: 'fixed', text: 'Done.' });
    team.steer(task, 'A reply to the request');
    watcher.see(watch, { checks: 'pending', feedback: ['1', '2'] });
    watcher.goSilent(watch);
    other.claim(watch);
    expect(other.grant(watch)).toMatchObject({
      handled: ['1'],
      steering: [{ text: 'A reply to the request' }],
      duty: { duty: { feedback: ['2'], repliesFrom: 0 } },
    });
    other.report(watch, { type: 'steered', upTo: 1 });
    other.did(watch, { type: 'fixed', text: 'Done.' });
    other.see(watch, { checks: 'pending', feedback: ['1', '2'] });
    expect(other.duty(watch)).toEqual({ type: 'wait', for: 'checks' });
  });
});

describe("an admin's merge", () => {
  it('is for one agent and one commit, and comes back with the cause if it fails', async () => {
    const { watch, author, other, tell, shown } = watched();
    expect(tell({ type: 'merge', by: 'owner', commit: sha(2), agent: author.id })).toMatch(/newer commit/);
    tell({ type: 'merge', by: 'owner', commit: sha(1), agent: author.id });
    expect(author.wanted().lookouts).toMatchObject([{ order: { number: 1, commit: sha(1), by: 'owner' } }]);
    expect(other.act(watch, { type: 'may-merge', order: 1 })).not.toBeNull();
    expect(author.act(watch, { type: 'may-merge', order: 1 })).toBeNull();
    author.act(watch, { type: 'did-not-merge', order: 1, reason: 'It conflicts.' });
    expect(author.act(watch, { type: 'may-merge', order: 1 })).not.toBeNull();
    expect(await shown()).toMatchObject({
      actions: expect.arrayContaining(['merge']),
      cards: [{}, { notes: expect.arrayContaining(['It was not merged. It conflicts.']) }],
    });
  });
});

it('ends with a stop of its task, and goes on where it was at a retry', async () => {
  const { team, task, watch, watcher, shown } = watched();
  watcher.see(watch);
  watcher.review(watch);
  team.press('stop', task);
  expect([watcher.wanted().leases, (await shown()).pullRequest.state]).toEqual([[], 'open']);
  team.press('retry', task);
  watcher.claim(watch);
  watcher.see(watch);
  expect([(await shown()).state, watcher.duty(watch).type]).toEqual(['pr-open', 'merge']);
});

it('gives rise to no share and no deploy', () => {
  const { team, watch, watcher } = watched();
  const actors = () => new Set(team.records.map(({ actor }) => actor)).size;
  const before = actors();
  watcher.report(
    watch,
    { type: 'deploy', target: 'staging' },
    { type: 'share', to: { account: 'other', name: null }, title: 'A', brief: 'A', bundle: null },
  );
  expect(actors()).toBe(before);
});

it("takes the head from the author's node while its watcher is lost", () => {
  const { watch, author, watcher, tell } = watched();
  watcher.goSilent(watch);
  author.act(watch, { type: 'saw', news: { ...SIGHT, head: sha(2) } });
  expect(tell({ type: 'merge', by: 'owner', commit: sha(2), agent: author.id })).toBeNull();
});

describe('a watcher that is lost', () => {
  it('is told that its lease has lapsed, since an idle one would never find out', () => {
    const { team, watch, watcher } = watched();
    const { position } = watcher.wanted();
    watcher.goSilent(watch);
    expect(team.views.agent(watcher.id).touched).toBeGreaterThan(position);
    expect(team.views.runningLeases()).toEqual([]);
  });

  it("leaves a later reply unanswered when its push lands in place of its successor's work", () => {
    const { team, task, watch, watcher, other } = watched();
    watcher.see(watch, { checks: 'failed', failed: ['test'] });
    watcher.act(watch, { type: 'permit', pushes: sha(2), duty: watcher.grant(watch).duty.number });
    watcher.goSilent(watch);
    team.steer(task, 'A reply to the request');
    other.claim(watch);
    other.report(watch, { type: 'steered', upTo: 1 });
    other.did(watch, { type: 'fixed', text: 'It had landed.' });
    other.see(watch, { head: sha(2) });
    expect(other.duty(watch)).toMatchObject({ type: 'fix', repliesFrom: 0 });
  });
});
