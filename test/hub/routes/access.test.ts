// Who may do what, with real credentials on a real hub.

import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createClient } from '../../../src/client/client.ts';
import { follow } from '../../../src/client/feed.ts';
import { API } from '../../../src/protocol/api.ts';
import { ROUTES } from '../../../src/protocol/routes.ts';
import { UPLINK } from '../../../src/protocol/uplink.ts';
import { NODE_PROTOCOL } from '../../../src/protocol/wanted.ts';
import { bareAgent } from '../../support/line.ts';
import { startTeam, until } from '../../support/team.ts';

const channel = 'general';
let team, api;
const agents = [];
const statusOf = (answer) =>
  answer.then(
    () => 200,
    ({ status }) => status,
  );
const addAgent = async (...names) => agents[agents.push(await bareAgent(team, ...names)) - 1];

async function addPerson(handle, more = {}, inviter = api) {
  const { link } = await inviter.call('invite', { handle, ...more });
  const secret = new URL(link).hash.slice(1);
  const { token } = await createClient({ url: team.url }).call('signIn', { secret, device: 'test' });
  return createClient({ url: team.url, token });
}

beforeAll(async () => {
  team = await startTeam({ node: false });
  ({ api } = team);
});
afterAll(async () => {
  await Promise.all(agents.map(({ close }) => close()));
  await team?.close();
});

describe("what is not one's own", () => {
  /** These name nothing that could be another's. */
  const OF_ANYONE = [
    'signIn',
    'me',
    'accounts',
    'devices',
    'agents',
    'enrol',
    'createChannel',
    'createToken',
    'slack',
    'demo',
  ];
  const READS = [
    'channel',
    'prospects',
    'schedules',
    'messages',
    'message',
    'search',
    'tasks',
    'task',
    'diff',
    'steps',
    'usage',
  ];
  /** A machine account's posts are chat, and start nothing. */
  const OF_AGENTS = [...READS, 'post', 'rerun', 'markRead'];
  const OF_MEMBERS = [...OF_AGENTS, 'stop', 'retry', 'widen', 'sendFollowUp', 'cancelDeploy'];
  /** Only the agent's own account, only the bridge, and only `muster demo`'s owner. */
  const NOT_EVEN_THE_OWNERS = ['connect', 'confirmSlack', 'setConnection', 'useScriptedAgent'];

  it('is refused on every route', async () => {
    const [holder, other] = [await addAgent('holder'), await addAgent('other')];
    await api.call('createChannel', { name: 'elsewhere' });
    const [member, outsider] = [
      await addPerson('member'),
      await addPerson('outsider', { channels: ['elsewhere'] }),
    ];
    await api.call('addProject', { channel, tag: 'core' });
    const schedule = { every: 'day', at: '09:00', zone: 'UTC', from: '2099-01-01', text: 'Tidy up' };
    await api.call('addSchedule', { channel, name: 'nightly', ...schedule });
    const { task, message } = await api.call('post', { channel, text: '@holder [core] work' });
    const reports = [{ type: 'follow-up', title: 'More', brief: 'More', open: false }];
    for (const act of [
      { type: 'claim', epoch: 0 },
      { type: 'report', epoch: 1, first: 1, reports },
    ])
      await holder.call('act', { part: `task.${task}`, act });
    const [{ id: device }] = await api.call('devices', { account: 'holder' });
    const fields = {
      channel,
      task,
      message,
      device,
      agent: holder.agent,
      handle: 'holder',
      actor: `task.${task}`,

      tag: 'core',
      project: 'core',
      name: 'nightly',
      target: 'staging',
      number: 1,
      query: 'work',
      ...schedule,

      commit: 'a'.repeat(40),
      connected: true,
      slackChannel: 'C0123456789',
      slackUser: 'U0123456789',
      slackId: 'U0123456789',
      publicKey: `U${'A'.repeat(55)}`,
      protocol: NODE_PROTOCOL,
    };
    const attempt = (client, name) => {
      const given = { ...fields, ...(name === 'setRole' && { role: 'allowed' }) };
      const input = Object.entries(given).filter(([key]) => key in API[name].input.shape);
      return statusOf(client.call(name, Object.fromEntries(input)));
    };

    const routes = Object.keys(ROUTES).filter((name) => !OF_ANYONE.includes(name));
    for (const [who, client, theirs] of [
      ['outsider', outsider, []],
      ['member', member, OF_MEMBERS],
      ['agent', other.api, OF_AGENTS],
    ]) {
      const letIn = [];
      for (const name of routes.filter((each) => !theirs.includes(each)))
        if (![403, 404].includes(await attempt(client, name))) letIn.push(name);
      expect([who, letIn]).toEqual([who, []]);
      expect(await statusOf(client.request('GET', '/backup', {}))).toBe(403);
      expect(
        JSON.stringify(
          await Promise.all(['accounts', 'devices', 'agents'].map((name) => client.call(name, {}))),
        ),
      ).not.toContain('holder');
    }
    const { id: attachment } = await api.upload({ channel, name: 'log.txt' }, 'text');
    await api.call('post', { channel, text: '', attachments: [attachment] });
    const files = (client) => [
      client.download({ attachment }),
      client.upload({ channel, name: 'a' }, 'a'),
      client.request('GET', '/events', { channel }, AbortSignal.timeout(30_000)),
    ];
    expect(await Promise.all(files(outsider).map(statusOf))).toEqual([404, 404, 404]);
    expect(await Promise.all(files(member).map(statusOf))).toEqual([200, 200, 200]);

    // The same calls do name things that exist. Those that remove something come last.
    const removals = [
      'removeSchedule',
      'removeProject',
      'removeFromRoster',
      'removeMember',
      'revokeDevice',
      'revokeAgent',
      'revokeAccount',
    ];
    const turnedAway = [];
    for (const name of [...routes.filter((each) => !removals.includes(each)), ...removals])
      if ([400, 403, 404].includes(await attempt(api, name))) turnedAway.push(name);
    expect(turnedAway).toEqual(NOT_EVEN_THE_OWNERS);
  });

  it('is refused in every call on the bus', async () => {
    const [holder, other] = [await addAgent('first'), await addAgent('second')];
    const part = `task.${await team.ask('@first work')}`;
    const claim = { part, act: { type: 'claim', epoch: 0 } };
    expect((await other.call('act', claim)).refused).toMatch(/not on offer/);
    expect((await holder.call('act', claim)).refused).toBeNull();
    const { hash } = await holder.call('put', { part, owner: part, chunk: 'YQ==' });
    const calls = {
      act: { part, act: { type: 'permit', epoch: 1 } },
      put: { part, owner: part, chunk: 'Yg==' },
      get: { part, owner: part, hash },
      context: { part, reply: null },
    };
    expect(Object.keys(UPLINK).toSorted()).toEqual(
      ['hello', 'heartbeat', 'bye', ...Object.keys(calls)].toSorted(),
    );
    const isRefused = (agent, [verb, request]) =>
      agent.call(verb, request).then(
        ({ refused }) => Boolean(refused),
        () => true,
      );
    for (const each of Object.entries(calls))
      expect([each[0], await isRefused(other, each), await isRefused(holder, each)]).toEqual([
        each[0],
        true,
        false,
      ]);
    await expect(holder.call('get', { part, owner: 'channel.elsewhere', hash })).rejects.toThrow(
      'not of this work',
    );
  });
});

