import path from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import {
  cardOf,
  eventually,
  expectAccessible,
  expectText,
  press,
  rowsOf,
  send,
} from '../../support/browser.ts';
import { createRemote, createRepository, git } from '../../support/repository.ts';
import { addPuppet } from '../../support/team.ts';
import { goTo, useVisits } from '../visits.ts';
import { lights, momentOf } from './support.ts';

const visits = useVisits({ node: false });
let remote: string;

/** Both have the project, and the second merges and deploys it. */
beforeAll(async () => {
  const { api, scratch, addComputer } = visits.team;
  // More steps than one page holds, made while nobody listens.
  for (let count = 0; count < 200; count++)
    await api.call('setChannel', { channel: 'general', leaseSeconds: 100 + count });
  const checkout = createRepository(path.join(scratch.dir, 'core'));
  remote = createRemote(checkout, path.join(scratch.dir, 'core.git'));
  await api.call('addProject', { channel: 'general', tag: 'core', dirs: [checkout], check: 'test -e brief' });
  const prepare = (computer) => addPuppet(computer).then(() => computer.json('node', 'grant', checkout));
  const [, two] = await Promise.all([
    addComputer('one', 'laptop', prepare),
    addComputer('two', 'desktop', prepare),
  ]);
  await two.json('node', 'set', 'pull-requests', 'merge');
  await two.json('node', 'target', 'add', 'general', 'core', 'live', '--', 'true');
  await api.call('setRole', {
    channel: 'general',
    tag: 'core',
    agent: two.agent,
    role: 'allowed',
    deploy: true,
  });
});

it("opens a card's chart, follows it live and steps back through it, all from the hub alone", async () => {
  const { team } = visits;
  const page = await visits.open();
  const loaded = [];
  page.on('request', (request) => loaded.push(request.url()));
  const task = await team.ask('@one wait <b>here</b>\n!milestone <i>Waiting</i>\n!sh sleep 600');
  await cardOf(page, 'wait').getByRole('link', { name: 'State chart' }).click();
  await lights(page, 'held.alone.working');
  await expectText(momentOf(page), 'one/laptop · epoch 1');
  await expectText(page.getByRole('list', { name: 'Steps' }), 'milestone: <i>Waiting</i>');
  expect(await page.getByRole('region', { name: 'Demo' }).count()).toBe(0);

  await page.getByRole('button', { name: /^claim/ }).click();
  await lights(page, 'held.alone.planning');
  const taken = page.locator('.arrow[data-mark="taken"]');
  expect(await taken.textContent()).toContain('seeking → held: claim [isOffered]');
  await press(page, 'Events');
  expect(await taken.locator('text').allTextContents()).toEqual(['claim', '[isOffered]']);
  await press(page, 'Outline');
  await team.api.call('stop', { task });
  await page.getByRole('button', { name: /^stop/ }).waitFor();
  await lights(page, 'held.alone.planning');
  await page.keyboard.press('ArrowLeft');
  await lights(page, 'seeking.offered.toAll');
  await page.keyboard.press('ArrowRight');
  await lights(page, 'held.alone.planning');
  await press(page, 'Back to live');
  await lights(page, 'ended.stopped');

  await press(page, 'seeking.lost');
  await expectText(page.locator('.state-notes'), /The lease expired[^]*stop\s+→ ended › stopped/);

  await expectAccessible(page);

  const transform = () => page.locator('.chart > svg > g').getAttribute('transform');
  await press(page, 'Fit');
  const fitted = await transform();
  await press(page, 'Zoom in');
  await eventually(transform).not.toBe(fitted);
  await press(page, 'Fit');
  await eventually(transform).toBe(fitted);

  await press(page, 'Sequence');
  for (const name of ['#general to task: open', 'one/laptop to task: claim', `@${team.handle} to task: stop`])
    await page.getByTitle(name).waitFor();
  await expectAccessible(page, ['light']);
  expect(loaded.filter((url) => /assets\/inspector-.*\.js/.test(url))).toHaveLength(1);
  expect(loaded.filter((url) => !url.startsWith(team.url))).toEqual([]);
});

