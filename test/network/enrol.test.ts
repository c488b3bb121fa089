import { afterAll, beforeAll, expect, it } from 'vitest';
import { addPuppet, signInOf, startTeam, type Team } from '../support/team.ts';
import { machineLink, resultOf } from './tools.ts';

const CHECKPOINTS = /copied to the hub.*muster node set checkpoints off/;
let team: Team;
beforeAll(async () => {
  team = await startTeam({ node: false });
});
afterAll(() => team.close());

it('gives a member an agent under a machine account of their own', async () => {
  const member = await team.addPerson('member');
  const { stdout, stderr } = await member.exec(['node', 'enrol', '--json']);
  expect(stderr).toMatch(CHECKPOINTS);
  const { account, agent } = JSON.parse(stdout);
  expect(account).toBe('member-agent');
  expect((await member.json('node', 'status')).channels).toEqual([]);

  const signIn = signInOf(member);
  expect(await member.json('node', 'enrol', '--serve')).toMatchObject({ account, agent });
  expect(signInOf(member)).toEqual(signIn);
  await Promise.all([team.api.call('addToRoster', { channel: 'general', agent }), addPuppet(member)]);
  await member.start('node', 'start').says(/Node is ready/);
  expect(await resultOf(member, 'mine', account)).toBe('puppet: mine');
});

it('needs no place in the first channel', async () => {
  await team.api.call('createChannel', { name: 'web' });
  const designer = await team.addPerson('designer', ['web']);
  const { agent } = await designer.json('node', 'enrol', '--account', '@Sketch', '--serve');
  expect(await team.owner.json('roster', 'list', 'web')).toMatchObject([{ agent, onRoster: false }]);
  await expect(designer.api.call('invite', { handle: 'guest', channels: [] })).rejects.toThrow(
    'no channel #general',
  );
});

it("warns of the sender rule before it uses a person's own account", async () => {
  const tester = await team.addPerson('tester');
  const { stdout, stderr } = await tester.exec(['node', 'enrol', '--account', 'tester', '--serve', '--json']);
  expect(stderr).toContain('will start and steer nothing');
  await team.api.call('addToRoster', { channel: 'general', agent: JSON.parse(stdout).agent });
  const { refused } = await tester.api.call('post', { channel: 'general', text: '@tester hello' });
  expect(refused).toContain('drives an agent');
});

it("takes nobody else's account, not even for the hub's owner", async () => {
  const [writer, reader] = [await team.addPerson('writer'), await team.addPerson('reader')];
  await writer.json('invite', 'press', '--machine');
  for (const [home, handle] of [
    [reader, 'press'],
    [reader, 'writer'],
    [team.owner, 'press'],
  ] as const) {
    expect((await home.exec(['node', 'enrol', '--account', handle])).stderr).toContain(
      `@${handle} is not yours`,
    );
    expect(signInOf(home).node).toBeUndefined();
  }
});

it('is for a person, and `join` tells of checkpoints too', async () => {
  const computer = team.scratch.installation('laptop');
  expect((await computer.exec(['join', await machineLink(team.owner)])).stderr).toMatch(CHECKPOINTS);
  expect((await computer.exec(['node', 'enrol'])).stderr).toContain('No person is signed in');
});