describe('a personal token', () => {
  const clientOf = ({ token }, headers = {}) =>
    createClient({
      url: team.url,
      token,
      fetch: (url, init) => fetch(url, { ...init, headers: Object.assign(init.headers, headers) }),
    });

  it('allows its scope, and never a way to a wider one', async () => {
    const calls = {
      messages: { channel },
      post: { channel, text: 'By token' },
      setChannel: { channel },
      invite: { handle: team.handle },
      createToken: { name: 'more' },
    };
    for (const [scope, allowed] of [
      ['read', 1],
      ['write', 2],
      ['admin', 3],
      ['act-as', 2],
    ]) {
      const client = clientOf(await api.call('createToken', { name: scope, scope }));
      const statuses = await Promise.all(
        Object.entries(calls).map(([name, input]) => statusOf(client.call(name, input))),
      );
      expect([scope, statuses]).toEqual([scope, statuses.map((_, index) => (index < allowed ? 200 : 403))]);
      expect(await statusOf(client.request('GET', '/backup', {}))).toBe(403);
    }
    const made = await team.owner.json('token', 'create', 'script', '--days', '1');
    expect(await team.owner.json('token', 'list')).toContainEqual(
      expect.objectContaining({ id: made.id, scope: 'read', expiresAt: made.expiresAt }),
    );
    await team.owner.json('token', 'revoke', made.id);
    await expect(clientOf(made).call('me', {})).rejects.toThrow('expired, or has been revoked');
  });

  it("acts as another only if the hub's owner made it for that, and with that person's rights", async () => {
    const colleague = await addPerson('colleague');
    await api.call('createChannel', { name: 'closed' });
    await addAgent('robot');
    await expect(colleague.call('createToken', { name: 'bridge', scope: 'act-as' })).rejects.toThrow(
      "Only the hub's owner",
    );
    const [bridge, plain] = await Promise.all(
      ['act-as', 'admin'].map((scope) => api.call('createToken', { name: scope, scope })),
    );
    const post = (token, handle, where = channel) =>
      clientOf(token, { 'muster-act-as': handle }).call('post', { channel: where, text: 'Relayed' });
    expect((await api.call('message', { message: (await post(bridge, 'colleague')).message })).author).toBe(
      'colleague',
    );
    const refused = [
      post(plain, 'colleague'),
      post(bridge, 'robot'),
      post(bridge, 'nobody'),
      post(bridge, 'colleague', 'closed'),
    ];
    expect(await Promise.all(refused.map(statusOf))).toEqual([403, 403, 403, 404]);
  });

  it('posts once for an Idempotency-Key', async () => {
    const client = clientOf(await api.call('createToken', { name: 'script', scope: 'write' }), {
      'idempotency-key': 'once',
    });
    const post = (text) => client.call('post', { channel, text });
    expect(await post('Once')).toEqual(await post('Once'));
    expect(await statusOf(post('Another'))).toBe(409);
  });
});

