import { beforeAll, expect, it } from 'vitest';
import { cardOf, eventually, expectText, press } from '../../support/browser.ts';
import { useVisits } from '../visits.ts';
import { lights, momentOf } from './support.ts';

const visits = useVisits({ node: false });
beforeAll(async () => {
  await Promise.all([visits.team.addComputer('one', 'laptop'), visits.team.addComputer('two', 'desktop')]);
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
  expect(await page.locator('.arrow[data-mark="taken"]').textContent()).toBe('claim[isOffered]');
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

it('opens agents and channels from the sidebar, and pages back', async () => {
  const { api } = visits.team;
  for (let count = 0; count < 200; count++)
    await api.call('setChannel', { channel: 'general', leaseSeconds: 100 + count });
  const page = await visits.open({ colorScheme: 'dark' });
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
  await page.goto(`${team.url}/inspect/channel.general`);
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
  await page.goto(`${visits.team.url}/inspect/task.t0123456789abcd`);
  expect(await page.getByRole('alert').innerText()).toMatch(
    'There is no task t0123456789abcd in your channels',
  );
});
