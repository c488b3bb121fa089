import path from 'node:path';
import { contains } from '../layout.ts';

/** A file or folder with all that is in it, but for some parts. */
export interface Area {
  path: string;
  except: string[];
}

/** What one program may reach. Seatbelt judges a file by its real path, so none of these leads through a link. */
export interface Access {
  readable: Area[];
  writable: Area[];
  /** Links that may be followed. */
  links: string[];
  /** The one folder in which it may make and use Unix sockets. */
  sockets: string;
  /** The loopback port of the session's proxy. */
  port: number;
  /** Ports of this computer that the owner has allowed. */
  allowedPorts: number[];
}

/** The text holds no path: it names each by a parameter, so that no path can be read as a rule. */
interface Profile {
  text: string;
  parameters: Record<string, string>;
}

const each = (filter: string, values: readonly string[]): string =>
  values.map((value) => `(${filter} "${value}")`).join(' ');

const FACTS = [
  'kern.argmax',
  'kern.boottime',
  'kern.hostname',
  'kern.maxfiles',
  'kern.maxfilesperproc',
  'kern.maxproc',
  'kern.ngroups',
  'kern.secure_kernel',
  'kern.usrstack64',
  'kern.version',
  'sysctl.proc_cputype',
  'sysctl.proc_translated',
  'vm.loadavg',
];

const FIXED = [
  '(version 1)',
  '(deny default)',
  '(allow process-fork)',
  // The warden finds its processes by being refused all others, which is not worth a line of the log each.
  '(deny signal (with no-log))',
  '(allow signal (target same-sandbox))',
  // The default does not cover these three. The two fcntl commands change a file that is open for reading.
  '(deny process-info*)',
  '(deny file-link)',
  '(deny system-fcntl (fcntl-command 80 110))',
  '(allow process-info* (target same-sandbox))',
  // Nothing under kern.proc, which has the arguments and variables of other processes.
  `(allow sysctl-read ${each('sysctl-name', FACTS)} ${each('sysctl-name-prefix', ['hw.', 'kern.os', 'machdep.cpu.'])})`,
  // The names of users and groups. No other service: many of them act for their callers, unconfined.
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
  '(deny mach-lookup (xpc-service-name-prefix ""))',
  // The loader opens the root folder.
  `(allow file-read* ${each('literal', ['/', '/dev/random', '/dev/urandom', '/dev/autofs_nowait'])})`,
  `(allow file-read* file-write-data ${each('literal', ['/dev/null', '/dev/zero'])} (subpath "/dev/fd"))`,
  `(allow file-read-metadata ${each('literal', ['/dev', '/dev/stdin', '/dev/stdout', '/dev/stderr'])})`,
  // Only terminals that it opened itself carry this extension.
  '(allow pseudo-tty)',
  '(allow file-read* file-write-data file-ioctl (literal "/dev/ptmx"))',
  '(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
  '(allow system-socket (socket-domain AF_UNIX))',
];

const above = (file: string): string[] =>
  file === '/' ? [] : [path.dirname(file), ...above(path.dirname(file))];

/** Rules go by path, so what they name must stay where it is, and so must each folder above it. */
function pinned(writable: readonly Area[]): string[] {
  const named = writable.flatMap((area) => [area.path, ...area.except]);
  return named
    .flatMap((file) => [file, ...above(file)])
    .filter((file) => writable.some((area) => contains(area.path, file)));
}

export function profileFor({ readable, writable, links, sockets, port, allowedPorts }: Access): Profile {
  const names = new Map<string, string>();
  function filter(kind: 'literal' | 'subpath', file: string): string {
    const name = names.get(file) ?? `P${names.size}`;
    names.set(file, name);
    return `(${kind} (param "${name}"))`;
  }
  const literals = (files: readonly string[]) => [...new Set(files)].map((file) => filter('literal', file));
  const whole = (file: string) => `(require-any ${filter('literal', file)} ${filter('subpath', file)})`;
  const without = (file: string) =>
    `(require-not ${filter('literal', file)}) (require-not ${filter('subpath', file)})`;
  const area = ({ path: file, except }: Area) =>
    except.length === 0 ? whole(file) : `(require-all ${whole(file)} ${except.map(without).join(' ')})`;
  // A rule without a filter would hold for every file, so each filter gets a rule of its own.
  const rules = (head: string, filters: readonly string[]) => filters.map((one) => `(${head} ${one})`);

  const ways = [...readable.map((one) => one.path), ...links].flatMap(above);
  const socket = `unix-socket ${filter('subpath', sockets)}`;
  const lines = [
    ...FIXED,
    ...rules('allow file-read* file-map-executable process-exec', readable.map(area)),
    // Where one rule names an operation, those for its whole family may not be looked at.
    ...rules('allow file-read-metadata', [...readable.map(area), ...literals([...links, ...ways])]),
    ...rules('allow file-write* file-write-unlink file-link', writable.map(area)),
    ...rules('deny file-write-unlink', literals(pinned(writable))),
    `(allow network-bind network-inbound (local ${socket}))`,
    `(allow network-outbound (remote ${socket}))`,
    `(allow network-outbound (remote tcp4 "localhost:${port}"))`,
    ...allowedPorts.map(
      (allowed) => `(allow network-outbound (remote tcp "localhost:${allowed.toFixed()}"))`,
    ),
  ];
  return {
    text: lines.join('\n'),
    parameters: Object.fromEntries([...names].map(([file, name]) => [name, file])),
  };
}

/** The arguments of `sandbox-exec`, up to the command. */
export const argumentsFor = ({ text, parameters }: Profile): string[] => [
  '-p',
  text,
  ...Object.entries(parameters).map(([name, value]) => `-D${name}=${value}`),
  '--',
];
