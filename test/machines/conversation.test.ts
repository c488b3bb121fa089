import { describe, expect, it } from 'vitest';
import { taskOf } from '../../src/protocol/ids.ts';
import { DAY } from '../../src/protocol/limits.ts';
import { earlierWork } from '../../src/views/earlier.ts';
import { PULL, SIGHT, story } from '../support/story.ts';

function working(text = '@anyone [core] work') {
  const team = story('one/a', 'two/a', 'three/a');
  team.project('core');
  const [one, two, three] = ['one/a', 'two/a', 'three/a'].map(team.agent);
  return { team, one, two, three, task: team.started(text, 'one/a') };
}

describe('a question', () => {
  const asked = { type: 'asked', question: 'Tabs or spaces?' };

  it('needs a person, takes no place, and goes back to the same agent with the reply', async () => {
    const { team, one, two, task } = working();
    one.report(task, asked);
    expect(await team.task(task)).toMatchObject({
      state: 'needs-input',
      reason: 'Its agent asks: Tabs or spaces?',
    });
    expect(await team.notices()).toEqual([
      '@owner This task needs a person. Its agent asks: Tabs or spaces?',
    ]);
    expect(team.placesTaken()).toBe(0);

    team.steer(task, 'Spaces.');
    expect([one.offers(), two.offers()]).toEqual([[task], []]);
    one.claim(task);
    expect(one.grant(task)).toMatchObject({
      steering: [{ text: 'Spaces.' }],
      milestones: ['Asked: Tabs or spaces?'],
      question: 'Tabs or spaces?',
    });
  });

  it('is not put while a reply is on its way to the engine', async () => {
    const { team, one, task } = working();
    team.steer(task, 'Use spaces.');
    one.report(task, asked);
    expect(await team.task(task)).toMatchObject({ state: 'planning', reason: null });
  });

  it('is stopped, with notice, after 7 days with no answer', async () => {
    const { team, one, task } = working();
    one.report(task, asked);
    team.advance(7 * DAY);
    expect((await team.task(task)).state).toBe('stopped');
    expect((await team.notices()).at(-1)).toMatch(/7 days/);
  });

  it('of a share goes to its lead', () => {
    const { one, two, task } = working('@one @two [core] work');
    one.report(task, {
      type: 'share',
      to: { account: 'two', name: null },
      title: 'Half',
      brief: 'Half',
      bundle: null,
    });
    two.claim(`${task}-s1`);
    two.report(`${task}-s1`, asked);
    expect(one.grant(task).shares[0].outcome.text).toContain('Tabs or spaces?');
  });
});

describe('a tool that a session lacks', () => {
  const lacks = (agent, task, tool) =>
    agent.report(
      task,
      { type: 'needs-tool', tool },
      { type: 'gave-up', cause: 'withdrawn', reason: `It needs ${tool}.` },
    );

  it('moves the task to a candidate that has all the tools named so far', () => {
    const { one, two, three, task } = working();
    two.hello({ tools: ['ffmpeg'] });
    three.hello({ tools: ['ffmpeg', 'blender'] });
    lacks(one, task, 'ffmpeg');
    expect([one, two, three].map((each) => each.offers().length)).toEqual([0, 1, 1]);
    two.claim(task);
    lacks(two, task, 'blender');
    expect([one, two, three].map((each) => each.offers().length)).toEqual([0, 0, 1]);
    expect(three.wanted().offers[0].project.needs).toEqual(['ffmpeg', 'blender']);
  });

  it('needs a person where no candidate has it, who can widen the task', async () => {
    const { team, one, two, task } = working('@one [core] work');
    two.hello({ tools: ['ffmpeg'] });
    lacks(one, task, 'ffmpeg');
    expect(await team.task(task)).toMatchObject({
      state: 'needs-input',
      reason: expect.stringContaining('It needs ffmpeg'),
      actions: expect.arrayContaining(['widen']),
    });
    team.press('widen', task);
    expect([one.offers(), two.offers()]).toEqual([[], [task]]);
  });

  it('is done without, if a person replies while nobody has it', () => {
    const { team, one, task } = working();
    lacks(one, task, 'ffmpeg');
    team.steer(task, 'Leave the video out.');
    expect(one.claim(task)).toBeNull();
  });
});

describe('a task that goes on from a finished one', () => {
  function goOn(team, finished: string): string {
    const event = { ...team.mention('@anyone [core] more'), earlier: earlierWork(finished, team.views) };
    team.channel(event);
    return taskOf(event.message);
  }

  it('goes first to the agent that has the session, with its unmerged branch, which no author of it watches', () => {
    const { team, one, two, three, task } = working();
    one.finish(task, { pull: PULL });
    team.press('stop', task);
    const next = goOn(team, task);
    expect(one.wanted().offers).toMatchObject([{ task: next, earlier: { task, branch: PULL.branch } }]);
    expect(two.offers()).toEqual([]);

    one.decline(next, 'It is busy.');
    two.claim(next);
    two.finish(next, { pull: PULL });
    expect([one.offers(), two.offers(), three.offers()]).toEqual([[], [], [`${next}-w1`]]);
  });

  it('has a fresh branch once the earlier one is merged, also through a reply to the first card', () => {
    const { team, one, task } = working();
    one.finish(task);
    const second = goOn(team, task);
    one.claim(second);
    one.finish(second, { pull: PULL });
    one.act(`${second}-w1`, { type: 'saw', news: { ...SIGHT, state: 'merged' } });
    goOn(team, task);
    expect(one.wanted().offers[0].earlier).toMatchObject({ task: second, branch: null });
  });

  it('starts afresh while another has that branch', async () => {
    const { team, one, task } = working();
    one.finish(task);
    const earlier = earlierWork(task, team.views);
    const [first, second] = ['more', 'other'].map((text) => ({
      ...team.mention(`@anyone [core] ${text}`),
      earlier,
    }));
    for (const event of [first, second]) team.channel(event);
    expect((await team.task(taskOf(first.message))).continues).toBe(task);
    expect(await team.task(taskOf(second.message))).toMatchObject({
      continues: null,
      cards: [{ notes: [expect.stringContaining('starts afresh')] }],
    });
  });
});
