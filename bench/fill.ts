import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import type { BusKeys } from '../src/bus/credentials.ts';
import { connectAsHub, openJetStream } from '../src/bus/hub-side.ts';
import { serverConfig } from '../src/bus/server-config.ts';
import { readStream } from '../src/bus/streams.ts';
import { LOG_STREAM, logSubject } from '../src/bus/subjects.ts';
import type { ChatRecord } from '../src/protocol/records.ts';
import type { Home } from '../src/system/home.ts';
import { randomId } from '../src/system/ids.ts';
import { readJson } from '../src/system/json-file.ts';
import { sparePorts } from '../src/system/ports.ts';
import { until } from '../test/support/processes.ts';
import { copierOf } from './finished-task.ts';

const UNCONFIRMED = 500;
const GENERAL = logSubject('chat.general');

export const storedText = (number: number): string =>
  `Message ${number}: the build on main is green again, and the release notes are ready for a look.`;

/**
 * Appends messages to `general` in the log of a stopped hub, through a server that does not sync each. Among them
 * go `copies` of a task that has finished there.
 */
export async function fillLog(
  home: Home,
  author: string,
  count: number,
  finished?: { task: string; copies: number },
): Promise<void> {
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
    const { client, manager } = await openJetStream(connection, 60_000);
    const copy = finished && (await copierOf(finished.task, readStream(client, manager, LOG_STREAM)));
    let [position, copied] = [0, 0];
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
      for (; copy && copied < (finished.copies * number) / count; copied++)
        for (const { subject, data } of copy()) connection.publish(subject, data);
      // Waiting now and then keeps the server's queue from overflowing.
      if (number % UNCONFIRMED === 0 || number === count)
        position = (await client.publish(GENERAL, JSON.stringify(record))).seq;
      else connection.publish(GENERAL, JSON.stringify(record));
    }
    // As after a real trim, this says that the copies' letters have been sent.
    if (copy) await client.publish(logSubject('trim'), JSON.stringify({ type: 'trim', upTo: position }));
    await connection.close();
  } finally {
    server.kill();
    await server;
  }
}
