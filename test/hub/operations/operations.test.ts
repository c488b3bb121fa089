import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createClient } from '../../../src/client/client.ts';
import { homeAt } from '../../../src/system/home.ts';
import { sparePorts } from '../../../src/system/ports.ts';
import { processesWith, until } from '../../support/processes.ts';
import { addPuppet, signInOf, startTeam, type Team } from '../../support/team.ts';

const WORDS = 'quince marmalade';
let team: Team;
let task: string;

const files = () => homeAt(team.owner.home).hub;
const logLines = () =>
  readFileSync(files().log, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const scrape = (token: string) =>
  fetch(`${team.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
const ask = (url: string) => fetch(url).then(async (answer) => [answer.status, (await answer.json()).status]);

beforeAll(async () => {
  team = await startTeam({ prepare: addPuppet });
  task = await team.ask(`@agent ${WORDS} !echo`);
  await team.reaches(task, 'done');
});
afterAll(() => team.close());

it("logs a task's states under its id, and none of its words", async () => {
  const states = () => logLines().flatMap((line) => (line.task === task ? line.state : []));
  await until('the last state', () => states().some((state) => state.includes('done')));
  expect(states().length).toBeGreaterThan(2);
  expect(readFileSync(files().log, 'utf8')).not.toContain(WORDS);
});

it('gives metrics for the metrics token alone, which opens nothing else', async () => {
  const token = readFileSync(files().metricsToken, 'utf8').trim();
  expect((await fetch(`${team.url}/metrics`)).status).toBe(401);
  expect((await scrape(signInOf(team.owner).person.token)).status).toBe(401);
  await expect(createClient({ url: team.url, token }).call('me', {})).rejects.toMatchObject({ status: 401 });

  await fetch(`${team.url}/no-such-page`);
  const text = await (await scrape(token)).text();
  expect(text).toMatch(/^muster_ready 1$/m);
  expect(text).toMatch(/^muster_agents_online 1$/m);
  expect(text).toMatch(/^muster_state_changes_total\{kind="task",state="[^"]*done[^"]*"\} 1$/m);
  expect(text).toContain(
    'muster_http_requests_total{method="POST",route="/api/channels/:channel/messages",status="200"} 1\n',
  );
  for (const typed of [task, 'general', 'no-such-page']) expect(text).not.toContain(typed);

  const page = readFileSync(new URL('../../../docs/operations.md', import.meta.url), 'utf8');
  const documented = [...page.matchAll(/`((?:muster|process)_\w+)`/g)].map(([, name]) => name);
  expect(new Set(documented)).toEqual(new Set([...text.matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name)));
});

it('is alive but not ready while its bus does not answer', async () => {
  expect(await ask(`${team.url}/readyz`)).toEqual([200, 'ready']);
  const bus = Number(readFileSync(`${files().bus}/server.pid`, 'utf8'));
  process.kill(bus, 'SIGSTOP');
  try {
    await until('no readiness', async () => String(await ask(`${team.url}/readyz`)) === '503,no-leader');
    expect(await ask(`${team.url}/healthz`)).toEqual([200, 'alive']);
  } finally {
    process.kill(bus, 'SIGCONT');
  }
  await until('readiness', async () => (await fetch(`${team.url}/readyz`)).ok);
});

it('at SIGTERM takes no new request, ends its feeds, and finishes a request that has begun', async () => {
  await team.hub.end();
  const [port] = await sparePorts(1);
  const hub = team.owner.start('hub', '--health', `127.0.0.1:${port}`);
  await hub.says(/Muster is ready/);
  const headers = { authorization: `Bearer ${signInOf(team.owner).person.token}` };
  const feed = await fetch(`${team.url}/api/events`, { headers });
  const post = request(`${team.url}/api/channels/general/messages`, {
    method: 'POST',
    headers: { ...headers, expect: '100-continue' },
  });
  await once(post, 'continue');

  hub.child.kill('SIGTERM');
  await feed.text();
  expect(await ask(`http://127.0.0.1:${port}/readyz`)).toEqual([503, 'stopping']);
  await expect(once(request(team.url, { agent: false }).end(), 'response')).rejects.toThrow('ECONNREFUSED');
  const [answer] = await once(post.end(JSON.stringify({ text: 'last words' })), 'response');
  expect(answer.resume().statusCode).toBe(200);

  expect(await hub.exited).toBe(0);
  expect(logLines().findLast(({ msg }) => msg === 'The hub has stopped')).toMatchObject({ unfinished: 0 });
  await until('its bus to end', () => processesWith(files().bus).length === 0);
});
