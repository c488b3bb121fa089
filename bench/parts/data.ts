import { createReadStream, createWriteStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { createClient } from '../../src/client/client.ts';
import { follow } from '../../src/client/feed.ts';
import { type Figure, median, type Part, rate, sample, timed } from '../figures.ts';
import { startMuster } from '../muster.ts';

const channel = 'general';

/** Backups and restores of a small and a larger hub, and how soon a revoked device is cut off. */
export const data: Part = async (scratch, { samples }) => {
  const { api, owner, url } = await startMuster(scratch, 'owner');
  const figures: Figure[] = [];

  let stored = 0;
  for (const messages of [500, 5000]) {
    // Slower than an account's limit of requests.
    await rate(messages - stored, 1, () =>
      Promise.all([api.call('post', { channel, text: `Message ${stored++}` }), sleep(4)]),
    );
    const file = path.join(scratch.dir, `${messages}.backup`);
    const backup = await timed(() => owner.json('backup', file));
    const restore = await timed(() => scratch.installation(`restored-${messages}`).json('restore', file));
    const repack = () =>
      pipeline(
        createReadStream(file),
        createGunzip(),
        createGzip({ level: 1 }),
        createWriteStream(`${file}.copy`, { flush: true }),
      );
    const against = { name: 'unpacking and packing that file', value: await timed(repack) };
    figures.push(
      { name: `muster backup, of ${messages} messages`, value: backup, unit: 'ms', against },
      { name: `muster restore, of ${messages} messages`, value: restore, unit: 'ms', against },
    );
  }

  const { account } = await api.call('me', {});
  const cutOffs = await sample(Math.ceil(samples / 8), async () => {
    const { link } = await api.call('invite', { handle: account.handle });
    const { token } = await api.call('signIn', {
      secret: new URL(String(link)).hash.slice(1),
      device: 'phone',
    });
    const phone = createClient({ url, token });
    const device = String((await phone.call('devices', {})).find(({ current }) => current)?.id);
    const leaving = new AbortController();
    let took = Promise.resolve(0);
    await follow(phone, {
      signal: leaving.signal,
      onEvent() {},
      onConnection(connected) {
        if (!connected) return leaving.abort();
        took = timed(() =>
          Promise.all([
            api.call('revokeDevice', { device }),
            new Promise((resolve) => leaving.signal.addEventListener('abort', resolve)),
          ]),
        );
      },
    });
    return took;
  });
  return [
    ...figures,
    { name: 'a device revoked, to its live feed closed', value: median(cutOffs), unit: 'ms' },
  ];
};
