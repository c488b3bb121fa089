import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { shellQuoted } from '../system/shell.ts';

/** What decides whether this computer lets bubblewrap make namespaces. */
export interface Host {
  /** The program's real path, which is what AppArmor goes by. */
  bubblewrap: string;
  isRoot: boolean;
  inContainer: boolean;
  sysctl(name: string): string | undefined;
}

export interface Diagnosis {
  cause: string;
  mend: string;
}

export const inspectHost = (bubblewrap: string): Host => ({
  bubblewrap: fs.existsSync(bubblewrap) ? fs.realpathSync(bubblewrap) : bubblewrap,
  isRoot: process.getuid?.() === 0,
  inContainer: ['/.dockerenv', '/run/.containerenv', '/run/secrets/kubernetes.io'].some((file) =>
    fs.existsSync(file),
  ),
  sysctl(name) {
    const file = `/proc/sys/${name.replaceAll('.', '/')}`;
    try {
      return fs.readFileSync(file, 'utf8').trim();
    } catch {
      // This kernel has no such setting, or shows it to root only.
      return undefined;
    }
  },
});

const sudo = (host: Host): string => (host.isRoot ? '' : 'sudo ');

const writeAndLoad = (host: Host, lines: string[], file: string, loader: string): string =>
  `printf '%s\\n' ${lines.map(shellQuoted).join(' ')} | ${sudo(host)}tee ${file} && ${sudo(host)}${loader} ${file}`;

const setSysctl = (host: Host, name: string, value: number): string =>
  writeAndLoad(host, [`${name}=${value}`], `/etc/sysctl.d/99-muster-${name}.conf`, 'sysctl -p');

function addAppArmorProfile(host: Host): string {
  // Named after the path, so that two people on one computer do not replace each other's profile.
  const name = `muster-bwrap-${createHash('sha256').update(host.bubblewrap).digest('hex').slice(0, 8)}`;
  const literalPath = host.bubblewrap.replaceAll(/["\\*?[\]{}^]/g, String.raw`\$&`);
  const profile = [
    'abi <abi/4.0>,',
    `profile ${name} "${literalPath}" flags=(unconfined) {`,
    '  userns,',
    '}',
  ];
  return writeAndLoad(host, profile, `/etc/apparmor.d/${name}`, 'apparmor_parser -r');
}

function findRestriction(host: Host): Diagnosis | undefined {
  const limit = ['user', 'net', 'mnt', 'pid', 'ipc', 'uts']
    .map((kind) => `user.max_${kind}_namespaces`)
    .find((name) => host.sysctl(name) === '0');
  if (limit) {
    return { cause: `Namespaces are switched off (${limit} is 0).`, mend: setSysctl(host, limit, 15000) };
  }
  const debianSwitch = 'kernel.unprivileged_userns_clone';
  if (!host.isRoot && host.sysctl(debianSwitch) === '0') {
    return {
      cause: `Only root may make user namespaces (${debianSwitch} is 0).`,
      mend: setSysctl(host, debianSwitch, 1),
    };
  }
  if (host.inContainer) {
    return {
      cause: 'This container does not let programs make namespaces of their own.',
      mend: 'Start the container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined',
    };
  }
  if (host.sysctl('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    return {
      cause: `AppArmor does not let ${host.bubblewrap} make user namespaces.`,
      mend: addAppArmorProfile(host),
    };
  }
  return undefined;
}

/** Turns the reason why the sandbox did not start into its cause and the way to mend it. */
export function diagnose(complaint: string, host: Host): Diagnosis {
  const isAboutNamespaces = /^(bwrap|nsenter): .*(namespace|not permitted|permission denied)/im.test(
    complaint,
  );
  return (
    (isAboutNamespaces ? findRestriction(host) : undefined) ?? {
      cause: `The sandbox did not start: ${complaint}`,
      mend: `Check that ${host.bubblewrap} is bubblewrap 0.8 or later, and that this works: ${shellQuoted(host.bubblewrap)} --unshare-all --ro-bind / / --proc /proc true`,
    }
  );
}

export const LEAVE_MACOS =
  'Run the agent in a Linux virtual machine on this Mac, and report this with the version of macOS.';

export function diagnoseSeatbelt(complaint: string): Diagnosis {
  return /sandbox_apply: Operation not permitted/.test(complaint)
    ? {
        cause: 'The node itself runs in a sandbox, and macOS allows no second one inside it.',
        mend: 'Start the node from an ordinary terminal.',
      }
    : { cause: `The sandbox did not start: ${complaint}`, mend: LEAVE_MACOS };
}