it("opens a share's chart from its own card", async () => {
  const page = await visits.open();
  const task = await visits.team.ask(
    '@one @two split it\n!first !share @two Write the tests ¡hang\n!first !share @one Write the tests ¡hang',
  );
  const card = page.getByRole('region', { name: 'Share: Write the tests' }).first();
  await card.getByText('Share', { exact: true }).waitFor();
  await card.getByRole('link', { name: 'State chart' }).click();
  await lights(page, 'held.planning');
  await page.getByRole('link', { name: 'task', exact: true }).click();
  await lights(page, 'held.leading.waitingForShares');
  await visits.team.api.call('stop', { task });
  await press(page, 'Sequence');
  await page.getByTitle('task to share 1: stop').click();
  await press(page, 'Chart');
  await expectText(momentOf(page), /ended › stopped[^]*stop from task/);
  expect(page.url()).toContain(`/inspect/share.${task}-s1`);
});

it('goes from a mention, by steering and a pull request, to the charts of its watch, deploy and target', async () => {
  const page = await visits.open();
  await send(
    page,
    '@one [core] greet\n!sh echo hello > greeting\n!tool request_deploy {"target":"live"}\n!tool ask {"question":"How long?"}',
  );
  const card = cardOf(page, 'greet');
  await press(card, 'Answer');
  await send(page, 'be brief !sh touch brief');
  await expectText(rowsOf(page, 'be brief').first(), 'Delivered');
  await expectText(card, /^\s*Done[^]*Checks passed\s+Merged/);
  expect(git(remote, 'ls-tree', '--name-only', 'main').split('\n')).toEqual([
    'README.md',
    'brief',
    'greeting',
  ]);

  await page.getByRole('region', { name: 'Watch:' }).getByRole('link', { name: 'State chart' }).click();
  await lights(page, 'ended.merged');
  const visited = (state: string) =>
    page.locator(`.state[aria-label$=".${state}"][data-visited=true]`).waitFor();
  await visited('reviewing');
  // Every state of the largest chart is in view, in type that can be read.
  const { outside, type } = await page.locator('.chart > svg').evaluate((svg) => {
    const [frame, whole] = [svg, svg.firstElementChild].map((each) => each.getBoundingClientRect());
    return {
      outside: whole.top < frame.top || whole.bottom > frame.bottom,
      type: 16 * svg.firstElementChild.getCTM().a,
    };
  });
  expect(outside).toBe(false);
  expect(type).toBeGreaterThanOrEqual(10);

  await page.getByRole('link', { name: 'deploy 1' }).click();
  await lights(page, 'ended.done');
  await visited('handedOff');
  await page.getByRole('link', { name: 'target live' }).click();
  await expectText(page.getByRole('list', { name: 'Steps' }), /queue[^]*leave/);
});

it("follows a schedule's chart", async () => {
  const { api } = visits.team;
  const which = { channel: 'general', name: 'daily' };
  await api.call('addSchedule', { ...which, every: 'day', at: '09:00', zone: 'UTC', text: 'tidy' });
  const page = await visits.open();
  await page.getByRole('link', { name: 'State chart of the schedule daily' }).click();
  await lights(page, 'kept.clock.waiting');
  await api.call('setSchedule', { ...which, paused: true });
  await lights(page, 'kept.clock.paused');
  expect(await momentOf(page).innerText()).toContain(`pause from @${visits.team.handle}`);
});

it('opens agents and channels from the sidebar, and pages back', async () => {
  const { api } = visits.team;
  const page = await visits.open();
  await page.getByRole('link', { name: 'State chart of laptop' }).click();
  await lights(page, 'online.alone');
  await page.getByRole('link', { name: 'Back' }).click();
  await page.getByRole('link', { name: 'State chart of this channel' }).click();
  await lights(page, 'on');
  await api.call('setChannel', { channel: 'general', enabled: false });
  await lights(page, 'off');
  await api.call('setChannel', { channel: 'general', enabled: true });
  await lights(page, 'on');

  expect(await page.getByRole('button', { name: /^create/ }).count()).toBe(0);
  await press(page, 'Show earlier steps');
  await page.getByRole('button', { name: /^create/ }).click();
  await expectText(momentOf(page), /create from .*new/);
});

it('goes on after the hub was away', async () => {
  const { team } = visits;
  const page = await visits.open();
  await goTo(page, '/inspect/channel.general');
  await lights(page, 'on');
  await team.hub.end();
  await expectText(page.getByRole('alert'), 'Reconnecting');
  await team.restart();
  await team.api.call('setChannel', { channel: 'general', enabled: false });
  await lights(page, 'off');
  expect(await page.getByRole('alert').count()).toBe(0);
});

it('says why it cannot open a chart', async () => {
  const page = await visits.open();
  await goTo(page, '/inspect/task.t0123456789abcd');
  expect(await page.getByRole('alert').innerText()).toMatch(
    'There is no task t0123456789abcd in your channels',
  );
});
