import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { follow } from '../../src/client/feed.ts';
import { ROUTES } from '../../src/protocol/routes.ts';
import { signInOf, startTeam, until } from '../support/team.ts';

let team, api, member, computer, machine;
const channel = 'general';
const secretOf = (link) => new URL(link).hash.slice(1);
const refusal = (promise) =>
  promise.then(
    () => null,
    ({ status, message }) => `${status} ${message}`,
  );
const post = (text, more = {}, client = api) => client.call('post', { channel, text, ...more });

beforeAll(async () => {
  team = await startTeam({ node: false });
  ({ api } = team);
  member = (await team.addPerson('member')).api;
  computer = await team.addComputer('build', 'laptop');
  machine = createClient({ url: team.url, token: signInOf(computer).node.token });
});
afterAll(() => team?.close());

describe('signing in', () => {
  const redeem = (link, device = 'test') =>
    createClient({ url: team.url }).call('signIn', { secret: secretOf(link), device });

  it('is needed for every call but the description, the page and signing in', async () => {
    for (const [name, [method, path]] of Object.entries(ROUTES).filter(([name]) => name !== 'signIn')) {
      const response = await fetch(`${team.url}/api${path.replace(/\{\w+\}/g, 'x')}`, {
        method,
        headers: { authorization: 'Bearer wrong' },
      });
      expect([name, response.status]).toEqual([name, 401]);
    }
    expect((await fetch(`${team.url}/api/events`)).status).toBe(401);
    const { paths } = await (await fetch(`${team.url}/api/openapi.json`)).json();
    for (const [method, path] of Object.values(ROUTES))
      expect(paths[path][method.toLowerCase()].summary).toBeTruthy();
    expect((await fetch(`${team.url}/c/general`)).headers.get('content-security-policy')).toContain(
      "default-src 'none'; script-src 'self'",
    );
  });

  it('works once with a link, however many race for it', async () => {
    const { link } = await api.call('invite', { handle: 'racer' });
    const outcomes = await Promise.all(Array.from({ length: 8 }, () => refusal(redeem(link))));
    expect(outcomes.filter((outcome) => outcome === null)).toHaveLength(1);
    expect(outcomes.find(Boolean)).toMatch(/^401 This link has been used/);
  });

  it("does not spend a computer's link in a browser", async () => {
    const { link } = await api.call('invite', { handle: 'build' });
    expect(await refusal(redeem(link, 'browser'))).toMatch(/muster join/);
    expect((await redeem(link)).account).toMatchObject({ kind: 'machine', owner: team.handle });
  });

  it("gives an existing account's link only to itself, its owner and the hub's owner", async () => {
    await member.call('createChannel', { name: 'theirs' });
    expect(await refusal(member.call('invite', { handle: team.handle }))).toMatch(/^403/);
    expect(await refusal(member.call('invite', { handle: 'build', machine: true }))).toMatch(/^403/);
    expect(await member.call('invite', { handle: 'racer', channels: ['theirs'] })).toEqual({ link: null });
    expect(await refusal(machine.call('invite', { handle: 'new' }))).toMatch(/^403/);
    for (const [client, handle] of [
      [member, 'member'],
      [api, 'member'],
    ])
      expect((await client.call('invite', { handle })).link).toMatch(/#/);
  });

  it('lets a member bring a computer, but not a person', async () => {
    expect((await member.call('invite', { handle: 'their-pc', machine: true })).link).toMatch(/#/);
    expect(await refusal(member.call('invite', { handle: 'friend' }))).toMatch(/^403 Only an admin/);
    expect(await refusal(api.call('invite', { handle: 'Anyone' }))).toMatch(/reserved/);
  });

  it("gives bus credentials only for the account's own agents, and only to a node of its own age", async () => {
    const request = { agent: computer.agent, publicKey: `U${'A'.repeat(55)}`, protocol: 1 };
    expect(await refusal(member.call('connect', request))).toMatch(/^403/);
    expect(await refusal(machine.call('connect', { ...request, protocol: 0 }))).toMatch(/node is too old/);
    expect(await refusal(machine.call('connect', { ...request, protocol: 99 }))).toMatch(/hub is too old/);
  });
});

describe('what a member sees', () => {
  it('leaves out the instructions, and the channels that they are not in', async () => {
    await api.call('setChannel', { channel, instruction: 'CONFIDENTIAL rule' });
    await api.call('addProject', { channel, tag: 'talk', prefix: 'CONFIDENTIAL prefix' });
    await api.call('createChannel', { name: 'closed' });
    await api.call('setChannel', { channel: 'closed', enabled: true });
    await computer.json('node', 'serve', 'closed');
    await api.call('addToRoster', { channel: 'closed', agent: 'build/laptop' });
    const hidden = await api.call('post', {
      channel: 'closed',
      text: '@build CONFIDENTIAL\n!think CONFIDENTIAL thought',
    });
    const task = await team.ask('@build [talk] hello');
    await Promise.all([team.reaches(task, 'done'), team.reaches(hidden.task, 'done')]);

    async function allOf(client) {
      const events = [];
      const watching = new AbortController();
      const following = follow(client, {
        after: 0,
        signal: watching.signal,
        onEvent: (event) => events.push(event),
      });
      await until('the feed', () =>
        events.some(({ message }) => message?.task?.id === task && message.task.state === 'done'),
      );
      watching.abort();
      await following;
      const reads = [
        client.call('channel', { channel }),
        client.call('messages', { channel }),
        client.call('tasks', {}),
        client.call('me', {}),
      ];
      return JSON.stringify([events, await Promise.all(reads)]);
    }
    expect(await allOf(member)).not.toMatch(/CONFIDENTIAL|closed/);
    expect(await allOf(api)).toMatch(/@build CONFIDENTIAL.*CONFIDENTIAL rule.*CONFIDENTIAL prefix/);

    for (const name of ['task', 'diff', 'stop', 'retry'])
      expect(await refusal(member.call(name, { task: hidden.task }))).toMatch(/^404/);
    expect(await refusal(member.call('post', { channel: 'closed', text: 'hello' }))).toMatch(/^404/);
    expect(await refusal(post('hello', { replyTo: hidden.message }, member))).toMatch(/^404/);
    expect(await refusal(member.call('setChannel', { channel, enabled: false }))).toMatch(/^403/);
  });
});

describe('posting', () => {
  it('makes one message and one task of a key that is sent many times at once', async () => {
    const answers = await Promise.all(Array.from({ length: 5 }, () => post('@build once', { key: 'same' })));
    await team.reaches(answers[0].task, 'done');
    answers.push(await post('@build once', { key: 'same' }));
    expect(new Set(answers.map((answer) => JSON.stringify(answer))).size).toBe(1);
    const { messages } = await api.call('messages', { channel });
    expect(
      messages
        .filter(({ id, replyTo }) => [id, replyTo].includes(answers[0].message))
        .map(({ kind }) => kind),
    ).toEqual(['text', 'card']);
    expect(await refusal(post('other text', { key: 'same' }))).toMatch(/^409/);
  });

  it.each(['**@build**', '@Build,', '@build\u00A0hello', '请@build修复', '@build\r\nhello'])(
    'takes %j as a mention',
    async (text) => {
      expect((await team.reaches((await post(text)).task, 'done')).result).toBe('puppet: done');
    },
  );

  it.each(['@member hello', 'write to me@build.example', '`@build`', '> @build', '@unknown'])(
    'takes %j as chat',
    async (text) => {
      expect(await post(text)).toMatchObject({ task: null, refused: null });
    },
  );

  it("starts and steers nothing with a machine account's message, and says why", async () => {
    expect((await post('@build hello', {}, machine)).refused).toMatch(/only people start tasks/);
    const task = await team.ask('@build\n!hang');
    const { message } = await api.call('task', { task });
    expect(await post('do this', { replyTo: message }, machine)).toMatchObject({
      steers: null,
      refused: expect.stringMatching(/steer nothing/),
    });
    await api.call('stop', { task });
  });

  it('starts nothing with a result that mentions an agent', async () => {
    const task = await team.reaches(await team.ask('@build\n!sh echo @build @anyone again'), 'done');
    await post('after it');
    expect((await api.call('tasks', { limit: 1 })).tasks[0].id).toBe(task.id);
  });

  it('steers with a reply, chats with one that mentions only a person, and shows what became of it', async () => {
    const task = await team.ask('@build\n!sh true\n!hang');
    const { message } = await team.reaches(task, 'working');
    const [toOriginal, toCard] = [
      await post('@build one', { replyTo: message }, member),
      await team.reply(task, 'two'),
    ];
    expect([toOriginal.steers, toCard.steers, toOriginal.task]).toEqual([task, task, null]);
    expect((await team.reply(task, '@member look')).steers).toBeNull();
    const receipts = async () =>
      (await api.call('messages', { channel, limit: 3 })).messages.map(({ steering }) => steering);
    expect(await receipts()).toEqual(['pending', 'pending', null]);
    await api.call('stop', { task });
    expect(await receipts()).toEqual(['missed', 'missed', null]);
    expect(await team.reply(task, 'too late')).toMatchObject({ steers: null, task: null });
  });

  it('refuses the reply after the 200th', async () => {
    const task = await team.ask('@build\n!hang');
    const { message } = await api.call('task', { task });
    for (let count = 0; count < 200; count++) await post(`reply ${count}`, { replyTo: message });
    expect(await refusal(post('one more', { replyTo: message }))).toMatch(/^413 .*limit of 200 replies/);
    await api.call('stop', { task });
  });

  it('runs a task again in a project', async () => {
    const first = await team.reaches(await team.ask('@build [tlak] hello'), 'done');
    const { task } = await api.call('rerun', { task: first.id, project: 'talk' });
    expect(await team.reaches(task, 'done')).toMatchObject({ project: 'talk' });
  });

  it.each([
    ['is empty', { text: ' \n' }, /^400 A message cannot be empty/],
    ['is too long', { text: 'é'.repeat(32 * 1024 + 1) }, /^400 .*64 KiB/],
    ['is far too long', { text: 'x'.repeat(2 ** 21) }, /^413 .*64 KiB/],
    ['has an unknown field', { text: 'hello', reply_to: 'x' }, /^400 .*reply_to/],
    ['names a subject for a channel', { text: 'hello', channel: 'general.>' }, /^400 A channel name/],
  ])('refuses a message that %s', async (_, fields, reason) => {
    expect(await refusal(api.call('post', { channel, ...fields }))).toMatch(reason);
  });

  it('pages back through history without a gap', async () => {
    const all = (await api.call('messages', { channel, limit: 500 })).messages;
    const paged = [];
    for (let more = true; more;) {
      const page = await api.call('messages', { channel, limit: 37, before: paged[0]?.order });
      paged.unshift(...page.messages);
      ({ more } = page);
    }
    expect(paged.map(({ id }) => id)).toEqual(all.map(({ id }) => id));
    expect(paged.length).toBeGreaterThan(200);
  });
});
