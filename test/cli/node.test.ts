import { spawnSync } from 'node:child_process';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { tellHub } from '../../src/cli/computer.ts';
import { readSettings } from '../../src/node/settings.ts';
import { homeAt } from '../../src/system/home.ts';
import { builtFile } from '../../src/system/installation.ts';
import { createRepository, writeFiles } from '../support/repository.ts';
import { addPuppet, startTeam, type Team } from '../support/team.ts';
import { failure, printed, settingsOf } from './support.ts';

let team: Team;

beforeAll(async () => {
  team = await startTeam({ node: false });
});
afterAll(() => team?.close());

/** A computer of an account of its own, whose node does not run. */
async function joined(account: string, ...options: string[]) {
  const computer = team.scratch.installation(account);
  const { link } = await team.api.call('invite', { handle: account, machine: true });
  return { ...computer, agent: (await computer.json('join', link, ...options)).agent };
}

async function atHub(agent: string) {
  const { roster, offers } = await team.api.call('channel', { channel: 'general' });
  return [...roster, ...offers].find((each) => each.agent === agent);
}

const agentOf = async ({ home }) => (await tellHub(homeAt(home), readSettings(homeAt(home)))).agent;

/** Runs a command on a terminal, where `answer` is typed. */
function onTerminal({ env }, args: string, answer: string) {
  const command = `'${process.execPath}' '${builtFile('muster.js')}' ${args}`;
  return spawnSync('script', ['-qec', command, '/dev/null'], { env, input: `${answer}\n`, encoding: 'utf8' });
}

describe('settings', () => {
  it('reach the hub before the command ends, while the node runs', async () => {
    const computer = await team.addComputer('running', 'laptop');
    await computer.json('node', 'set', 'max-tasks', '5');
    expect(await atHub(computer.agent)).toMatchObject({ slots: 5, profiles: ['puppet'] });
    await computer.json('node', 'set', 'scripted', 'true');
    await computer.json('node', 'set', 'default-profile', 'Scripted');
    expect((await computer.json('node', 'status')).profiles).toEqual(['scripted', 'puppet']);
    await computer.json('node', 'engine', 'remove', 'puppet');
    expect(await atHub(computer.agent)).toMatchObject({ profiles: ['scripted'] });
    await computer.json('node', 'set', 'enabled', 'OFF');
    expect(await atHub(computer.agent)).toMatchObject({ health: 'offline' });
    await computer.node.end();
  });

  it('reach the hub while the node is stopped', async () => {
    const computer = await joined('stopped');
    expect(await atHub(computer.agent)).toBeUndefined();
    await computer.json('node', 'serve', '#General');
    await computer.json('node', 'set', 'name', 'Office');
    expect(await atHub(computer.agent)).toMatchObject({ displayName: 'Office' });
    expect(await computer.exec(['node', 'serve', 'nowhere'])).toMatchObject(
      failure(1, 'There is no #nowhere'),
    );
    expect(await computer.json('node', 'status')).toMatchObject({
      agent: computer.agent,
      running: false,
      sandbox: { holds: true },
      engines: ['claude', 'codex', 'gemini', 'opencode'].map((name) => ({ name, state: 'not-installed' })),
      channels: [{ name: 'general', onRoster: false }],
    });
  });

  it('take sizes and times with their units', async () => {
    const computer = team.scratch.installation('units');
    expect(await printed(computer, 'node', 'set', 'disk-quota', '512mb')).toBe('disk-quota: 512 MiB\n');
    await computer.json('node', 'set', 'max-silence', '90s');
    const settings = await computer.json('node', 'set', 'max-session', '30m');
    expect(settings).toMatchObject({ diskQuotaGib: 0.5, silenceMinutes: 1.5, sessionHours: 0.5 });
  });

  it('ask on a terminal before serving, and before a new driver ID makes a new agent', async () => {
    const computer = team.scratch.installation('asked');
    const { link } = await team.api.call('invite', { handle: 'asked', machine: true });
    expect(onTerminal(computer, `join '${link}'`, 'y').stdout).toContain('give this computer work?');
    expect(settingsOf(computer).serves).toEqual(['general']);
    const agent = await agentOf(computer);

    expect(onTerminal(computer, 'node set driver-id other', '')).toMatchObject({ status: 1 });
    expect(settingsOf(computer).driverId).toBeNull();
    const { code, stderr } = await computer.exec(['node', 'set', 'driver-id', 'other']);
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('old agent stays') });
    expect(await agentOf(computer)).not.toBe(agent);
    expect(onTerminal(computer, 'node set driver-id auto', 'Yes')).toMatchObject({ status: 0 });
    expect(await agentOf(computer)).toBe(agent);
  });
});

