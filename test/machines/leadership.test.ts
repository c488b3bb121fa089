import { expect, it } from 'vitest';
import { DAY, MINUTE } from '../../src/protocol/limits.ts';
import { story } from '../support/story.ts';

const shareTo = (account, name = null) => ({
  type: 'share',
  to: { account, name },
  title: 'A piece',
  brief: 'A piece',
  bundle: null,
});

function led(text = '@one @two @three [core] work') {
  const team = story('one/a', 'two/a', 'three/a');
  team.project('core');
  const task = team.started(text, 'one/a');
  const [one, two, three] = ['one/a', 'two/a', 'three/a'].map(team.agent);
  return { team, task, one, two, three, state: () => team.state(`task.${task}`) };
}

it('has exactly one lead, which may share with every other mention', () => {
  const { task, one, two, state } = led();
  expect(two.claim(task)).not.toBeNull();
  expect(state()).toEqual({ held: { leading: 'planning' } });
  expect(one.grant(task).sharable.map(({ account }) => account)).toEqual(['two', 'three']);
});

it('gives no share to its own mention, to one that was not made, or beyond ten', () => {
  const { task, one } = led('@one @two [core] work');
  one.report(task, shareTo('one'), shareTo('three'));
  expect(one.grant(task).shares).toEqual([]);
  one.report(task, ...Array.from({ length: 11 }, () => shareTo('two')));
  expect(one.grant(task).shares).toHaveLength(10);
});

it('never offers a share to the lead that gave it, and lets a share give none', () => {
  const { task, one, two } = led('@one @anyone [core] work');
  one.report(task, shareTo('anyone'));
  expect([one.offers(), two.offers()]).toEqual([[], [`${task}-s1`]]);
  two.claim(`${task}-s1`);
  expect(two.grant(`${task}-s1`)).toMatchObject({ role: 'share', sharable: [], brief: { text: 'A piece' } });
});

it('hands all results back as one turn, and is done only when the lead is', async () => {
  const { team, task, one, two, three, state } = led();
  one.report(task, shareTo('two'), shareTo('three'), { type: 'resting' });
  expect(state()).toEqual({ held: { leading: 'waitingForShares' } });
  const bundle = { owner: `${one.grant(task).shelf}.a`, chunks: [] };
  two.claim(`${task}-s1`);
  two.finish(`${task}-s1`, { result: 'First piece', bundle });
  expect(one.grant(task).steering).toEqual([]);
  three.claim(`${task}-s2`);
  three.giveUp(`${task}-s2`, 'fatal', 'No such model.');
  expect(one.grant(task)).toMatchObject({
    steering: [{ shares: [1, 2] }],
    shares: [
      { outcome: { ending: 'done', agentName: 'two/a', text: 'First piece', bundle } },
      { outcome: { ending: 'failed', text: 'No such model.' } },
    ],
  });
  expect(team.placesTaken()).toBe(1);

  one.report(task, { type: 'steered', upTo: 1 });
  one.finish(task, { result: 'One answer' });
  expect(await team.task(task)).toMatchObject({
    state: 'done',
    result: 'One answer',
    cards: [
      { role: 'lead', agent: one.id },
      { role: 'share', agent: two.id, state: 'done' },
      { role: 'share', agent: three.id, state: 'failed' },
    ],
  });
  expect(await team.notices()).toEqual([]);
  expect(team.purged).toEqual([`shelf.${task}-0`]);
});

it('says who got no share', async () => {
  const { team, task, one } = led();
  one.finish(task);
  expect(await team.notices()).toEqual(['@two, @three got no share of this task. one/a led it.']);
});

it('takes back a share that nobody takes in a minute', async () => {
  const { team, task, one, two } = led();
  two.leave();
  one.report(task, shareTo('two'), { type: 'resting' });
  team.advance(MINUTE - 1);
  expect(one.grant(task).steering).toEqual([]);
  team.advance(1);
  expect(one.grant(task)).toMatchObject({
    steering: [{ shares: [1] }],
    shares: [{ outcome: { ending: 'returned' } }],
  });
  expect((await team.task(task)).cards[1].reason).toMatch(/went back to the lead/);
});

it('offers a share to an agent that comes online in time', () => {
  const { task, one, two } = led();
  two.leave();
  one.report(task, shareTo('two'));
  two.restart();
  expect(two.offers()).toEqual([`${task}-s1`]);
});

it('replaces a lost lead with another that was mentioned, who learns which shares exist', () => {
  const { task, one, two, three } = led();
  one.report(task, shareTo('two'), { type: 'resting' });
  two.claim(`${task}-s1`);
  one.goSilent(task);
  three.claim(task);
  expect(three.grant(task)).toMatchObject({ role: 'lead', shares: [{ number: 1, outcome: null }] });
  expect(two.finish(`${task}-s1`)).toBeNull();
  three.report(task, { type: 'resting' });
  expect(three.grant(task).steering).toEqual([{ shares: [1] }]);
});

it('wakes a waiting lead for a reply, and keeps the results until it rests again', () => {
  const { team, task, one, two, state } = led();
  one.report(task, shareTo('two'), { type: 'resting' });
  team.steer(task, 'Meanwhile');
  expect(state()).toEqual({ held: { leading: 'working' } });
  two.claim(`${task}-s1`);
  two.finish(`${task}-s1`);
  expect(one.grant(task).steering).toHaveLength(1);
  one.report(task, { type: 'steered', upTo: 1 }, { type: 'resting' });
  expect(one.grant(task).steering).toHaveLength(2);
});

it('passes on to the lead a reply that a share could not deliver', () => {
  const { team, task, one, two } = led();
  one.report(task, shareTo('two'));
  two.claim(`${task}-s1`);
  team.steer(`${task}-s1`, 'unread');
  two.giveUp(`${task}-s1`, 'fatal');
  team.steer(`${task}-s1`, 'late');
  expect(one.grant(task).steering.map(({ text }) => text)).toEqual(['unread', 'late']);
});

it("stops its shares with it, and keeps a finished share's commits for a week", async () => {
  const { team, task, one, two, three } = led();
  const { shelf } = one.grant(task);
  one.report(task, shareTo('two'), shareTo('three'));
  two.claim(`${task}-s1`);
  two.finish(`${task}-s1`, { bundle: { owner: `${shelf}.a`, chunks: [] } });
  three.claim(`${task}-s2`);
  team.press('stop', task);
  expect(three.wanted().leases).toEqual([]);
  expect((await team.task(task)).cards.map(({ state }) => state)).toEqual(['stopped', 'done', 'stopped']);
  expect(team.purged).toEqual([]);
  team.advance(7 * DAY);
  expect(team.purged).toEqual([shelf]);
});

it('stays stopped when the stop of a share overtakes its opening', async () => {
  const { team, task, one, two } = led();
  team.holdPost();
  one.report(task, shareTo('two'));
  team.press('stop', task);
  while (team.post.length > 0) team.deliver(team.post.pop());
  expect(two.offers()).toEqual([]);
  expect((await team.task(task)).cards[1]).toMatchObject({ role: 'share', state: 'stopped' });
});

it('gives the lead nothing of a share that finished without changes', () => {
  const { task, one, two } = led();
  one.report(task, shareTo('two'));
  two.claim(`${task}-s1`);
  two.report(`${task}-s1`, {
    type: 'checkpoint',
    bundle: { owner: `${one.grant(task).shelf}.a`, chunks: [] },
  });
  two.finish(`${task}-s1`);
  expect(one.grant(task).shares[0].outcome).toMatchObject({ ending: 'done', bundle: null });
});
