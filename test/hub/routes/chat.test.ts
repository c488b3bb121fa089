// Attachments, members, unread counts and search, on a real hub.

import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createClient } from '../../../src/client/client.ts';
import { failure, printed } from '../../cli/support.ts';
import { signInOf, startTeam, until } from '../../support/team.ts';

const MIB = 1024 ** 2;
const channel = 'general';
let team, api, member, outsider, computer, machine;

beforeAll(async () => {
  team = await startTeam({ node: false });
  ({ api } = team);
  await api.call('createChannel', { name: 'side' });
  [member, outsider, computer] = await Promise.all([
    team.addPerson('member'),
    team.addPerson('outsider', ['side']),
    team.addComputer('build', 'laptop'),
  ]);
  machine = createClient({ url: team.url, token: signInOf(computer).node.token });
});
afterAll(() => team?.close());

const post = (text, more = {}, client = api) => client.call('post', { channel, text, ...more });
const newest = async () => (await api.call('messages', { channel, limit: 1 })).messages[0];
const headers = () => ({ authorization: `Bearer ${signInOf(team.owner).person.token}` });

describe('an attachment', () => {
  it('of the full 25 MiB comes back byte for byte, to members alone', async () => {
    const bytes = randomBytes(25 * MIB);
    writeFileSync(path.join(team.owner.userHome, 'Größe 100%.bin'), bytes);
    await team.owner.json('say', channel, '', '--attach', 'Größe 100%.bin');
    const [{ id, name, size }] = (await newest()).attachments;
    expect([name, size]).toEqual(['Größe 100%.bin', 25 * MIB]);

    await member.json('download', id, 'copy');
    expect(readFileSync(path.join(member.userHome, 'copy')).equals(bytes)).toBe(true);
    expect(await member.exec(['download', id, 'copy'])).toMatchObject(failure(1, 'copy exists'));
    expect(await outsider.exec(['download', id, 'copy'])).toMatchObject(failure(1, 'There is no attachment'));
    expect(existsSync(path.join(outsider.userHome, 'copy'))).toBe(false);
    await expect(outsider.api.call('post', { channel: 'side', text: '', attachments: [id] })).rejects.toThrow(
      /cannot be posted/,
    );
  });

  it('is refused past its limits, whether or not its size is announced, and nothing is posted', async () => {
    const before = await newest();
    const file = path.join(team.owner.userHome, 'large');
    writeFileSync(file, '');
    truncateSync(file, 25 * MIB + 1);
    expect(await team.owner.exec(['say', channel, 'here', '--attach', file])).toMatchObject(
      failure(1, 'limit of 25 MiB'),
    );
    const body = new Blob([readFileSync(file)]).stream();
    const response = await fetch(`${team.url}/api/channels/general/attachments?name=large`, {
      method: 'POST',
      headers: headers(),
      body,
      duplex: 'half',
    });
    expect([response.status, (await response.json()).error]).toEqual([
      413,
      expect.stringContaining('25 MiB'),
    ]);
    const { id } = await api.upload({ channel, name: 'empty' }, '');
    await expect(post('here', { attachments: Array(11).fill(id) })).rejects.toThrow(/at most 10 attachments/);
    expect(await newest()).toEqual(before);
  });

  it("is never served as a page, and is nobody else's until it is posted", async () => {
    const { id } = await api.upload({ channel, name: 'C:\\tmp\\"x\r\n.svg' }, '<svg onload="alert(1)"/>');
    const response = await fetch(`${team.url}/api/attachments/${id}`, { headers: headers() });
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': "attachment; filename*=UTF-8''%22x.svg",
      'x-content-type-options': 'nosniff',
    });
    await expect(member.api.download({ attachment: id })).rejects.toThrow(/no attachment/);
    await expect(post('mine', { attachments: [id] }, member.api)).rejects.toThrow(/cannot be posted/);
  });

  it('that is view-once opens once for each person and for no agent, and is then deleted', async () => {
    const { id: attachment } = await api.upload({ channel, name: 'code.txt', viewOnce: true }, '4711');
    await post('once', { attachments: [attachment] });
    await expect(post('again', { attachments: [attachment] })).rejects.toThrow(/cannot be posted/);
    await expect(machine.download({ attachment, once: true })).rejects.toThrow(/No agent/);
    await expect(member.api.download({ attachment })).rejects.toThrow(/view-once/);

    const tries = await Promise.allSettled([1, 2, 3].map(() => api.download({ attachment, once: true })));
    expect(tries.flatMap(({ value }) => (value ? Buffer.from(value).toString() : []))).toEqual(['4711']);
    expect(await printed(member, 'download', attachment, '-', '--once')).toBe('4711');
    expect((await newest()).attachments).toMatchObject([
      { openedBy: [team.handle, 'member'], deleted: true },
    ]);
  });
});

