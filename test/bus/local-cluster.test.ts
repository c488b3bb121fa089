import { jetstreamManager } from '@nats-io/jetstream';
import { expect, it, onTestFinished } from 'vitest';
import { BLOB_STREAM, LOG_STREAM } from '../../src/bus/subjects.ts';
import { startCluster } from '../support/cluster.ts';
import { until } from '../support/processes.ts';

const record = (agent: string) => ({ type: 'name', agent }) as const;

it('keeps three copies, lets one writer win, and feeds a hub through the loss of any server', async () => {
  const cluster = await startCluster();
  // A hub knows all three servers, and picks one at random.
  const hubAt = ({ name }) =>
    until(`a hub at ${name}`, async () => {
      const side = await cluster.connect();
      if (side.connection.info?.server_name === name) return side;
      await side.connection.close();
    });
  const sides = await Promise.all(cluster.members.map(hubAt));
  const [first] = sides;
  const manager = await jetstreamManager(first.connection);
  for (const name of [LOG_STREAM, BLOB_STREAM])
    expect((await manager.streams.info(name)).config.num_replicas).toBe(3);

  for (let race = 0; race < 20; race++) {
    const results = await Promise.all(
      [...sides, ...sides].map(({ log }, index) => log.append(`race.${race}`, record(`${index}`), 0)),
    );
    expect(results.filter((result) => result !== 'conflict')).toHaveLength(1);
  }

  // Each server has a hub connected to it, so one hub always loses its connection and its feed at once.
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  const feeds = sides.map(({ log }) => {
    const seen: number[] = [];
    void log.follow({
      signal: stopping.signal,
      cursor: () => seen.at(-1) ?? 0,
      onEntry: ({ position }) => void seen.push(position),
    });
    return seen;
  });

  async function feedsGoOn(patience: number) {
    const position = Number(await until('a write', () => first.log.append('after', record('x'))));
    await until('every feed', () => feeds.every((seen) => seen.includes(position)), patience);
  }
  const feeder = async () => (await cluster.feeders())[0];

  for (const choose of [feeder, () => cluster.leader()]) {
    const victim = await choose();
    await victim.kill();
    // Left to itself, the client library waits 30 seconds for the consumer to come back.
    await feedsGoOn(20_000);
    expect((await cluster.leader()).name).not.toBe(victim.name);
    expect((await cluster.connect()).logIdentity).toBe(first.logIdentity);
    await victim.restart();
    await cluster.healed();
  }

  // A frozen server closes no connection.
  process.kill((await feeder()).pid(), 'SIGSTOP');
  await feedsGoOn(60_000);

  for (const seen of feeds) expect(seen).toEqual(seen.map((_, index) => index + 1));
}, 180_000);
