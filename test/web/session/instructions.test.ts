import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { ROUTES } from '../../../src/protocol/routes.ts';
import { cardOf, expectText, press } from '../../support/browser.ts';
import { writeFiles } from '../../support/repository.ts';
import { addPuppet, until } from '../../support/team.ts';
import { openTab } from '../settings/support.ts';
import { useVisits } from '../visits.ts';

const visits = useVisits({});

const SECRETS = { instruction: 'quince', prefix: 'medlar', suffix: 'damson' };
const channel = 'general';

/** A browser that reaches the hub through a tap, which keeps every byte that the hub sends to it. */
async function tapped(handle?: string) {
  const link = new URL(await visits.link(handle, { channels: [channel] }));
  const hubPort = Number(link.port);
  const connections: Buffer[][] = [];
  const tap = createServer((browser) => {
    const [hub, bytes] = [connect(hubPort, link.hostname), []];
    connections.push(bytes);
    hub.on('data', (piece) => bytes.push(piece));
    browser.pipe(hub).pipe(browser);
    for (const socket of [browser, hub])
      socket.on('error', () => {}).on('close', () => (browser.destroy(), hub.destroy()));
  });
  await once(tap.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void tap.close());
  link.port = String(tap.address().port);
  const page = await visits.browser.visit(link.href);
  await page.getByRole('log').waitFor({ state: 'attached' });
  await until('the feed', () => visits.browser.follows(page));
  const received = () => connections.map((bytes) => Buffer.concat(bytes).toString()).join();
  return {
    page,
    received,
    secrets: () => Object.values(SECRETS).filter((word) => received().includes(word)),
  };
}

it('sends no instruction to the browser of a member who is no admin and owns no agent, on any page or route', async () => {
  const { api, owner } = visits.team;
  const folder = writeFiles(path.join(owner.userHome, 'notes'), {});
  await addPuppet(owner);
  await owner.json('node', 'grant', folder);
  const { page, received, secrets } = await tapped('member');

  // All of this happens while the page follows the feed.
  const { instruction, ...around } = SECRETS;
  await api.call('setChannel', { channel, instruction });
  await api.call('addProject', { channel, tag: 'notes', dirs: [folder], ...around });
  const plan = { name: 'daily', every: 'day', at: '09:00', zone: 'UTC', project: 'notes', text: 'tidy' };
  const schedule = await api.call('addSchedule', { channel, ...plan });
  const task = await visits.team.ask(
    '@agent [notes] tidy\n!think Hm.\n!milestone Tidied\n!sh until [ -e go ]; do sleep 0.1; done',
  );
  await expectText(cardOf(page, 'tidy').getByLabel('Live activity'), 'Hm.');
  writeFiles(folder, { go: '' });
  await expectText(cardOf(page, 'tidy'), /Done[^]*Tidied/);
  const { agent } = (await api.call('channel', { channel })).roster[0];

  await cardOf(page, 'tidy').getByRole('link', { name: 'State chart' }).click();
  await press(page, 'Sequence');
  await page.getByRole('link', { name: '#general' }).click();
  await page.getByRole('link', { name: 'Manage channel' }).click();
  for (const tab of ['Instruction', 'Projects', 'Schedules', 'Members']) await openTab(page, tab);
  await page.getByRole('link', { name: 'Access' }).click();
  await page.getByRole('link', { name: 'All tasks' }).click();
  await expectText(page.getByRole('list', { name: 'Tasks' }), 'tidy');

  // And whatever else a script in that page could ask for.
  const values = { channel, task, message: (await api.call('task', { task })).cards[0].message };
  const actors = [`task.${task}`, `channel.${channel}`, `agent.${agent}`, schedule.actor];
  const reads = Object.values(ROUTES)
    .filter(([method]) => method === 'GET')
    .flatMap(([, route]) =>
      route.includes('{actor}') ? actors.map((each) => route.replace('{actor}', each)) : route,
    )
    .flatMap((route) =>
      route === '/search'
        ? ['tidy', ...Object.values(SECRETS)].map((word) => `/search?query=${word}`)
        : route,
    )
    .map((route) => route.replace(/\{(\w+)\}/g, (_, name) => values[name]));
  const statuses = await page.evaluate(async (routes) => {
    const headers = { authorization: `Bearer ${localStorage.getItem('muster.token')}` };
    const replay = await fetch('/api/events?after=0', { headers });
    const [events, decoder] = [replay.body.getReader(), new TextDecoder()];
    for (let text = ''; !text.includes('Tidied');) text += decoder.decode((await events.read()).value);
    const answers = await Promise.all(routes.map((route) => fetch(`/api${route}`, { headers })));
    await Promise.all(answers.map((answer) => answer.text()));
    return answers.map(({ status }) => status);
  }, reads);
  expect(reads.filter((_, index) => statuses[index] !== 200)).toEqual(['/audit', '/parked']);
  expect(received()).toContain('"type":"activity"');
  expect(secrets()).toEqual([]);

  // The control: the tap does see them, as soon as this member may read them.
  await api.call('setMember', { channel, handle: 'member', role: 'admin' });
  await page.getByRole('link', { name: 'general', exact: true }).click();
  await expect.poll(secrets, { timeout: 45_000 }).toEqual(Object.values(SECRETS));
});
