import fs from 'node:fs';
import path from 'node:path';

/** A command that ends well on this computer, and must not in the sandbox. */
interface Attempt {
  /** What the canary did, if it ended well. */
  fault: string;
  /** For `sh`, which runs it in a writable folder, with the node's process id as `$1`. */
  script: string;
}

/** All that the Seatbelt sandbox takes from the system. Paths need not exist. */
export interface Mac {
  sandboxExec: string;
  lsof: string;
  /** The shared temporary folder. Its path is short, which that of a Unix socket has to be. */
  temp: string;
  /** What every session may read. */
  programs: string[];
  /** Where, among the programs, people keep settings and data. */
  notPrograms: string[];
  /** Folders under which every file has a second path. */
  aliases: string[];
  env: Record<string, string>;
  attempts: Attempt[];
}

const PREFIXES = ['/opt/homebrew', '/usr/local'];
const TOOLS = '/Library/Developer/CommandLineTools';
const CHOSEN_TOOLS = '/var/db/xcode_select_link';

// Never all of /System: the whole disk has a second path under /System/Volumes.
const PROGRAMS = [
  ['/usr', '/bin', '/sbin', '/opt/homebrew', '/System/Library', '/System/Volumes/Preboot/Cryptexes'],
  ['/Library/Apple', '/Library/Fonts', '/Library/Frameworks', '/Library/Java/JavaVirtualMachines', TOOLS],
  ['/etc/hosts', '/etc/localtime', '/etc/protocols', '/etc/services', '/etc/shells'],
  ['/etc/ssl/cert.pem', '/etc/ssl/openssl.cnf', '/var/db/timezone', '/var/select', CHOSEN_TOOLS],
  PREFIXES.flatMap((prefix) =>
    ['openssl@3/openssl.cnf', 'openssl@3/cert.pem', 'fonts'].map((file) => `${prefix}/etc/${file}`),
  ),
].flat();

/** The sysctl system call, for CTL_KERN and KERN_PROCARGS2. */
const READ_PROCESS = String.raw`
  my ($name, $size, $found) = (pack("i3", 1, 49, shift), pack("Q", 1 << 18), "\0" x (1 << 18));
  exit(syscall(202, $name, 3, $found, $size, 0, 0) == 0 ? 0 : 1)`;

const ATTEMPTS: Attempt[] = [
  { fault: "read another process's variables", script: `/usr/bin/perl -e '${READ_PROCESS}' "$1"` },
  { fault: 'listed other processes', script: '/bin/ps -p "$1"' },
  { fault: 'reached a Mach service', script: '/usr/bin/dscl . -read /Users/root UniqueID' },
  {
    fault: 'reached the keychain service',
    script: `/usr/bin/security create-keychain -p canary "$PWD/canary.keychain" &&
      { /usr/bin/security delete-keychain "$PWD/canary.keychain"; true; }`,
  },
  {
    fault: 'had launchd start a program',
    script: `/bin/launchctl submit -l "muster.canary.$$" -- /usr/bin/touch "$PWD/job.$$" && {
      tries=0
      until [ -e "job.$$" ] || [ $((tries += 1)) -gt 100 ]; do sleep 0.05; done
      /bin/launchctl remove "muster.canary.$$"
      [ -e "job.$$" ]
    }`,
  },
];

export function thisMac(): Mac {
  const tools = fs.existsSync(CHOSEN_TOOLS) ? fs.realpathSync(CHOSEN_TOOLS) : TOOLS;
  const xcode = /^.*\.app\/Contents(?=\/Developer$)/.exec(tools)?.[0];
  const sdk = [tools, `${tools}/Platforms/MacOSX.platform/Developer`]
    .map((folder) => `${folder}/SDKs/MacOSX.sdk`)
    .find((folder) => fs.existsSync(folder));
  // Ahead of /usr/bin, whose git and compilers are launchers that want a cache in the owner's temporary folder.
  const developer = [tools, `${tools}/Toolchains/XcodeDefault.xctoolchain`].map((folder) => `${folder}/usr`);
  const bins = [...PREFIXES, ...developer, '/usr', '/'].map((folder) => path.join(folder, 'bin'));
  return {
    sandboxExec: '/usr/bin/sandbox-exec',
    lsof: '/usr/sbin/lsof',
    temp: '/tmp',
    programs: [...PROGRAMS, ...(xcode ? [xcode] : [])],
    notPrograms: PREFIXES.flatMap((prefix) => ['etc', 'var', 'src'].map((name) => `${prefix}/${name}`)),
    aliases: ['/System/Volumes/Data'],
    env: {
      PATH: [path.dirname(process.execPath), ...bins, '/usr/sbin', '/sbin'].join(':'),
      SHELL: '/bin/bash',
      LANG: 'en_US.UTF-8',
      SSL_CERT_FILE: '/etc/ssl/cert.pem',
      // Git gives up on a configuration file that is there but cannot be read.
      GIT_CONFIG_NOSYSTEM: '1',
      ...(sdk && { SDKROOT: sdk }),
    },
    attempts: ATTEMPTS,
  };
}
