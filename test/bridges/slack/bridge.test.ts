// The built bridge with Slack's own libraries, between a fake of Slack and a real hub. The tests build on each other.

import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request as send } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createClient } from '../../../src/client/client.ts';
import { failure } from '../../cli/support.ts';
import { bareAgent } from '../../support/line.ts';
import { FINISHED } from '../../support/story.ts';
import { signInOf, startTeam, until } from '../../support/team.ts';
import { BOT, startFakeSlack, TOKENS } from './fake-slack.ts';

const channel = 'general';
const [HERE, PRIVATE] = ['C000000001', 'C000000002'];
const [OWNER, MEMBER, GUEST, UNKNOWN] = ['U000000001', 'U000000002', 'U000000003', 'U000000004'];
let team, api, agent, member, slack, computer, bridge;

/** Between the bridge and the hub. While `withholds` is set, the bridge gets no answer to a post. */
let withholds = false;
const relay = createServer((request, response) => {
  const { method, headers, url } = request;
  const onward = send(`${team.url}${url}`, { method, headers }, (answer) => {
    if (!withholds || !url.endsWith('/messages'))
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
  });
  request.pipe(onward.on('error', () => response.destroy()));
  response.on('close', () => onward.destroy());
});

async function addPerson(handle) {
  const secret = new URL((await api.call('invite', { handle })).link).hash.slice(1);
  const { token } = await createClient({ url: team.url }).call('signIn', { secret, device: 'test' });
  return createClient({ url: team.url, token });
}
const startBridge = () => (bridge = computer.start('slack', 'start')).says(/The bridge is ready: Example/);
const history = async (name = channel) =>
  (await api.call('messages', { channel: name, limit: 500 })).messages;
const arrived = (text) => until(text, async () => (await history()).find((each) => each.text.includes(text)));
const tasksOf = async (text) =>
  (await api.call('tasks', {})).tasks.filter(({ title }) => title.includes(text));
const taskOf = (text) => until(text, async () => (await tasksOf(text))[0]);
const shown = (text, where = HERE, thread?) =>
  until(text, () => slack.posted(where, thread).find((each) => each.text.includes(text)));
const whispered = (user, text) =>
  until(text, () => slack.whispers.some((each) => each.user === user && each.text.includes(text)));

/** Has the agent take a task, and gives the way to report on it. */
async function take({ id }) {
  const act = async (what) =>
    expect((await agent.call('act', { part: `task.${id}`, act: what })).refused).toBeNull();
  await act({ type: 'claim', epoch: 0 });
  let first = 1;
  return (report) => act({ type: 'report', epoch: 1, first: first++, reports: [report] });
}

beforeAll(async () => {
  [team, slack] = await Promise.all([startTeam({ node: false }), startFakeSlack()]);
  ({ api } = team);
  agent = await bareAgent(team, 'build');
  member = await addPerson('member');
  await addPerson('guest');
  await api.call('setChannel', { channel, instruction: 'CONFIDENTIAL' });
  await api.call('addProject', { channel, tag: 'core', prefix: 'CONFIDENTIAL', suffix: 'CONFIDENTIAL' });
  slack.members = { [HERE]: [OWNER, MEMBER, GUEST, UNKNOWN], [PRIVATE]: [OWNER] };
  slack.users[GUEST] = { is_restricted: true };

  await once(relay.listen(0, '127.0.0.1'), 'listening');
  computer = team.scratch.installation('bridge', { MUSTER_SLACK_API: `${slack.url}/api/` });
  mkdirSync(computer.home);
  const signIn = { ...signInOf(team.owner), url: `http://127.0.0.1:${relay.address().port}` };
  writeFileSync(path.join(computer.home, 'sign-in.json'), JSON.stringify(signIn));
});
afterAll(async () => {
  await agent?.close();
  await team?.close();
  slack?.close();
  relay.close().closeAllConnections();
});

