// The commands of docker-compose.yml as plain processes. Each has a network address and the volumes of its service.

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { builtFile } from '../../src/system/installation.ts';
import { createNetwork } from '../network/namespaces.ts';
import { endWithTest, natsServer, tempFolder } from '../support/cluster.ts';
import { until } from '../support/processes.ts';

const read = (file: string) => readFileSync(builtFile(`../${file}`), 'utf8');
const withDefaults = read('docker-compose.yml').replaceAll(/\$\{\w+:-([^}]*)\}/g, '$1');
const { services, volumes } = parse(withDefaults, { merge: true });
const mountsOf = (name: string): string[][] => services[name].volumes.map((each) => each.split(':'));

async function createContainers() {
  const dir = tempFolder();
  const inside = (...names: string[]) => path.join(dir, ...names);
  const moved = (text: string) => text.replace(/^\/cluster/, inside('cluster'));
  const network = await createNetwork(Object.keys(services));
  writeFileSync(inside('hosts'), network.etcHosts);
  mkdirSync(inside('bin'));
  symlinkSync(builtFile('muster.js'), inside('bin', 'muster'));
  symlinkSync(natsServer, inside('bin', 'nats-server'));
  for (const name of Object.keys(volumes)) mkdirSync(inside('volumes', name), { recursive: true });
  for (const [, target] of mountsOf('init')) mkdirSync(moved(target), { recursive: true });

  return function exec(name: string, command: string[] = services[name].command) {
    const { working_dir = '/', environment = {} } = services[name];
    const script = [
      `mount --bind '${inside('hosts')}' /etc/hosts`,
      ...mountsOf(name).map(([volume, to]) => `mount --bind '${inside('volumes', volume)}' '${moved(to)}'`),
      `cd '${moved(working_dir)}'`,
      'exec "$@"',
    ].join(' && ');
    const [program, ...words] = [...network.within[name], 'unshare', '--mount', 'sh', '-c', script, 'sh'];
    const env = Object.fromEntries(Object.entries<string>(environment).map(([key, to]) => [key, moved(to)]));
    const child = execa(program, [...words, ...command.map(moved)], {
      extendEnv: false,
      env: { PATH: `${inside('bin')}:${process.env.PATH}`, HOME: dir, ...env },
      reject: false,
    });
    endWithTest(child);
    return child;
  };
}

it('mounts only volumes that are declared, on folders that the image gives to its user', () => {
  const made = /install --directory[^]*?\nENV/.exec(read('Dockerfile'))?.[0].split(/\s+/);
  for (const [volume, target] of Object.keys(services).flatMap(mountsOf)) {
    expect(Object.keys(volumes)).toContain(volume);
    expect(made).toContain(target);
  }
});

it('brings up three servers and two hubs that share their data, and outlive a server', async () => {
  const exec = await createContainers();
  async function muster(hub: string, ...words: string[]) {
    const { failed, stdout, stderr } = await exec(hub, ['muster', '--json', ...words]);
    if (failed) throw new Error(`${stdout}\n${stderr}`);
    return JSON.parse(stdout);
  }
  const healthOf = async (hub: string) => (await exec(hub, services[hub].healthcheck.test.slice(1))).exitCode;

  expect(await exec('init')).toMatchObject({ exitCode: 0 });
  expect(await healthOf('hub-1')).toBe(1);
  // The hubs come first, since nothing has them wait for their servers.
  const hubs = ['hub-1', 'hub-2'].map((name) => exec(name));
  const servers = ['bus-1', 'bus-2', 'bus-3'].map((name) => exec(name));
  const said = hubs.map(() => '');
  hubs.forEach((hub, index) => hub.stdout.on('data', (piece) => (said[index] += piece)));
  await Promise.race([
    until('both hubs', () => said.every((text) => text.endsWith('\n')), 70_000),
    ...[...hubs, ...servers].map((each) => each.then(({ stderr }) => Promise.reject(new Error(stderr)))),
  ]);
  expect(said).toEqual([
    'Muster is ready: https://localhost:4600\n',
    'Muster is ready: https://localhost:4601\n',
  ]);
  await until('health', async () => (await healthOf('hub-1')) === 0 && (await healthOf('hub-2')) === 0);

  expect(await muster('hub-2', 'cluster', 'check')).toMatchObject({
    servers: ['bus-1', 'bus-2', 'bus-3'].map((name) => ({ name, syncs: true })),
    faults: [],
  });
  await muster('hub-1', 'say', 'general', 'before');
  servers[0].kill('SIGKILL');
  await until('a write without bus-1', () => muster('hub-2', 'say', 'general', 'after'));
  await until('the other hub to show it', async () => {
    const texts = (await muster('hub-1', 'log', 'general')).map(({ text }) => text);
    return texts[0] === 'before' && texts.at(-1) === 'after';
  });

  hubs[0].kill('SIGTERM');
  const { exitCode, stderr } = await hubs[0];
  const lines = stderr.split('\n').map((line) => JSON.parse(line));
  expect(exitCode).toBe(0);
  expect(lines.map(({ msg }) => msg)).toContain('The hub has stopped');
}, 150_000);