it("counts what is unread, without one's own, and which of it is a mention", async () => {
  const counts = async () => (await member.api.call('me', {})).channels[0];
  await member.api.call('markRead', { channel });
  await post('My own.', {}, member.api);
  for (const text of ['One.', '**@Member**, two.', 'Not `@member`.']) await post(text);
  expect(await counts()).toMatchObject({ unread: 3, mentions: 1 });
  expect(await member.json('log', channel, '--unread', '--limit', '3')).toMatchObject([
    {},
    { text: 'One.' },
    { mentions: ['member'] },
  ]);
  await member.api.call('markRead', { channel, upTo: 1 });
  expect(await counts()).toMatchObject({ unread: 1, mentions: 0 });
});

it('lets authors edit, which starts nothing', async () => {
  const { message } = await post('A tpyo.', { key: 'edited' });
  await expect(member.api.call('editMessage', { message, text: 'Mine.' })).rejects.toThrow(
    /only what you wrote/,
  );
  expect(await team.owner.json('edit', message, '@build a typo.')).toMatchObject({
    text: '@build a typo.',
    edited: true,
  });
  expect(await post('A tpyo.', { key: 'edited' })).toMatchObject({ message, task: null });
  expect((await api.call('tasks', {})).tasks).toEqual([]);
});

it("finds messages and results in one's own channels, and never an instruction", async () => {
  const found = async (query, client = member.api) =>
    (await client.call('search', { query })).messages.map(({ text }) => text.slice(0, 24));
  await api.call('setChannel', { channel, instruction: 'Mind the aardvark.' });
  await api.call('post', { channel: 'side', text: 'Café elsewhere' });
  for (const text of ['The café opens', '请修复登录页面', 'opens the café']) await post(text);
  await team.reaches(await team.ask('@build !sh seq 1 300; echo pan""golin'), 'done');

  expect(await found('CAFE')).toEqual(['opens the café', 'The café opens']);
  expect(await found('"café opens"')).toEqual(['The café opens']);
  expect(await found('登录')).toEqual(['请修复登录页面']);
  expect(await found('pangol*')).toEqual([expect.stringMatching(/^done: puppet/)]);
  expect(await found('cafe', outsider.api)).toEqual(['Café elsewhere']);
  for (const query of ['aardvark', 'tpyo', '" OR channel : (', 'cafe) OR (elsewhere', '*'])
    expect(await found(query, api), query).toEqual([]);
  expect(await printed(member, 'search', 'typo')).toContain('@build a typo.');
});

it('keeps a last admin, and removes a member with their computers, whose work there ends', async () => {
  const { owner } = team;
  expect(await owner.exec(['member', 'set', channel, team.handle, 'member'])).toMatchObject(
    failure(1, 'last admin'),
  );
  await expect(api.call('removeMember', { channel, handle: team.handle })).rejects.toThrow(/last admin/);
  await expect(member.api.call('setMember', { channel, handle: 'member', role: 'admin' })).rejects.toThrow(
    /Only an admin/,
  );
  await owner.json('member', 'set', channel, 'member', 'Admin');
  await api.call('setChannel', { channel, notify: [team.handle, 'member'] });
  const id = await team.ask('@build !hang');
  await team.reaches(id, 'planning');

  expect(await member.json('member', 'remove', channel, team.handle)).toEqual({
    removed: ['build', team.handle],
  });
  for (const client of [api, machine])
    await expect(client.call('messages', { channel })).rejects.toThrow(/in no channel/);
  expect(await member.api.call('channel', { channel })).toMatchObject({
    members: [{ handle: 'member' }],
    notify: ['member'],
    roster: [],
    offers: [],
  });
  await until('its session to end', async () => (await computer.json('node', 'status')).tasks.length === 0);

  await team.hub.end();
  await team.restart();
  expect((await api.call('me', {})).channels.map(({ name }) => name)).toEqual(['side']);
});