it('takes its tokens as people save them, and says which is missing or refused', async () => {
  const setUp = (input) => computer.exec(['slack', 'setup', '--file'], { input });
  expect(await setUp(TOKENS.app)).toMatchObject(failure(1, 'xoxb-'));
  await setUp(`xapp-wrong ${TOKENS.bot}`);
  expect(await computer.exec(['slack', 'start'])).toMatchObject(failure(1, 'invalid_auth'));
  await setUp(`\uFEFFBOT="${TOKENS.bot}"\r\nAPP="${TOKENS.app}"\r\n`);
  await startBridge();
  expect((await api.call('devices', {})).filter(({ scope, revoked }) => scope && !revoked)).toHaveLength(1);
});

it("maps a person once they say so on both sides, or on the word of the hub's owner", async () => {
  expect(await team.owner.json('slack', 'map', OWNER.toLowerCase())).toMatchObject({ state: 'mapped' });
  await api.call('mapSlackUser', { handle: 'guest', slackUser: GUEST });
  const claim = async (slackUser) =>
    (await member.call('mapSlackUser', { handle: 'member', slackUser })).people;

  expect(await claim(OWNER)).toMatchObject([{ handle: 'member', state: 'pending' }]);
  await expect(member.call('confirmSlack', { slackId: OWNER })).rejects.toThrow('Only the bridge');
  await slack.say(MEMBER, `D${MEMBER}`, 'I am member');
  await shown('does not know who you are', `D${MEMBER}`);
  await slack.say(OWNER, `D${OWNER}`, 'Hello');
  await shown(`You are ${team.handle} `, `D${OWNER}`);

  await claim(MEMBER);
  await slack.say(MEMBER, `D${MEMBER}`, 'I’m @Member.');
  await shown('You are member ', `D${MEMBER}`);
});

it('links a Slack channel once its admin has written there, and to one channel only', async () => {
  await member.call('createChannel', { name: 'prying' });
  await member.call('setMember', { channel: 'prying', handle: team.handle });
  await member.call('linkSlack', { channel: 'prying', slackChannel: PRIVATE });
  await member.call('post', { channel: 'prying', text: 'Let me in' });
  await slack.say(OWNER, PRIVATE, `<@${BOT}> private words`);
  await whispered(OWNER, 'No Muster channel is linked here');
  expect(await history('prying')).toMatchObject([{ text: 'Let me in' }]);

  const address = `https://example.slack.com/archives/${HERE}`;
  expect(await team.owner.json('slack', 'link', '#general', address)).toMatchObject({ state: 'pending' });
  await slack.say(OWNER, HERE, 'Only a reply', { thread_ts: '1.000000' });
  await slack.say(OWNER, HERE, 'First words');
  expect(await arrived('First words')).toMatchObject({ author: team.handle });
  expect(await history()).not.toContainEqual(expect.objectContaining({ text: 'Only a reply' }));
  await shown('now linked to #general');
  await expect(member.call('linkSlack', { channel: 'prying', slackChannel: HERE })).rejects.toThrow(
    'another channel',
  );
  expect(slack.posted(PRIVATE)).toEqual([]);
});

