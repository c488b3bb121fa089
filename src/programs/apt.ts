import { mkdir, readdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import which from 'which';

/** A suite that the system does not use itself. It must be signed by a key in `keyring`. */
export type Suite = { mirror: string; name: string; keyring: string };

export const hasApt = async (): Promise<boolean> => (await which('apt-get', { nothrow: true })) !== null;

/** The mirrors that apt is set up to read the main part of any of `suites` from. Needs no package lists. */
export async function mirrorsOf(suites: string[]): Promise<string[]> {
  const format = '$(REPO_URI) $(RELEASE) $(COMPONENT)';
  const { stdout } = await execa('apt-get', ['indextargets', '--no-release-info', '--format', format]);
  const mirrors = stdout.split('\n').flatMap((line) => {
    const [mirror, suite, component] = line.split(' ');
    return mirror && suite && suites.includes(suite) && component === 'main' ? [mirror] : [];
  });
  return [...new Set(mirrors)];
}

/**
 * Unpacks a package into a folder inside `work`, which it returns. apt keeps its lists in `work` too, so
 * this needs no root and changes nothing in the system, while signatures and proxies work as always.
 */
export async function unpackPackage(
  work: string,
  name: string,
  { suite, withDependencies = false }: { suite?: Suite; withDependencies?: boolean } = {},
): Promise<string> {
  const archives = path.join(work, 'archives');
  const root = path.join(work, 'root');
  await mkdir(path.join(work, 'lists', 'partial'), { recursive: true });
  await mkdir(path.join(archives, 'partial'), { recursive: true });
  const options = await privateOptions(work, suite);
  // Otherwise apt wants the version that is installed, which the mirror may no longer have.
  if (!withDependencies) options.push('-o', 'Dir::State::status=/dev/null');
  const apt = (...words: string[]) =>
    execa('apt-get', [...options, ...words], { cwd: archives, stdin: 'ignore', reject: false });

  // An unrelated source may be broken, so the update's complaints matter only when the download fails.
  const update = await apt('update');
  const download = await (withDependencies
    ? apt('install', '--download-only', '--reinstall', '--no-install-recommends', name)
    : apt('download', name));
  if (download.failed) throw new Error(`${update.stderr}\n${download.stderr}`.trim());

  for (const file of await readdir(archives)) {
    if (file.endsWith('.deb')) await execa('dpkg-deb', ['--extract', path.join(archives, file), root]);
  }
  return root;
}

async function privateOptions(work: string, suite: Suite | undefined): Promise<string[]> {
  // The system's hooks would refresh and clean the system's own caches.
  const hooks = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'];
  const config = path.join(work, 'apt.conf');
  await writeFile(config, hooks.map((hook) => `#clear APT::Update::${hook};\n`).join(''));
  const settings = [
    `Dir::State::Lists=${path.join(work, 'lists')}`,
    `Dir::Cache=${work}`,
    `Dir::Cache::Archives=${path.join(work, 'archives')}`,
    'Acquire::Languages=none',
    'Debug::NoLocking=true',
    // Started by root, apt downloads as a user who cannot enter `work`.
    'APT::Sandbox::User=root',
  ];
  if (suite) {
    const sources = path.join(work, 'sources.list');
    await writeFile(
      sources,
      `deb [signed-by=${suite.keyring} target=Packages] ${suite.mirror} ${suite.name} main\n`,
    );
    settings.push(`Dir::Etc::SourceList=${sources}`, 'Dir::Etc::SourceParts=-', 'APT::Default-Release=');
  }
  return ['-qq', '-c', config, ...settings.flatMap((setting) => ['-o', setting])];
}
