// A hub with a small heap gets what no client would send.

import { request } from 'node:http';
import { connect, jwtAuthenticator } from '@nats-io/transport-node';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { API } from '../../src/protocol/api.ts';
import { ROUTES } from '../../src/protocol/routes.ts';
import { UPLINK } from '../../src/protocol/uplink.ts';
import { bareAgent } from '../support/line.ts';
import { FINISHED } from '../support/story.ts';
import { signInOf, startTeam } from '../support/team.ts';

let team, agent, part, headers;
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 8, numRuns });
const odd = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom('', '\0', '\uD800', '__proto__', '>', '*', 'a.b', -1, 1e308, 'x'.repeat(70_000)),
);
const BROKEN = [
  '',
  '{',
  'null',
  '[]',
  '"text"',
  '{"__proto__":{"a":1}}',
  '['.repeat(200_000),
  Buffer.from([0xff, 0xfe, 0]),
];

beforeAll(async () => {
  team = await startTeam({ node: false, env: { NODE_OPTIONS: '--max-old-space-size=96' } });
  agent = await bareAgent(team, 'build');
  part = `task.${await team.ask('@build work')}`;
  await agent.call('act', { part, act: { type: 'claim', epoch: 0 } });
  headers = { authorization: `Bearer ${signInOf(team.owner).person.token}` };
});
afterAll(async () => {
  await agent?.close();
  await team?.close();
});

it('answers every route with a reason, and never with a failure of its own', async () => {
  for (const [name, [method, template]] of Object.entries(ROUTES).filter(([, [each]]) => each !== 'DELETE')) {
    const keys = Object.keys(API[name].input.shape).filter((key) => !template.includes(`{${key}}`));
    const inputs = sample(
      fc.record(Object.fromEntries(keys.map((key) => [key, odd])), { requiredKeys: [] }),
      6,
    );
    const known = { channel: 'general', task: part.slice(5), agent: agent.agent, actor: part };
    const url = `${team.url}/api${template.replace(/\{(\w+)\}/g, (_, key) => known[key] ?? 'none%00')}`;
    const sendings =
      method === 'GET'
        ? inputs.map(({ after: _, ...input }) => [
            `${url}?${new URLSearchParams(input).toString().slice(0, 4000)}`,
          ])
        : [...inputs.map((input) => JSON.stringify(input)), ...BROKEN].map((body) => [url, body]);
    for (const [target, body] of name === 'stop' ? [] : sendings) {
      const response = await fetch(target, { method, headers, body });
      const answer = await response.text();
      expect([name, response.status < 500 || answer]).toEqual([name, true]);
    }
  }
});

it('hangs up on a body that never ends', async () => {
  const flood = (route) =>
    new Promise((resolve) => {
      let sent = 0;
      const sending = request(`${team.url}/api/channels/general/${route}`, { method: 'POST', headers });
      const more = () =>
        sending.write(
          Buffer.alloc(1024 ** 2, ' '),
          (error) => error || (++sent < 400 ? more() : sending.end()),
        );
      sending
        .on('response', (response) => response.resume())
        .on('error', () => {})
        .on('close', () => resolve(sent));
      more();
    });
  const sent = await Promise.all(
    ['messages', 'messages', 'attachments?name=a', 'attachments?name=b'].map(flood),
  );
  expect(Math.max(...sent)).toBeLessThan(100);
});

it('answers every call on the bus, and its actor goes on', async () => {
  const { servers, jwt, line } = agent.access;
  const connection = await connect({
    servers,
    authenticator: jwtAuthenticator(jwt, agent.seed),
    inboxPrefix: `down.${line}.test`,
  });
  const acts = sample(
    fc.record({
      type: fc.constantFrom('claim', 'report', 'decline', 'saw', 'open', 'xstate.after.x'),
      epoch: odd,
      reports: fc.array(odd),
    }),
    20,
  );
  const bodies = [
    ...BROKEN,
    ...acts.map((act) => JSON.stringify({ boot: 'firstrun1', position: 0, part, act })),
  ];
  for (const verb of Object.keys(UPLINK).filter((each) => each !== 'bye')) {
    for (const body of bodies) {
      connection.publish(`up.${line}.activity`, body);
      const { error, refused } = (
        await connection.request(`up.${line}.${verb}`, body, { timeout: 30_000 })
      ).json();
      expect(error ?? refused).not.toBeUndefined();
    }
  }
  await connection.close();
  await agent.call('act', { part, act: { type: 'claim', epoch: 1 } });
  await agent.call('act', { part, act: { type: 'report', epoch: 1, first: 1, reports: [FINISHED] } });
  await team.reaches(part.slice(5), 'done');
  expect(await team.api.call('parked', {})).toEqual([]);
  expect(team.hub.child.exitCode).toBeNull();
});