it('takes a mention to a finished card, through a redelivery, steering and a 429', async () => {
  const files = [slack.file('build.log', 'It broke'), { name: 'elsewhere', url_private: `${team.url}/file` }];
  const mention = await slack.say(MEMBER, HERE, `<@${BOT}> [core] fix a &lt; b`, {
    subtype: 'file_share',
    files,
  });
  await slack.deliver(mention, 1);
  const task = await taskOf('fix a < b');
  expect(task).toMatchObject({ requester: 'member', project: 'core' });
  const { attachments } = await arrived('fix a < b');
  expect(attachments).toMatchObject([{ name: 'build.log' }]);
  expect(Buffer.from(await api.download({ attachment: attachments[0].id })).toString()).toBe('It broke');
  await whispered(MEMBER, 'Files left behind: 1');
  await shown('Waiting', HERE, mention.ts);

  const report = await take(task);
  await slack.say(MEMBER, HERE, 'Use tabs', { thread_ts: mention.ts });
  expect(await arrived('Use tabs')).toMatchObject({ author: 'member', steering: 'pending' });
  await report({ type: 'steered', upTo: 1 });

  let limited;
  slack.next['chat.update'] = (response) => {
    limited = slack.calls.length;
    response.writeHead(429, { 'retry-after': '2' }).end();
  };
  for (let step = 1; step <= 20; step++) await report({ type: 'milestone', text: `Step ${step}` });
  await report({ ...FINISHED, result: '**Fixed** <!channel> <@U000000001>' });
  const card = await shown('Done', HERE, mention.ts);
  expect(card.text).toContain('*Fixed* &lt;!channel&gt; &lt;@U000000001&gt;');
  expect(slack.posted(HERE, mention.ts)).toEqual([card]);
  expect(await tasksOf('fix a < b')).toHaveLength(1);

  const updates = slack.calls.slice(limited - 1).filter(({ name }) => name === 'chat.update');
  const gaps = updates.slice(1).map(({ at }, index) => at - updates[index].at);
  expect(gaps[0]).toBeGreaterThan(1990);
  expect(Math.min(...gaps)).toBeGreaterThan(1200);
  expect(updates.map(({ fields }) => [fields.parse, fields.link_names])).toContainEqual(['none', 'false']);
});

it('starts nothing for bots, guests, strangers, edits, or those whom the hub would not let', async () => {
  const text = `<@${BOT}> unwanted`;
  await slack.say(MEMBER, HERE, text, { bot_id: 'B2' });
  await slack.say(MEMBER, HERE, text, { subtype: 'message_changed' });
  await slack.say(GUEST, HERE, text);
  await slack.say(UNKNOWN, HERE, text);
  slack.users.W000000005 = { team_id: 'T000000002' };
  await slack.say('W000000005', HERE, text);
  await whispered('W000000005', 'other organisations');
  await whispered(GUEST, 'no messages from guests');
  await whispered(UNKNOWN, `muster slack map ${UNKNOWN}`);
  await api.call('removeMember', { channel, handle: 'member' });
  await slack.say(MEMBER, HERE, text);
  await whispered(MEMBER, 'member is in no channel #general');
  await api.call('setMember', { channel, handle: 'member' });
  expect(JSON.stringify(await history())).not.toContain('unwanted');
});

it('reads what it missed during a disconnect', async () => {
  const { connections } = slack;
  slack.write(MEMBER, HERE, `<@${BOT}> during the gap`);
  slack.sockets()[0].send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
  await taskOf('during the gap');
  expect(slack.connections).toBe(connections + 1);
  await shown('Waiting', HERE, slack.messages.find(({ text }) => text.includes('during the gap')).ts);
});

it('loses and doubles nothing when it is killed with a message at each stage', async () => {
  const ask = (text) => slack.event(MEMBER, HERE, `<@${BOT}> @build ${text}`);
  slack.next['chat.postMessage'] = (_, answer) => answer();
  const unansweredBySlack = await slack.say(MEMBER, HERE, `<@${BOT}> stage one`);
  await shown('Waiting', HERE, unansweredBySlack.ts);
  withholds = true;
  // These two are not in the history, so only the bridge's own state has them.
  const unansweredByHub = await slack.deliver(ask('stage two'));
  await taskOf('stage two');
  const justArrived = await slack.deliver(ask('stage three'));
  await bridge.end('SIGKILL');
  withholds = false;

  const whileAway = slack.write(MEMBER, HERE, `<@${BOT}> stage four`);
  slack.write(MEMBER, HERE, 'A reply meanwhile', { thread_ts: unansweredBySlack.ts });
  const report = await take(await taskOf('stage one'));
  await report({ type: 'milestone', text: 'Went on meanwhile' });
  await startBridge();

  expect(await arrived('A reply meanwhile')).toMatchObject({ steering: 'pending' });
  await shown('Went on meanwhile', HERE, unansweredBySlack.ts);
  await shown('Waiting', HERE, whileAway.ts);
  for (const { ts } of [unansweredBySlack, unansweredByHub, justArrived, whileAway])
    expect(slack.posted(HERE, ts)).toHaveLength(1);
  expect((await api.call('tasks', {})).tasks.map(({ title }) => title).toSorted()).toEqual([
    expect.stringContaining('fix a < b'),
    '@anyone during the gap',
    '@anyone stage four',
    '@anyone stage one',
    '@build stage three',
    '@build stage two',
  ]);
  expect(slack.posted(HERE).filter(({ text }) => text.includes('stage '))).toEqual([]);
});

