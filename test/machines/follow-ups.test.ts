import { expect, it } from 'vitest';
import { story } from '../support/story.ts';

const named = (number: number, open = true) => ({
  type: 'follow-up',
  title: `Job ${number}`,
  brief: `Do job ${number}.`,
  open,
});
const numbers = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

function working(text = '@build [core] work') {
  const team = story('build/laptop', 'docs/desk', 'other/desk');
  team.project('core');
  const task = team.started(text, 'build/laptop');
  const list = async () => (await team.task(task)).followUps;
  return { team, task, list, laptop: team.agent('build/laptop') };
}

it('opens five of seven, lists two as refused with their text, and lets none of the five open more', async () => {
  const { team, task, list, laptop } = working();
  laptop.report(task, ...numbers(7).map((number) => named(number)));
  expect((await list()).map(({ state }) => state)).toEqual([
    ...Array(5).fill('opened'),
    'refused',
    'refused',
  ]);
  const message = (await team.messages()).find(({ kind }) => kind === 'follow-ups');
  expect(message.replyTo).toBe((await team.task(task)).cards[0].message);
  expect(message.text).toContain('Refused. A task has at most 5 follow-ups.\n> Do job 7.');
  expect(team.placesTaken()).toBe(6);

  for (const { task: opened } of (await list()).slice(0, 5)) {
    expect(await team.task(opened)).toMatchObject({ project: 'core', requester: null, followUpOf: task });
    laptop.claim(opened);
    expect(laptop.grant(opened).followUps).toBeNull();
    laptop.report(opened, named(9));
    expect((await team.task(opened)).followUps).toMatchObject([
      { reason: 'A follow-up opens none of its own.', sendable: false },
    ]);
  }
  expect(team.placesTaken()).toBe(6);
  expect(team.agent('other/desk').offers()).toEqual([]);
});

it("counts its shares' with its own, and one that is named again once", async () => {
  const { team, task, list, laptop } = working('@build @docs [core] work');
  const desk = team.agent('docs/desk');
  laptop.report(task, ...numbers(4).map((number) => named(number)), {
    type: 'share',
    to: { account: 'docs', name: null },
    title: 'Docs',
    brief: 'Docs',
    bundle: null,
  });
  desk.claim(`${task}-s1`);
  desk.report(`${task}-s1`, named(4), named(5), named(6));
  expect((await list()).map(({ title, state }) => `${title} ${state}`).slice(3)).toEqual([
    'Job 4 opened',
    'Job 5 opened',
    'Job 6 refused',
  ]);

  const [{ task: first }] = await list();
  expect(desk.offers()).toContain(first);
  desk.claim(first);
  expect(desk.grant(first).sharable).toEqual([]);
});

it('writes one down, and opens it once when a person sends it', async () => {
  const { team, task, list, laptop } = working();
  laptop.report(task, named(1, false));
  laptop.finish(task);
  expect(await list()).toMatchObject([{ state: 'written', sendable: true }]);
  expect(laptop.offers()).toEqual([]);
  for (const by of ['member', 'owner'])
    team.tell(`task.${task}`, { type: 'send-follow-up', by, number: 1, sending: 1 });
  expect(await list()).toMatchObject([{ state: 'opened', sendable: false, task: laptop.offers()[0] }]);
  expect(laptop.offers()).toHaveLength(1);
});

it("counts them toward the channel's ten, and keeps a refused one for a person to send later", async () => {
  const { team, task, list, laptop } = working();
  for (const _ of numbers(8)) team.ask('@build hello');
  laptop.report(task, named(1), named(2));
  expect(await list()).toMatchObject([
    { state: 'opened' },
    { state: 'refused', reason: expect.stringMatching(/limit of 10/), brief: 'Do job 2.', sendable: true },
  ]);
  laptop.finish(task);
  team.tell(`task.${task}`, { type: 'send-follow-up', by: 'member', number: 2, sending: 2 });
  expect((await list())[1].state).toBe('opened');
});
