import { readFile } from 'node:fs/promises';
import { parseEnv } from 'node:util';

/** `family` is the distribution's own id, then those of the ones it derives from. */
type Distribution = { family: string[]; codename: string | null };

const INSTALL_COMMANDS: Record<string, string> = {
  debian: 'sudo apt-get install',
  fedora: 'sudo dnf install',
  arch: 'sudo pacman -S',
  suse: 'sudo zypper install',
  alpine: 'sudo apk add',
  gentoo: 'sudo emerge',
  void: 'sudo xbps-install',
};

export function readDistribution(osRelease: string): Distribution {
  const fields: NodeJS.Dict<string> = { ...parseEnv(osRelease) };
  return {
    family: `${fields['ID'] ?? ''} ${fields['ID_LIKE'] ?? ''}`.split(' ').filter(Boolean),
    codename: fields['VERSION_CODENAME'] || null,
  };
}

export const thisDistribution = async (): Promise<Distribution> =>
  readDistribution(await readFile('/etc/os-release', 'utf8').catch(() => ''));

export function installAdvice({ family }: Distribution, name: string): string {
  const command = family.map((id) => INSTALL_COMMANDS[id]).find(Boolean);
  return command ? `Install it with: ${command} ${name}` : `Install your system's "${name}" package.`;
}
