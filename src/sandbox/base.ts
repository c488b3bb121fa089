import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { bind, contains, emptyFolder, type Layer } from './layout.ts';

export const HOME = '/home/session';
export const USER = 'session';
export const USER_ID = '1000';
export const HOSTNAME = 'sandbox';

const PROGRAMS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];
export const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/local/sbin', '/usr/sbin', '/sbin'];

/** Where, among the programs, people keep settings and data. */
const NOT_PROGRAMS = ['/usr/local/etc', '/usr/local/var', '/usr/local/src', '/usr/src', '/usr/etc/npmrc'];

/** Settings that programs need and that hold no secret. Never a `private` folder of keys. */
const SETTINGS = [
  '/etc/alternatives',
  '/etc/ld.so.cache',
  '/etc/localtime',
  '/etc/os-release',
  '/etc/protocols',
  '/etc/services',
  '/etc/fonts',
  '/etc/chromium.d',
  '/etc/maven/m2.conf',
  '/etc/maven/logging',
  '/etc/ssl/certs',
  '/etc/ssl/cert.pem',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/openssl.cnf',
  '/etc/ca-certificates/extracted',
  '/etc/crypto-policies',
  '/etc/pki/ca-trust/extracted',
  '/etc/pki/tls/cert.pem',
  '/etc/pki/tls/certs',
  '/etc/pki/tls/openssl.cnf',
  '/var/lib/ca-certificates',
];

/** Stand-ins for files that would tell a session about this computer's people and neighbours. */
const STAND_INS = {
  passwd: `${USER}:x:${USER_ID}:${USER_ID}::${HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `${USER}:x:${USER_ID}:\nnogroup:x:65534:\n`,
  hosts: `127.0.0.1 localhost ${HOSTNAME}\n::1 localhost\n`,
};

/** What every session gets, whatever its project. */
export interface Base {
  layers: Layer[];
  /** Folders that become read-only once everything is mounted in them. */
  sealed: string[];
  /** Real paths that no mount may bring along. */
  hidden: string[];
  env: Record<string, string>;
  /** An `/etc/hosts` that has these lines too. */
  hostsWith(lines: readonly string[]): Layer;
}

const exists = (file: string): boolean => fs.existsSync(file);
const realPaths = (files: readonly string[]): string[] =>
  files.filter(exists).map((file) => fs.realpathSync(file));
const show = (file: string): Layer => bind({ source: file, target: file, writable: false });
/** Whether a path lies among the system's programs, which every session sees. */
export const isProgram = (file: string): boolean => PROGRAMS.some((folder) => contains(folder, file));

function showOrLink(file: string): Layer {
  const real = fs.realpathSync(file);
  return real !== file && isProgram(real) ? { target: file, args: ['--symlink', real, file] } : show(file);
}

/** Node piece by piece, since the folder around it may be `~/.local` or the home itself. */
function nodeInstall(isVisible: (file: string) => boolean): Layer[] {
  if (isVisible(process.execPath)) return [];
  const bin = path.dirname(process.execPath);
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  const libraries = sharedObjects.filter((file) => path.isAbsolute(file) && !file.endsWith('.node'));
  const parts = ['../lib/node_modules/npm', '../lib/node_modules/corepack', '../include/node'];
  const files = [process.execPath, ...libraries, ...parts].map((file) => path.resolve(bin, file));
  const links = ['npm', 'npx', 'corepack']
    .map((name) => path.join(bin, name))
    .filter(exists)
    .map((link) => ({ link, real: fs.realpathSync(link) }))
    .filter(({ link, real }) => link !== real)
    .map(({ link, real }) => ({ target: link, args: ['--symlink', real, link] }));
  const layers = [...files.filter((file) => exists(file) && !isVisible(file)).map(show), ...links];
  return layers.map((layer) => ({ ...layer, yields: true }));
}

function standIn(scratchDir: string, name: string, text: string, variant = ''): Layer {
  const source = path.join(scratchDir, name + variant);
  if (!exists(source)) fs.writeFileSync(source, text);
  return bind({ source, target: `/etc/${name}`, writable: false });
}

export function prepareBase(scratchDir: string, hidden: readonly string[]): Base {
  const javaSettings = fs
    .readdirSync('/etc')
    .filter((name) => /^java(-\d+-openjdk)?$/.test(name))
    .map((name) => `/etc/${name}`);
  const shown = [...PROGRAMS, ...SETTINGS, ...javaSettings].filter(exists);
  const ownersOwn = realPaths([os.homedir(), scratchDir, ...hidden]);
  const secrets = [...realPaths(NOT_PROGRAMS), ...ownersOwn].filter((file) =>
    shown.some((folder) => folder !== file && contains(folder, file)),
  );
  const covered = [...new Set(secrets)].filter(
    (file) => !secrets.some((outer) => outer !== file && contains(outer, file)),
  );
  const folders = covered.filter((file) => fs.statSync(file).isDirectory());
  const cover = (target: string): Layer =>
    folders.includes(target) ? emptyFolder(target) : bind({ source: '/dev/null', target, writable: false });

  return {
    layers: [
      ...shown.map(showOrLink),
      ...covered.map(cover),
      ...Object.entries(STAND_INS).map(([name, text]) => standIn(scratchDir, name, text)),
      ...nodeInstall((file) => isProgram(file) && !covered.some((folder) => contains(folder, file))),
      { target: '/proc', args: ['--proc', '/proc'] },
      { target: '/dev', args: ['--dev', '/dev'] },
      emptyFolder('/tmp'),
      emptyFolder(HOME),
    ],
    // The kernel lets root's user id change its settings in /proc, even without any capability.
    sealed: ['/', ...folders, ...(process.getuid?.() === 0 ? ['/proc'] : [])],
    hidden: ownersOwn,
    hostsWith(lines) {
      const text = `${STAND_INS.hosts}${lines.join('\n')}\n`;
      return standIn(scratchDir, 'hosts', text, createHash('sha256').update(text).digest('hex'));
    },
    env: {
      PATH: [...new Set([path.dirname(process.execPath), ...SYSTEM_PATH])].join(':'),
      HOME,
      USER,
      LOGNAME: USER,
      SHELL: exists('/bin/bash') ? '/bin/bash' : '/bin/sh',
      TMPDIR: '/tmp',
      LANG: 'C.UTF-8',
      TERM: 'dumb',
    },
  };
}
