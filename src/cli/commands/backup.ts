import { once } from 'node:events';
import { createWriteStream, existsSync, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { type BusKeys, createBusKeys } from '../../bus/credentials.ts';
import { connectAsHub, connectHub } from '../../bus/hub-side.ts';
import { awaitBus } from '../../bus/pass-through.ts';
import { startServer } from '../../bus/server.ts';
import { checkBackup, dumpData } from '../../hub/backup/format.ts';
import { restore } from '../../hub/backup/restore.ts';
import type { Credentials } from '../../hub/certificate.ts';
import { bequeathKey } from '../../hub/cluster/inherited-key.ts';
import { readMembership } from '../../hub/cluster/membership.ts';
import { ownCertificate } from '../../hub/own-certificate.ts';
import { findNatsServer } from '../../programs/nats-server.ts';
import { BACKUP_PATH } from '../../protocol/routes.ts';
import { type Home, homeAt } from '../../system/home.ts';
import { readJson, writeJson } from '../../system/json-file.ts';
import { takeLock } from '../../system/lock.ts';
import { readSignIn, updateSignIn } from '../../system/sign-in.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { localTime, tell } from '../terminal.ts';

const USUAL_URL = 'http://127.0.0.1:4600';

/** Runs `work` on this home's own bus, which no hub may be using. */
async function onOwnBus<Result>(
  home: Home,
  keys: BusKeys,
  work: (servers: string[]) => Promise<Result>,
): Promise<Result> {
  const program = await findNatsServer({ onProgress: tell });
  const server = await startServer({ program, keys, name: 'muster', dir: home.hub.bus, port: -1 });
  return work([server.url]).finally(() => server.stop());
}

/** From the running hub, or else straight from the data of this home's stopped one. */
async function withData(
  home: Home,
  keys: BusKeys | null,
  take: (data: AsyncIterable<unknown>) => Promise<void>,
): Promise<void> {
  const lock = keys && existsSync(home.hub.bus) ? await takeLock(home.hub.lock) : null;
  if (!keys || !lock) {
    const { body } = await hubOf(home).request('GET', BACKUP_PATH, {});
    return take(Readable.fromWeb(body as never)).catch((cause: NodeJS.ErrnoException) => {
      throw cause.code === 'ECONNRESET'
        ? new Error('The hub broke off, so no backup was made. Its log says why.', { cause })
        : cause;
    });
  }
  await onOwnBus(home, keys, async (servers) => {
    const bus = await connectHub(servers, keys);
    await take(dumpData(bus)).finally(() => bus.connection.close());
  }).finally(() => lock.release());
}

export async function backup({ home }: Context, file: string): Promise<Answer> {
  if (existsSync(file)) throw new Error(`${file} exists. Choose another name.`);
  const keys = readJson(home.hub.keys) ?? null;
  // Also for a hub that has served no team: by this key its own home knows it again elsewhere.
  const certificate =
    keys && (readJson(home.hub.certificate) ?? (await ownCertificate(home.hub.certificate, ['localhost'])));
  const url = keys ? (readSignIn(home)?.url ?? USUAL_URL) : USUAL_URL;
  const head = { muster: 'backup', format: 1, at: new Date().toISOString(), url, keys, certificate };
  const partial = `${file}.${process.pid}.partial`;
  try {
    const output = createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true });
    await once(output, 'open');
    await withData(home, keys as BusKeys | null, (data) =>
      pipeline(
        async function* () {
          yield `${JSON.stringify(head)}\n`;
          yield* data;
        },
        createGzip({ level: 1 }),
        output,
      ),
    );
    const { records } = await checkBackup(partial);
    await rename(partial, file);
    if (!keys)
      tell(
        "This home does not run the hub, so the backup lacks the hub's own certificate. After a restore, computers that know it by that would have to join again.",
      );
    tell('It holds every message, instruction and key of the hub. Keep it as safe as the hub itself.');
    return {
      value: { file: path.resolve(file), records, bytes: statSync(file).size },
      lines: [`Saved ${records} records in ${file}.`],
    };
  } finally {
    await rm(partial, { force: true });
  }
}

function showProgress(total: number): (records: number) => void {
  let last = performance.now();
  return (records) => {
    if (performance.now() - last < 2000) return;
    last = performance.now();
    tell(`Restoring: ${Math.floor((100 * records) / total)}%`);
  };
}

export async function restoreHome(
  { home }: Context,
  file: string,
  options: { nats?: string[] },
): Promise<Answer> {
  const cluster = readMembership(home);
  const nats = options.nats ?? cluster?.servers;
  if (!existsSync(file)) throw new Error(`${file} does not exist.`);
  const { head, records, lastPosition } = await checkBackup(file);
  const lock = await takeLock(home.hub.lock);
  if (!lock) throw new Error(`A hub is running for ${home.root}. Restore into an empty home, with --home.`);
  try {
    const own = readJson(home.hub.keys) as BusKeys | undefined;
    if (readSignIn(home) && !nats && !own)
      throw new Error(`${home.root} is signed in to a hub. Restore into an empty home, with --home.`);
    if (nats && !own)
      throw new Error(`A restore to a cluster needs that cluster's keys in ${home.hub.keys}.`);
    const keys = own ?? (head.keys as BusKeys | null) ?? (await createBusKeys());
    if (!own) await writeJson(home.hub.keys, keys);

    async function fill(servers: string[]) {
      if (cluster) await awaitBus(servers, keys.ca);
      const connection = await connectAsHub(servers, keys);
      try {
        const { owner, unfinished, finish } = await restore({
          file,
          lastPosition,
          connection,
          viewsFile: home.hub.views,
          onProgress: showProgress(records),
        });
        if (head.certificate && cluster)
          await bequeathKey(home, connection, head.certificate as unknown as Credentials);
        else if (head.certificate && !existsSync(home.hub.certificate))
          await writeJson(home.hub.certificate, head.certificate);
        await updateSignIn(home, { url: readSignIn(home)?.url ?? head.url, person: owner });
        await finish();
        return { account: owner.account, records, unfinished, backedUpAt: head.at };
      } finally {
        await connection.close();
      }
    }
    const value = await (nats ? fill(nats) : onOwnBus(home, keys, fill));
    // Without --home it would be the old hub that starts.
    const there = home.root === homeAt().root ? '' : ` --home ${home.root}`;
    const start = `muster ${nats ? `hub --nats ${nats.join(',')}` : 'up'}${there}`;
    const lines = [
      `Restored ${records} records from ${localTime(head.at)}, and signed ${home.root} in as @${value.account}.`,
      ...(value.unfinished > 0 ? [`Unfinished tasks that now need a person: ${value.unfinished}.`] : []),
      'Whatever was revoked since that backup is in force again: see `muster device list`.',
      `Make sure that the old hub is stopped, then ${cluster ? "start the cluster's hubs." : `run: ${start}`}`,
    ];
    return { value, lines };
  } finally {
    lock.release();
  }
}
