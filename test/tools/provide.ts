// Runs once before the tests, and hands them every outside program through the environment.

import { existsSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { hasApt, unpackPackage } from '../../src/programs/apt.ts';
import { findBubblewrap } from '../../src/programs/bubblewrap.ts';
import { cacheFolder, inWorkFolder } from '../../src/programs/cache.ts';
import { installAdvice, thisDistribution } from '../../src/programs/distribution.ts';
import { findNatsServer } from '../../src/programs/nats-server.ts';
import { fetchGitea, giteaPath } from './gitea.ts';

const CHROMIUMS = [
  process.env.MUSTER_TEST_CHROMIUM || 'chromium',
  'chromium-browser',
  'google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

const IPS = ['ip', '/usr/sbin/ip', '/sbin/ip'];

/** Root installs a package. Anyone else gets it unpacked into the cache. */
const PACKAGES = [
  { name: 'bubblewrap', commands: ['bwrap'], unpack: () => findBubblewrap() },
  { name: 'git-lfs', commands: ['git-lfs'], unpack: () => unpackGitLfs() },
  { name: 'gnome-keyring', commands: ['gnome-keyring-daemon'], unpack: () => unpackProgram('gnome-keyring') },
  { name: 'dbus', commands: ['dbus-run-session'], unpack: () => unpackProgram('dbus') },
  { name: 'chromium', commands: CHROMIUMS, unpack: () => unpackChromium() },
  { name: 'ffmpeg', commands: ['ffmpeg'], unpack: () => unpackWithLibraries('ffmpeg', 'ffmpeg') },
  {
    name: 'libnotify-bin',
    commands: ['notify-send'],
    unpack: () => unpackWithLibraries('libnotify-bin', 'notify-send'),
  },
  { name: 'iproute2', commands: IPS, unpack: () => unpackWithLibraries('iproute2', 'ip') },
];

const onProgress = (line: string) => console.error(line);
const find = (commands: string[]) =>
  commands.map((name) => which.sync(name, { nothrow: true })).find(Boolean);

export async function setup() {
  // Tests give their processes homes of their own, from which this user's cache is out of sight.
  process.env.PATH = [process.env.PATH, cacheFolder()].join(path.delimiter);
  const unpacked = ['gnome-keyring', 'dbus'].map((name) => path.join(filesOf(name), 'usr/bin'));
  process.env.PATH = [process.env.PATH, ...unpacked].join(path.delimiter);
  const [natsServer] = await Promise.all([
    findNatsServer({ onProgress }),
    fetchGitea(onProgress).catch((error) => onProgress(`Could not fetch Gitea: ${error.message}`)),
    providePackages(),
  ]);
  process.env.MUSTER_NATS_SERVER = natsServer;
  process.env.MUSTER_TEST_GITEA = giteaPath();
  process.env.MUSTER_TEST_CHROMIUM ||= find(CHROMIUMS) ?? '';
  process.env.MUSTER_TEST_IP = find(IPS) ?? '';
  // The tests reach nothing beyond loopback, and Node takes three times as long to start with these.
  delete process.env.NODE_EXTRA_CA_CERTS;
}

/** When a program cannot be had, the tests that need it fail and the others still run. */
async function providePackages() {
  const missing = () => PACKAGES.filter(({ commands }) => !find(commands));
  const names = missing().map(({ name }) => name);
  if (names.length === 0) return;
  onProgress(`Fetching ${names.join(', ')} for the tests…`);
  const isRoot = process.getuid?.() === 0;
  // One call is quickest. If it fails, a call for each tells which are to blame.
  if (isRoot) await install(...names).catch(() => {});
  for (const { name, unpack } of missing()) {
    try {
      if (!(await hasApt())) throw new Error('this system has no apt');
      await (isRoot ? install(name) : unpack());
    } catch (error) {
      onProgress(`Could not fetch ${name}: ${(error as Error).message}`);
      onProgress(installAdvice(await thisDistribution(), name));
    }
  }
}

let updated: Promise<unknown> | undefined;

async function install(...names: string[]) {
  const apt = execa({ env: { DEBIAN_FRONTEND: 'noninteractive' }, stdin: 'ignore' });
  // A broken source that has nothing to do with these packages fails the update, but not the install.
  await (updated ??= apt('apt-get', ['-qq', 'update'], { reject: false }));
  await apt('apt-get', [
    '-qq',
    '-o',
    'DPkg::Lock::Timeout=300',
    'install',
    '--no-install-recommends',
    ...names,
  ]);
}

const filesOf = (name: string) => path.join(cacheFolder(), `${name}-files`);

/** A package with whatever it needs and this system lacks. */
const unpackProgram = (name: string) =>
  inWorkFolder(async (work) =>
    rename(await unpackPackage(work, name, { withDependencies: true }), filesOf(name)),
  );

const unpackGitLfs = () =>
  inWorkFolder(async (work) => {
    const root = await unpackPackage(work, 'git-lfs');
    await rename(path.join(root, 'usr/bin/git-lfs'), path.join(cacheFolder(), 'git-lfs'));
  });

const launcherOf = (program: string) => `#!/bin/sh
root="$(dirname "$0")/${program}-files"
export LD_LIBRARY_PATH="$(printf '%s:' "$root"/usr/lib/*-linux-*/ "$root"/usr/lib/*-linux-*/*/ "$root"/lib/*-linux-*/)$root"
PATH="$root/usr/bin:$root/bin" exec ${program} "$@"
`;

const unpackWithLibraries = (name: string, program: string) =>
  inWorkFolder(async (work) => {
    await keep(
      work,
      await unpackPackage(work, name, { withDependencies: true }),
      program,
      launcherOf(program),
    );
  });

/** Moves unpacked packages into the cache, with the script that starts their program. */
async function keep(work: string, root: string, name: string, launcher: string) {
  const files = path.join(cacheFolder(), `${name}-files`);
  await rename(root, files).catch((error) => {
    if (!existsSync(files)) throw error;
  });
  await writeFile(path.join(work, name), launcher, { mode: 0o755 });
  await rename(path.join(work, name), path.join(cacheFolder(), name));
}

const CHROMIUM_LAUNCHER = `#!/bin/sh
root="$(dirname "$0")/chromium-files"
for folder in "$root"/usr/lib/*-linux-*/ "$root"/usr/lib/*-linux-*/pulseaudio "$root"/lib/*-linux-*/; do
  LD_LIBRARY_PATH="$folder\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
export LD_LIBRARY_PATH FONTCONFIG_FILE="$root/fonts.conf"
exec "$root/usr/lib/chromium/chromium" "$@"
`;

const FONTS = `<fontconfig>
  <dir>/usr/share/fonts</dir>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
`;

/** Chromium with whichever of its libraries and fonts this system lacks. */
const unpackChromium = () =>
  inWorkFolder(async (work) => {
    const root = await unpackPackage(work, 'chromium', { withDependencies: true });
    if (!existsSync(path.join(root, 'usr/lib/chromium/chromium'))) {
      throw new Error("this system's package holds no browser");
    }
    await writeFile(path.join(root, 'fonts.conf'), FONTS);
    await keep(work, root, 'chromium', CHROMIUM_LAUNCHER);
  });
