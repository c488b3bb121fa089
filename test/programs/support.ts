import { createHash } from 'node:crypto';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';

const openpgp = createRequire(new URL('../tools/', import.meta.url))('openpgp');

const FETCHED = ['bwrap', 'nats-server'];

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

export function put(file, content, mode = 0o644) {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o755 });
  writeFileSync(file, content, { mode });
  return file;
}

/** A stand-in for a program, which only says its version. */
export const putProgram = (file, version) => put(file, `#!/bin/sh\necho "program: v${version}"\n`, 0o755);

export function scratch() {
  const folder = mkdtempSync(path.join(tmpdir(), 'muster programs '));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A computer with an empty cache, no apt sources, and none of the programs that Muster fetches. */
export function bareComputer() {
  const folder = scratch();
  const bin = path.join(folder, 'bin');
  mkdirSync(bin);
  for (const tool of readdirSync('/usr/bin')) {
    if (!FETCHED.includes(tool)) symlinkSync(path.join('/usr/bin', tool), path.join(bin, tool));
  }
  const sources = put(path.join(folder, 'apt/sources.list'), '');
  mkdirSync(path.join(folder, 'apt/apt.conf.d'));
  const aptConfig = put(path.join(folder, 'apt.conf'), `Dir::Etc "${folder}/apt";\n`);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', bin);
  vi.stubEnv('APT_CONFIG', aptConfig);
  vi.stubEnv('XDG_CACHE_HOME', path.join(folder, 'cache'));
  vi.stubEnv('MUSTER_NATS_SERVER', undefined);
  vi.stubEnv('http_proxy', undefined);
  return { folder, bin, sources, aptConfig, cache: path.join(folder, 'cache/muster/programs') };
}

/** Serves `files`, by path, on loopback. */
export async function serve(files) {
  const server = createServer((request, response) => {
    const file = files[request.url.slice(1)];
    response.writeHead(file ? 200 : 404, { 'content-length': Buffer.byteLength(file ?? '') }).end(file);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

export async function signingKey() {
  const { privateKey, publicKey } = await openpgp.generateKey({
    userIDs: [{ name: 'archive' }],
    format: 'object',
  });
  // apt's source lines cannot name a path with a space.
  const folder = mkdtempSync(path.join(tmpdir(), 'muster-key-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return { privateKey, keyring: put(path.join(folder, 'keyring.gpg'), publicKey.write()) };
}

/** A signed apt mirror with one package, which holds the stand-in program `file`. */
export async function aptMirror({ suite, name, file, version, key }) {
  const folder = scratch();
  const { stdout: architecture } = await execa('dpkg', ['--print-architecture']);
  const control = `Package: ${name}\nVersion: ${version}\nArchitecture: ${architecture}\nMaintainer: none\nDescription: stand-in\n`;
  put(path.join(folder, 'package/DEBIAN/control'), control);
  putProgram(path.join(folder, 'package', file), version);
  await execa('dpkg-deb', ['--build', 'package', 'package.deb'], { cwd: folder });
  const deb = readFileSync(path.join(folder, 'package.deb'));

  const packages = `${control}Filename: package.deb\nSize: ${deb.length}\nSHA256: ${sha256(deb)}\n`;
  const index = `main/binary-${architecture}/Packages`;
  const text = `Suite: ${suite}\nDate: ${new Date(0).toUTCString()}\nComponents: main\nArchitectures: ${architecture}\nSHA256:\n ${sha256(packages)} ${packages.length} ${index}\n`;
  const message = await openpgp.createCleartextMessage({ text });
  const files = {
    [`dists/${suite}/InRelease`]: await openpgp.sign({ message, signingKeys: key.privateKey }),
    [`dists/${suite}/${index}`]: packages,
    'package.deb': deb,
  };
  return { url: await serve(files), files };
}