it('mirrors what people write in Muster with its files, but nothing view-once and no instruction', async () => {
  const attachments = [
    (await member.upload({ channel, name: 'ONCE.txt', viewOnce: true }, 'ONCE')).id,
    (await member.upload({ channel, name: 'notes.txt' }, 'For everyone')).id,
  ];
  const { message } = await member.call('post', { channel, text: 'See these', attachments });
  const { ts } = await shown('*member*\nSee these');
  await until('the upload', () => slack.uploads[0]?.channel_id);
  expect(slack.uploads).toMatchObject([
    { filename: 'notes.txt', channel_id: HERE, thread_ts: ts, body: expect.stringContaining('For everyone') },
  ]);
  expect((await api.call('message', { message })).attachments[0].openedBy).toEqual([]);
  expect(JSON.stringify(slack.calls)).not.toMatch(/ONCE|CONFIDENTIAL/);
});

it('sends a direct message to whom a notice mentions, also with no link, and mirrors no more then', async () => {
  await api.call('setChannel', { channel, notify: ['member'] });
  await api.call('unlinkSlack', { channel });
  const before = slack.posted(HERE).length;
  const schedule = { every: 'day', at: '3am', zone: 'UTC', from: '2099-01-01', text: 'Tidy up' };
  await api.call('addSchedule', { channel, name: 'nightly', ...schedule });
  const report = await take({ id: (await api.call('runSchedule', { channel, name: 'nightly' })).task });
  await report({ type: 'gave-up', cause: 'fatal', reason: 'No model <!here>' });
  expect((await shown('No model &lt;!here&gt;', `D${MEMBER}`)).text).toMatch(/^#general: /);
  expect(slack.posted(`D${OWNER}`)).toHaveLength(1);
  expect(slack.posted(HERE)).toHaveLength(before);
});

it('carries nothing for an admin who has left the Slack channel', async () => {
  await slack.say(MEMBER, PRIVATE, 'Just before leaving');
  await bridge.says(/The link of #prying carries nothing/);
  expect((await member.call('slack', {})).links).toMatchObject([{ channel: 'prying', state: 'linked' }]);
  await member.call('post', { channel: 'prying', text: 'Still here?' });
  slack.whispers.length = 0;
  await slack.say(OWNER, PRIVATE, `<@${BOT}> more private words`);
  await whispered(OWNER, 'No Muster channel is linked here');
  expect(await history('prying')).toMatchObject([{ text: 'Let me in' }, { text: 'Still here?' }]);
  expect(slack.posted(PRIVATE)).toEqual([]);
});

it("ends with the cause when its token is revoked, and has kept Slack's tokens to itself", async () => {
  const seen = [
    readFileSync(`/proc/${bridge.child.pid}/cmdline`, 'utf8'),
    await (await api.request('GET', '/backup', {})).text(),
  ];
  const { id } = (await api.call('devices', {})).find(
    ({ name, revoked }) => name === 'Slack bridge' && !revoked,
  );
  await api.call('revokeDevice', { device: id });
  expect(await bridge.exited).toBe(1);
  expect(bridge.output()).toContain('muster slack setup');
  expect([...seen, bridge.output()].join()).not.toContain('made-up');
});