describe('folders and engines', () => {
  it('are granted by their real path, to the channels served now, and revoked by any name', async () => {
    const computer = team.scratch.installation('grants');
    const code = writeFiles(path.join(computer.userHome, 'code'), {});
    symlinkSync(code, path.join(computer.userHome, 'link'));
    expect(await computer.exec(['node', 'grant', 'code'])).toMatchObject(failure(1, 'serves no channel'));
    await computer.json('node', 'serve', 'general');
    await computer.json('node', 'grant', 'link/');
    expect((await computer.json('node', 'grant', '~/code', '--channel', '#Web')).roots).toEqual([
      { path: code, channels: ['general', 'web'], readOnly: false },
    ]);
    expect(await computer.exec(['node', 'grant', computer.home])).toMatchObject(
      failure(1, 'cannot be granted'),
    );
    expect(await computer.exec(['node', 'grant', 'missing'])).toMatchObject(failure(1, 'no folder'));
    expect((await computer.json('node', 'revoke', 'link', '--channel', 'general')).roots).toMatchObject([
      { channels: ['web'] },
    ]);
    await computer.json('node', 'grant', code, '--read-only');
    rmSync(code, { recursive: true });
    expect((await computer.json('node', 'revoke', 'code')).roots).toEqual([]);
    expect(await computer.exec(['node', 'revoke', 'code'])).toMatchObject(failure(1, 'no grant'));
  });

  it('are mapped and cloned once, however a repository is spelled', async () => {
    const computer = team.scratch.installation('maps');
    const to = writeFiles(path.join(computer.userHome, 'code'), {});
    const [https, ssh] = ['https://forge.example/team/core', 'git@forge.example:team/core.git'];
    await computer.json('node', 'map', '/srv/core', 'code');
    await computer.json('node', 'map', https, 'code');
    await computer.json('node', 'map', ssh, 'code');
    expect((await computer.json('node', 'unmap', '/srv/core/')).maps).toEqual([{ from: ssh, to }]);
    expect((await computer.json('node', 'clone', https)).clones).toEqual([https]);
    expect(await computer.exec(['node', 'clone', '/srv/core'])).toMatchObject(
      failure(2, 'A repository URL is'),
    );
    expect((await computer.json('node', 'clone', ssh, '--forget')).clones).toEqual([]);
  });

  it("find an engine's script from any folder", async () => {
    const computer = team.scratch.installation('engines');
    writeFiles(computer.userHome, { 'agent.js': '', acp: '' });
    expect(
      (await computer.json('node', 'engine', 'add', 'Mine', '--', 'node', 'agent.js', 'acp')).engines,
    ).toEqual([{ name: 'mine', command: 'node', args: [path.join(computer.userHome, 'agent.js'), 'acp'] }]);
    expect(await computer.exec(['node', 'engine', 'remove', 'other'])).toMatchObject(
      failure(1, 'were: mine'),
    );
  });
});

describe('doctor', () => {
  async function problems(computer, ...args: string[]): Promise<string[]> {
    const { code, stdout } = await computer.exec(['doctor', '--json', ...args]);
    const steps = JSON.parse(stdout)
      .findings.filter(({ state }) => state === 'problem')
      .map(({ step }) => step);
    expect(code).toBe(steps.length > 0 ? 1 : 0);
    return steps;
  }

  it('names each obstacle until work arrives', async () => {
    await team.api.call('createChannel', { name: 'lab' });
    const computer = await joined('patient');
    await team.api.call('invite', { handle: 'patient', channels: ['lab'] });
    const dir = createRepository(path.join(computer.userHome, 'core'));
    await team.api.call('addProject', { channel: 'lab', tag: 'core', dirs: [dir] });
    expect(await problems(computer, 'lab')).toEqual(['node', 'engines', 'serving', 'channel', 'project']);

    await addPuppet(computer);
    await computer.json('node', 'serve', 'lab');
    await team.api.call('setChannel', { channel: 'lab', enabled: true });
    const node = computer.start('node', 'start');
    await node.says(/Node is ready/);
    expect(await problems(computer)).toEqual(['roster', 'project']);

    await team.api.call('addToRoster', { channel: 'lab', agent: computer.agent });
    await computer.json('node', 'grant', dir);
    expect(await printed(computer, 'doctor')).toContain('Work reaches this computer.');
    expect(await team.owner.json('say', 'lab', '@patient [core] hello', '--wait')).toMatchObject({
      state: 'done',
    });

    await computer.json('node', 'serve', 'general');
    expect(await problems(computer)).toEqual([]);
    expect(await problems(computer, 'general')).toEqual(['roster']);
    await node.end();
  });

  it('gives the cause and the mend of a sandbox that does not hold', async () => {
    const computer = team.scratch.installation('unconfined');
    const version = '[ "$1" = --version ] && exec echo bubblewrap 0.9.0';
    const refusal = 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1';
    writeFileSync(path.join(computer.bin, 'bwrap'), `#!/bin/sh\n${version}\n${refusal}\n`, { mode: 0o755 });
    const { findings } = JSON.parse((await computer.exec(['doctor', '--json'])).stdout);
    expect(findings).toContainEqual({
      step: 'sandbox',
      state: 'problem',
      text: expect.any(String),
      mend: expect.any(String),
    });
  });

  it("looks for parked messages for the hub's owner, whose home has no agent", async () => {
    const { stdout } = await team.owner.exec(['doctor']);
    expect(stdout).toMatch(/✗ +sign-in +This computer has no agent[^]+✓ +parked/);
  });

  it('names a hub that is down, and settings can still be changed', async () => {
    const computer = await joined('cut-off');
    await team.hub.end();
    expect(await problems(computer)).toContain('hub');
    const { code, stderr } = await computer.exec(['node', 'serve', 'general']);
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('The change is saved') });
    expect(settingsOf(computer).serves).toEqual(['general']);
  });
});
