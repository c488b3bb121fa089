import { expect, it } from 'vitest';
import { createPushes } from '../../src/hub/pushes.ts';
import { HEAD_START, SECOND } from '../../src/protocol/limits.ts';
import { story } from '../support/story.ts';

const ROSTER = ['build/one', 'build/two', 'build/three'];

function withPushes() {
  const team = story(...ROSTER);
  const { views } = team;
  const pushed = [];
  let now = 0;
  const agentOn = (line) => ROSTER.map(team.agent).find(({ id }) => line.startsWith(id));
  const pushes = createPushes(
    { ...views, signedInAs: () => 'build' },
    () => now,
    (line, _, wanted) => pushed.push({ to: agentOn(line), ...wanted }),
  );
  const apply = views.apply.bind(views);
  views.apply = (entries) =>
    pushes.announce(apply(entries).map(({ entry: { record }, agents }) => ({ record, agents })));
  return {
    team,
    /** What has been pushed once this much more time has passed. */
    after(time: number) {
      now += time;
      pushes.sweep();
      return pushed.splice(0);
    },
  };
}

it('offers work to one agent first, and tells the others later that it was taken', () => {
  const { team, after } = withPushes();
  const task = team.ask('@build go');
  const [first, ...others] = after(0);
  expect([first.offers, others]).toMatchObject([[{ task, inReserve: false }], []]);

  expect(first.to.claim(task)).toBeNull();
  expect(after(HEAD_START)).toEqual([]);
  const told = { offers: [], taken: [task] };
  expect(after(SECOND)).toMatchObject([told, told]);
  expect(after(SECOND)).toEqual([]);
});

it('turns to the next at once after a decline, and to all when the head start is over', () => {
  const { team, after } = withPushes();
  const task = team.ask('@build go');
  const [first] = after(0);
  first.to.decline(task, 'It is busy.');
  const [second, ...others] = after(0);
  expect([second.offers, others]).toMatchObject([[{ task, inReserve: false }], []]);

  const [third] = after(HEAD_START);
  expect(new Set([first.to, second.to, third.to]).size).toBe(3);
  expect(third.offers).toMatchObject([{ task, inReserve: true }]);
  expect(third.to.claim(task)).toBeNull();
});

it('spreads first offers over the roster', () => {
  const { team, after } = withPushes();
  const firsts = Array.from({ length: 30 }, () => {
    const task = team.ask('@build go');
    const [{ to }] = after(0);
    to.claim(task);
    to.finish(task);
    return to;
  });
  expect(new Set(firsts).size).toBe(ROSTER.length);
});

it('goes to whoever has the most room, and asks only two at once when all are full', () => {
  const { team, after } = withPushes();
  const offer = () => [team.ask('@build go'), after(0)[0].to];
  const holders = Array.from({ length: 2 * ROSTER.length }, () => {
    const [task, agent] = offer();
    agent.claim(task);
    return agent;
  });
  expect([new Set(holders.slice(0, 3)).size, new Set(holders.slice(3)).size]).toEqual([3, 3]);

  const [task, first] = offer();
  first.decline(task, 'It is full.');
  after(0)[0].to.decline(task, 'It is full.');
  expect(after(0)).toEqual([]);
  expect(after(HEAD_START)).toMatchObject([{ offers: [{ task, inReserve: true }] }]);
});
