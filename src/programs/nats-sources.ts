import { createHash } from 'node:crypto';
import path from 'node:path';
import { execa } from 'execa';
import { hasApt, mirrorsOf, unpackPackage, type Suite } from './apt.ts';
import { thisDistribution } from './distribution.ts';
import type { Source } from './program.ts';

const RELEASES = 'https://github.com/nats-io/nats-server/releases/download';
const RELEASE = 'v2.15.1';
const RELEASE_ARCHITECTURES: Record<string, string> = {
  x64: 'amd64',
  ia32: '386',
  arm: 'arm7',
  ppc64: 'ppc64le',
};

// The first suite whose nats-server is new enough. Its build also runs on earlier releases.
const DEBIAN_SUITE = { name: 'forky', keyring: '/usr/share/keyrings/debian-archive-keyring.gpg' };
const DEBIAN_ALIASES = ['oldstable', 'stable', 'testing', 'unstable', 'sid'];

export async function natsSources(): Promise<Source[]> {
  const mirrors = await debianMirrors();
  return [...mirrors.map((mirror) => debianPackage({ ...DEBIAN_SUITE, mirror })), makersRelease(RELEASES)];
}

async function debianMirrors(): Promise<string[]> {
  const { family, codename } = await thisDistribution();
  if (family[0] !== 'debian' || !(await hasApt())) return [];
  // With sources that apt cannot read, the makers' release is still worth a try.
  return mirrorsOf(codename ? [codename, ...DEBIAN_ALIASES] : DEBIAN_ALIASES).catch(() => []);
}

export const debianPackage = (suite: Suite): Source => ({
  name: `Debian's ${suite.name} suite`,
  fetch: async (work) =>
    path.join(await unpackPackage(work, 'nats-server', { suite }), 'usr/sbin/nats-server'),
});

export const makersRelease = (releases: string): Source => ({
  name: `its makers' release ${RELEASE}`,
  async fetch(work) {
    const build = `nats-server-${RELEASE}-${process.platform}-${RELEASE_ARCHITECTURES[process.arch] ?? process.arch}`;
    const file = `${build}.tar.gz`;
    const sums = await download(`${releases}/${RELEASE}/SHA256SUMS`);
    const published = sums
      .toString()
      .split('\n')
      .map((line) => line.split(/\s+/))
      .find(([, name]) => name === file)?.[0];
    if (!published) throw new Error(`it has no ${file}`);

    const archive = await download(`${releases}/${RELEASE}/${file}`);
    if (createHash('sha256').update(archive).digest('hex') !== published) {
      throw new Error(`${file} does not match its published checksum`);
    }
    const program = `${build}/nats-server`;
    await execa('tar', ['--no-same-owner', '-xzf', '-', program], { input: archive, cwd: work });
    return path.join(work, program);
  },
});

async function download(url: string): Promise<Buffer> {
  const response = await fetch(url).catch((cause: unknown) => {
    throw new Error(`${url} cannot be reached`, { cause });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
