import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { jetstream } from '@nats-io/jetstream';
import { execa } from 'execa';
import type { BusKeys } from '../src/bus/credentials.ts';
import { connectAsHub } from '../src/bus/hub-side.ts';
import { serverConfig } from '../src/bus/server-config.ts';
import { logSubject } from '../src/bus/subjects.ts';
import type { ChatRecord } from '../src/protocol/records.ts';
import type { Home } from '../src/system/home.ts';
import { randomId } from '../src/system/ids.ts';
import { readJson } from '../src/system/json-file.ts';
import { sparePorts } from '../src/system/ports.ts';
import { until } from '../test/support/processes.ts';

const UNCONFIRMED = 2000;

export const storedText = (number: number): string =>
  `Message ${number}: the build on main is green again, and the release notes are ready for a look.`;

/** Appends messages to `general` in the log of a stopped hub, through a server that does not sync each. */
export async function fillLog(home: Home, author: string, count: number): Promise<void> {
  const keys = readJson(home.hub.keys) as BusKeys;
  const port = Number(await sparePorts(1));
  const config = path.join(home.hub.bus, 'fill.conf');
  const usual = JSON.parse(serverConfig(keys, { name: 'muster', storeDir: home.hub.bus, port })) as object;
  writeFileSync(config, JSON.stringify({ ...usual, jetstream: { store_dir: home.hub.bus } }));
  const server = execa(String(process.env.MUSTER_NATS_SERVER), ['--config', config], {
    reject: false,
    forceKillAfterDelay: false,
  });
  try {
    const connection = await until('the bus', () => connectAsHub([`nats://127.0.0.1:${port}`], keys));
    const stream = jetstream(connection, { timeout: 60_000 });
    const subject = logSubject('chat.general');
    for (let number = 1; number <= count; number++) {
      const record: ChatRecord = {
        type: 'chat',
        id: `m${randomId(14)}`,
        channel: 'general',
        author,
        text: storedText(number),
        replyTo: null,
        at: Date.now(),
        sends: [],
      };
      // Waiting now and then keeps the server's queue from overflowing.
      if (number % UNCONFIRMED === 0 || number === count)
        await stream.publish(subject, JSON.stringify(record));
      else connection.publish(subject, JSON.stringify(record));
    }
    await connection.close();
  } finally {
    server.kill();
    await server;
  }
}
