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
  'chromium',
  'chromium-browser',
  'google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

const onProgress = (line: string) => console.error(line);
const find = (commands: string[]) =>
  commands.map((name) => which.sync(name, { nothrow: true })).find(Boolean);

export async function setup() {
  // Tests give their processes homes of their own, from which this user's cache is out of sight.
  process.env.PATH = [process.env.PATH, cacheFolder()].join(path.delimiter);
  const unpacked = ['gnome-keyring', 'dbus'].map((name) => path.join(filesOf(name), 'usr/bin'));
  process.env.PATH = [process.env.PATH, ...unpacked].join(path.delimiter);
  await provide('bubblewrap', ['bwrap'], () => findBubblewrap());
  await provide('git-lfs', ['git-lfs'], unpackGitLfs);
  await provide('gnome-keyring', ['gnome-keyring-daemon'], () => unpackProgram('gnome-keyring'));
  await provide('dbus', ['dbus-run-session'], () => unpackProgram('dbus'));
  process.env.MUSTER_TEST_CHROMIUM ||= (await provide('chromium', CHROMIUMS, unpackChromium)) ?? '';
  await provide('ffmpeg', ['ffmpeg'], () => unpackWithLibraries('ffmpeg', 'ffmpeg'));
  await provide('libnotify-bin', ['notify-send'], () => unpackWithLibraries('libnotify-bin', 'notify-send'));
  await fetchGitea(onProgress).catch((error) => onProgress(`Could not fetch Gitea: ${error.message}`));
  process.env.MUSTER_TEST_GITEA = giteaPath();
  process.env.MUSTER_TEST_IP =
    (await provide('iproute2', ['ip', '/usr/sbin/ip', '/sbin/ip'], () =>
      unpackWithLibraries('iproute2', 'ip'),
    )) ?? '';
  process.env.MUSTER_NATS_SERVER = await findNatsServer({ onProgress });
  // The tests reach nothing beyond loopback, and Node takes three times as long to start with these.
  delete process.env.NODE_EXTRA_CA_CERTS;
}

/** When a program cannot be had, the tests that need it fail and the others still run. */
async function provide(name: string, commands: string[], unpack: () => Promise<unknown>) {
  if (find(commands)) return find(commands);
  try {
    if (!(await hasApt())) throw new Error('this system has no apt');
    onProgress(`Fetching ${name} for the tests…`);
    await (process.getuid?.() === 0 ? install(name) : unpack());
  } catch (error) {
    onProgress(`Could not fetch ${name}: ${(error as Error).message}`);
    onProgress(installAdvice(await thisDistribution(), name));
  }
  return find(commands);
}

let updated: Promise<unknown> | undefined;

async function install(name: string) {
  const apt = execa({ env: { DEBIAN_FRONTEND: 'noninteractive' }, stdin: 'ignore' });
  // A broken source that has nothing to do with these packages fails the update, but not the install.
  await (updated ??= apt('apt-get', ['-qq', 'update'], { reject: false }));
  await apt('apt-get', ['-qq', '-o', 'DPkg::Lock::Timeout=300', 'install', '--no-install-recommends', name]);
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