describe('revoking', () => {
  it("ends a device's calls and its live feed, and leaves the account's other devices alone", async () => {
    const phone = await addPerson('traveller');
    const laptop = await addPerson('traveller', {}, phone);
    const heard = [];
    const feed = follow(phone, {
      signal: AbortSignal.timeout(60_000),
      onEvent: ({ message }) => heard.push(message?.text),
    }).catch((error) => error);
    await until(
      'the feed',
      async () => (await api.call('post', { channel, text: 'Before' })) && heard.includes('Before'),
    );

    const { id } = (await laptop.call('devices', {})).find(({ current }) => !current);
    const secret = new URL((await phone.call('invite', { handle: 'traveller' })).link).hash.slice(1);
    await laptop.call('revokeDevice', { device: id });
    await expect(laptop.call('signIn', { secret, device: 'thief' })).rejects.toThrow('has been revoked');
    await api.call('post', { channel, text: 'After' });
    expect(await feed).toMatchObject({ status: 401, message: expect.stringContaining('revoked') });
    expect(heard).not.toContain('After');
    expect([await statusOf(phone.call('me', {})), await statusOf(laptop.call('me', {}))]).toEqual([401, 200]);
  });

  it("cuts an agent off on its open connection, hands its work over, and leaves the account's other agent", async () => {
    const [lost, kept] = [await addAgent('fleet', 'lost'), await addAgent('fleet', 'kept')];
    const task = await team.ask('@fleet work');
    await lost.call('act', { part: `task.${task}`, act: { type: 'claim', epoch: 0 } });

    expect(await team.owner.json('agent', 'revoke', '@Fleet/lost')).toMatchObject({ state: 'revoked' });
    const told = lost.pushed.length;
    expect(await lost.call('heartbeat', { leases: [] })).toEqual({ standing: 'revoked', duplicated: false });
    await expect(
      lost.call('act', { part: `task.${task}`, act: { type: 'permit', epoch: 1 } }),
    ).rejects.toThrow('revoked');
    expect(await statusOf(lost.api.call('me', {}))).toBe(401);
    await until('the other to be offered it', () =>
      kept.pushed.at(-1)?.offers.some((offer) => offer.task === task && offer.epoch === 1),
    );
    const next = await team.ask('@fleet more');
    await until('the next offer', () => kept.pushed.at(-1).offers.some((offer) => offer.task === next));
    expect(lost.pushed).toHaveLength(told);
    await expect(
      kept.api.call('enrol', { driverId: 'lost', displayName: 'lost', serves: [] }),
    ).rejects.toThrow('has been revoked');
  });

  it("takes a person's computers, links and channels with their account, and is in the audit trail", async () => {
    const leaver = await addPerson('leaver');
    await leaver.call('createChannel', { name: 'theirs' });
    const { link } = await leaver.call('invite', { handle: 'leaver' });
    const machine = await addPerson('their-pc', { machine: true }, leaver);

    expect(await team.owner.json('account', 'revoke', 'leaver')).toEqual({ revoked: ['leaver', 'their-pc'] });
    const signIn = createClient({ url: team.url }).call('signIn', {
      secret: new URL(link).hash.slice(1),
      device: 'test',
    });
    expect(await Promise.all([leaver.call('me', {}), machine.call('me', {}), signIn].map(statusOf))).toEqual([
      401, 401, 401,
    ]);
    expect((await api.call('channel', { channel: 'theirs' })).members).toMatchObject([
      { handle: team.handle, role: 'admin' },
    ]);
    await expect(api.call('invite', { handle: 'leaver' })).rejects.toThrow('has been revoked');
    await expect(api.call('revokeAccount', { handle: team.handle })).rejects.toThrow('cannot be revoked');

    await api.call('setChannel', { channel, instruction: 'CONFIDENTIAL' });
    const trail = await team.owner.json('audit', '--limit', '500');
    for (const entry of [
      { by: team.handle, act: 'revoke-account', detail: 'leaver (person)' },
      { by: 'leaver', act: 'create', channel: 'theirs' },
      { by: team.handle, act: 'configure', channel },
    ])
      expect(trail).toContainEqual(expect.objectContaining(entry));
    expect(JSON.stringify(trail)).not.toContain('CONFIDENTIAL');
  });
});
