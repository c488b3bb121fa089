// The way from one laptop to a cluster, as docs/cluster.md gives it.

import { existsSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { clientFor, hubOf } from '../../src/cli/hub.ts';
import { homeAt } from '../../src/system/home.ts';
import { sparePorts } from '../../src/system/ports.ts';
import { endWithTest, natsServer } from '../support/cluster.ts';
import { createScratch, type Installation, until } from '../support/processes.ts';
import { addPuppet, signInOf } from '../support/team.ts';

const apiOf = ({ home }: Installation) => hubOf(homeAt(home));

async function finishes(asker: Installation, agent: string) {
  const api = apiOf(asker);
  const post = { channel: 'general', text: `@${agent} !echo`, key: crypto.randomUUID() };
  const { task } = await until('the post', () => api.call('post', post));
  return until(`@${agent} to finish`, async () => {
    const found = await api.call('task', { task: String(task) });
    return found.state === 'done' && found;
  });
}

it("restores a laptop's backup on a cluster, which its nodes work for through either hub", async () => {
  const scratch = createScratch();
  onTestFinished(() => scratch.close());
  const [laptop, desktop, admin] = ['laptop', 'desktop', 'admin'].map((name) => scratch.installation(name));
  const ports = await sparePorts(8);
  const addresses = ports.slice(6).map((port) => `127.0.0.1:${port}`);

  await Promise.all([laptop, desktop].map(addPuppet));
  const up = laptop.start('up', '--listen', addresses[0]);
  await up.says(/Muster is ready/);
  const { link } = await apiOf(laptop).call('invite', {
    handle: 'build',
    machine: true,
    channels: ['general'],
  });
  const { agent } = await desktop.json('join', String(link), '--serve');
  await apiOf(laptop).call('addToRoster', { channel: 'general', agent });
  desktop.start('node', 'start');
  const before = await finishes(laptop, 'build');

  const dir = path.join(admin.userHome, 'cluster');
  const servers = [0, 1, 2].map((index) => `127.0.0.1:${ports[index]}:${ports[index + 3]}`);
  const init = ['cluster', 'init', dir, '--servers', servers.join(), '--hubs', addresses.join()];
  const written = await admin.json(...init);
  for (const cwd of written.servers) {
    const server = execa(natsServer, ['--config', 'server.conf'], { cwd, reject: false });
    endWithTest(server);
  }
  await up.end();
  const backup = path.join(scratch.dir, 'laptop.backup');
  await laptop.json('backup', backup);
  // In the second hub's home, so that the first has to get the laptop's key from the cluster.
  await admin.json('restore', backup, '--home', written.hubs[1].home);
  const hubs = addresses.map((address, index) =>
    admin.start('hub', '--home', written.hubs[index].home, '--listen', address),
  );
  const [, second] = await Promise.all(hubs.map((hub) => hub.says(/Muster is ready: (\S+)\n/)));
  await admin.json(...init);

  await laptop.json('join', second[1]);
  expect(existsSync(homeAt(laptop.home).hub.keys)).toBe(false);
  laptop.start('node', 'start');
  expect(await apiOf(laptop).call('task', { task: before.id })).toMatchObject({ state: 'done' });
  await until('the desktop to learn of both hubs', () => signInOf(desktop).hubs?.length === 2);

  // The desktop joined at the first hub's address.
  expect(await hubs[0].end()).toBe(0);
  const { url, pin, node } = signInOf(desktop);
  await expect(clientFor(url, node.token, pin).call('me', {})).rejects.toThrow(/./);
  expect(await apiOf(desktop).call('me', {})).toMatchObject({ account: { handle: 'build' } });
  await Promise.all([finishes(laptop, 'build'), finishes(laptop, 'agent')]);
}, 150_000);
