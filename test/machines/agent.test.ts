import { expect, it } from 'vitest';
import { DAY, SECOND } from '../../src/protocol/limits.ts';
import { CHANNEL, DEVICE, story } from '../support/story.ts';

function online() {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  const address = `agent.${laptop.id}`;
  const { advert } = team.context(address);
  const hello = (fields) =>
    team.tell(address, {
      type: 'hello',
      boot: 'rivalrun',
      device: DEVICE,
      revision: 1,
      advert,
      replaces: null,
      ...fields,
    });
  return { team, laptop, address, advert, hello, seen: () => team.context(CHANNEL).agents[0] };
}

it('is online, then offline, and after a week no longer registers', () => {
  const { team, laptop, address, seen } = online();
  expect(seen().presence).toBe('online');
  team.tell(address, { type: 'silence', boot: laptop.boot });
  expect(seen().presence).toBe('offline');
  team.advance(7 * DAY);
  expect(seen().presence).toBe('gone');
  laptop.restart();
  expect(seen().presence).toBe('online');
});

it('keeps its short name when its display name changes, and ignores an older advert', () => {
  const { laptop, advert, hello, seen } = online();
  laptop.hello({ displayName: 'Mac [office]' });
  hello({ boot: laptop.boot, revision: 1, advert });
  expect(seen()).toMatchObject({ name: 'laptop', displayName: 'Mac [office]' });
});

it('does not take a restart for a duplicate, nor the old run for itself', () => {
  const { team, laptop, address, seen } = online();
  const { boot } = laptop;
  laptop.restart();
  team.tell(address, { type: 'silence', boot });
  expect([team.state(address), seen().presence]).toEqual([{ online: 'alone' }, 'online']);
});

it('stays with the first node, and is duplicated after two sightings of another', () => {
  const { team, laptop, address, hello } = online();
  hello();
  expect(team.state(address)).toEqual({ online: 'sighted' });
  hello();
  expect([team.state(address), team.context(address).boot]).toEqual([{ online: 'duplicated' }, laptop.boot]);
  team.advance(15 * SECOND);
  hello();
  team.advance(15 * SECOND);
  expect(team.state(address)).toEqual({ online: 'duplicated' });
  team.advance(5 * SECOND);
  expect(team.state(address)).toEqual({ online: 'alone' });
});

it('writes nothing for a hello that says nothing new', () => {
  const { team, laptop, hello } = online();
  const written = team.records.length;
  hello({ boot: laptop.boot });
  expect(team.records).toHaveLength(written);
});
