import { expect, it } from 'vitest';
import { sha, story } from '../support/story.ts';

function watched() {
  const team = story('author/a', 'watcher/a', 'other/a');
  team.project('core');
  const task = team.pullOpened('author/a');
  const [watch, watcher, other] = [`${task}-w1`, team.agent('watcher/a'), team.agent('other/a')];
  watcher.claim(watch);
  return { team, task, watch, watcher, other };
}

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
