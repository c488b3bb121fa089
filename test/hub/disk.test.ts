import { mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { sparePorts } from '../../src/system/ports.ts';
import { history } from '../support/cluster.ts';
import { createScratch, processesWith, until } from '../support/processes.ts';
import { signInOf } from '../support/team.ts';

const MIB = 1024 ** 2;
const channel = 'general';

it('refuses writes clearly on a full disk, and has lost nothing once there is room again', async ({
  onTestFinished,
}) => {
  const scratch = createScratch();
  onTestFinished(() => scratch.close());
  const data = path.join(scratch.dir, 'owner/.muster/hub');
  mkdirSync(data, { recursive: true });
  // A small disk of its own, and a service manager that starts the hub again.
  const disk = [
    'bwrap',
    '--dev-bind',
    '/',
    '/',
    '--unshare-pid',
    '--die-with-parent',
    '--size',
    String(96 * MIB),
    '--tmpfs',
    data,
  ];
  const owner = scratch.installation('owner', {}, [
    ...disk,
    'sh',
    '-c',
    'while :; do "$@"; sleep 1; done',
    data,
  ]);
  const [port] = await sparePorts(1);
  const hub = owner.start('hub', '--port', String(port));
  await hub.says(/Muster is ready/);
  const { url, person } = signInOf(owner);
  const api = createClient({ url, token: person.token });
  const inside = `/proc/${Math.max(...processesWith(`done ${data}`))}/root${data}`;
  const leave = (name, bytes) => {
    const { bavail, bsize } = statfsSync(inside);
    writeFileSync(path.join(inside, name), Buffer.alloc(bavail * bsize - bytes));
  };
  const confirmed = [];
  const post = async (text) => confirmed.push((await api.call('post', { channel, text })).message);
  for (let count = 0; count < 5; count++) await post(`Message ${count}`);

  leave('most', 10 * MIB);
  for (const write of [() => post('No room'), () => api.upload({ channel, name: 'a' }, 'a')])
    await expect(write()).rejects.toMatchObject({ status: 507, message: expect.stringContaining('disk') });
  expect(await history(api)).toHaveLength(5);

  // What is let in without room, such as a node's news, meets the end of the disk itself.
  leave('rest', 0);
  let count = 0;
  await until('a write to fail', () =>
    api.call('enrol', { driverId: String(count++), displayName: 'pc', serves: [] }).then(
      () => false,
      () => true,
    ),
  );
  for (const name of ['most', 'rest']) rmSync(path.join(inside, name));
  await until('a write to succeed', () => api.call('post', { channel, text: 'Room again', key: 'again' }));
  const all = await history(api);
  expect(all.slice(0, -1).map(({ id }) => id)).toEqual(confirmed);
  expect(all.at(-1).text).toBe('Room again');
});
