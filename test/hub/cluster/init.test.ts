import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createAccount, createOperator, encodeAccount, encodeOperator } from '@nats-io/jwt';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { hubUrl, serverAddress } from '../../../src/cli/addresses.ts';
import { check, init } from '../../../src/cli/commands/cluster.ts';
import { homeAt } from '../../../src/system/home.ts';
import { sparePorts } from '../../../src/system/ports.ts';
import { endWithTest, natsServer, tempFolder } from '../../support/cluster.ts';
import { until } from '../../support/processes.ts';

const at = (home: string) => ({ home: homeAt(home), json: true });
const hosts = (...names: string[]) => names.map(serverAddress);
const PLAN = { servers: hosts('n1.example', '10.0.0.2', '[fd00::3]:5222'), hubs: ['h1.example'] };

const contentsOf = (dir: string) =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true, encoding: 'utf8' })
      .filter((name) => statSync(path.join(dir, name)).isFile() && !name.endsWith('lock'))
      .map((name) => [name, readFileSync(path.join(dir, name), 'utf8')]),
  );

describe('a new cluster', () => {
  it('gives each part its own secrets and no others, readable by their owner alone', async () => {
    const dir = tempFolder();
    await init(at(dir), dir, PLAN);
    const files = contentsOf(dir);
    const { keys, ca } = JSON.parse(files['authority/secrets.json']);
    const holders = (secret: string) => Object.keys(files).filter((name) => files[name].includes(secret));
    expect(holders(keys.hubUser.seed).toSorted()).toEqual(['authority/secrets.json', 'hub-1/hub/keys.json']);
    expect(holders(ca.key.split('\n')[2])).toEqual(['authority/secrets.json']);
    for (const name of Object.keys(files)) expect(statSync(path.join(dir, name)).mode & 0o077, name).toBe(0);
    for (const name of ['bus-1', 'bus-2', 'bus-3'])
      await execa(natsServer, ['-t', '--config', 'server.conf'], { cwd: path.join(dir, name) });
  });

  it('adds a hub and keeps every key, and changes nothing once the authority is gone', async () => {
    const dir = tempFolder();
    await init(at(dir), dir, PLAN);
    const before = contentsOf(dir);
    await init(at(dir), dir, { ...PLAN, hubs: ['h1.example', 'https://h2.example'] });
    const after = contentsOf(dir);
    expect(Object.keys(before).filter((name) => before[name] !== after[name])).toEqual([
      'hub-1/hub/cluster.json',
    ]);
    expect(JSON.parse(after['hub-1/hub/cluster.json']).hubs).toEqual([
      'https://h1.example:4600',
      'https://h2.example',
    ]);
    expect(after['hub-2/hub/keys.json']).toBe(before['hub-1/hub/keys.json']);

    rmSync(path.join(dir, 'authority'), { recursive: true });
    const left = contentsOf(dir);
    await expect(init(at(dir), dir, PLAN)).rejects.toThrow('Put that folder back');
    expect(contentsOf(dir)).toEqual(left);
  });

  it.each([
    [{ servers: undefined }, 'Give either --servers'],
    [{ nats: ['tls://n1'] }, 'Give either --servers'],
    [{ servers: hosts('a', 'b') }, 'takes 3 servers, and got 2'],
    [{ servers: hosts('a', 'b', 'a:6222') }, 'a:6222 would be used twice'],
    [{ servers: hosts('a', 'b', 'localhost') }, 'could not reach one on loopback'],
    [{ hubs: [] }, 'Say where the team reaches each hub'],
    [{ hubs: ['h1', 'H1:4600'] }, 'h1:4600 would be used twice'],
    [{ hubs: ['http://h1'] }, 'Use https://'],
    [{ ca: 'ca.pem' }, '--ca goes with --nats'],
    [{ servers: undefined, nats: ['nats://n1'] }, 'tls://'],
    [
      { servers: undefined, nats: ['tls://n1'], ca: import.meta.filename },
      'cannot be read as a PEM certificate',
    ],
  ])('refuses %j, and writes nothing', async (change, cause) => {
    const dir = tempFolder();
    await expect(init(at(dir), dir, { ...PLAN, ...change })).rejects.toThrow(cause);
    expect(readdirSync(dir)).toEqual([]);
  });

  it('reads addresses as people type them', () => {
    expect(hosts('TLS://N1.example/', '[fd00::3]:5222', 'n1:1:2')).toEqual([
      { host: 'n1.example', port: 4222, peerPort: 6222 },
      { host: 'fd00::3', port: 5222, peerPort: 7222 },
      { host: 'n1', port: 1, peerPort: 2 },
    ]);
    for (const typed of ['0.0.0.0', ':4222', 'n1:x', 'n1:70000', 'user@n1'])
      expect(() => hosts(typed)).toThrow(/./);
    expect(['h1/', '[fd00::3]', 'h1:443'].map(hubUrl)).toEqual([
      'https://h1:4600',
      'https://[fd00::3]:4600',
      'https://h1',
    ]);
  });
});

describe('a cluster that exists', () => {
  /** Three servers as their administrator configured them. Gives what `muster cluster check` finds. */
  async function checkWith(settings: (index: number) => string, prepare?: (dir: string) => void) {
    const [dir, ports] = [tempFolder(), await sparePorts(6)];
    const nats = ports.slice(0, 3).map((port) => `nats://127.0.0.1:${port}`);
    await init(at(dir), dir, { nats, hubs: ['h1.example'] });
    prepare?.(dir);
    const routes = ports.slice(3).map((port) => `nats://127.0.0.1:${port}`);
    await Promise.all(
      [0, 1, 2].map((index) => {
        writeFileSync(
          path.join(dir, `${index}.conf`),
          `server_name: n${index}
           listen: 127.0.0.1:${ports[index]}
           cluster { name: theirs, listen: 127.0.0.1:${ports[index + 3]}, routes: ${JSON.stringify(routes)} }
           ${settings(index)}\n`,
        );
        const server = execa(natsServer, ['--config', `${index}.conf`], { cwd: dir, reject: false });
        endWithTest(server);
        let said = '';
        server.stderr.on('data', (piece) => (said += piece));
        const met = () => /new metadata leader|Self is new JetStream cluster metadata leader/.test(said);
        return Promise.race([until('a server', met), server.then(() => Promise.reject(new Error(said)))]);
      }),
    );
    return (await check(at(path.join(dir, 'hub-1')), {})).value;
  }

  it('admits Muster with one include, and the check names a server that does not sync', async () => {
    const found = await checkWith(
      (index) => `include nats/muster.conf
                  jetstream { store_dir: data-${index}, sync_interval: ${index === 1 ? '2m' : 'always'} }`,
    );
    expect(found).toMatchObject({
      faults: [expect.stringMatching(/^n1 confirms writes before they are on disk/)],
    });
  });

  it("admits Muster beside the cluster's own operator", async () => {
    const [operator, system] = [createOperator(), createAccount()];
    const operatorJwt = await encodeOperator('theirs', operator, { system_account: system.getPublicKey() });
    const systemJwt = await encodeAccount('SYS', system, {}, { signer: operator });
    const found = await checkWith(
      (index) => `operator: [theirs.jwt, nats/muster-operator.jwt]
                  system_account: ${system.getPublicKey()}
                  resolver { type: full, dir: accounts-${index} }
                  resolver_preload {
                    ${system.getPublicKey()}: ${systemJwt}
                    include nats/muster-accounts.conf
                  }
                  max_payload: 8MB
                  jetstream { store_dir: data-${index}, sync_interval: always }`,
      (dir) => writeFileSync(path.join(dir, 'theirs.jwt'), operatorJwt),
    );
    expect(found).toMatchObject({ faults: [], unseen: [expect.stringContaining('--system-creds')] });
  });
});
