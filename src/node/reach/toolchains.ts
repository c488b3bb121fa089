import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Owner } from '../../engines/engine.ts';
import { isProgram, SYSTEM_PATH } from '../../sandbox/base.ts';
import type { Mount } from '../../system/confined.ts';
import { type Places, toolchainMounts, whyNeverToolchain } from '../workspaces/grants.ts';
import { expand, real, within } from '../workspaces/paths.ts';
import type { FolderGrants } from '../workspaces/workspace.ts';
import { GIVEN, type Outfit } from './outfit.ts';
import { CREDENTIALS, type Toolchain, TOOLCHAINS } from './toolchain-list.ts';

interface Found extends Toolchain {
  root: string;
  mounts: Mount[];
}

const newestFirst = (a: string, b: string) => b.localeCompare(a, 'en', { numeric: true });

/** None for what is no folder that can be read. */
export function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir).sort(newestFirst);
  } catch {
    return [];
  }
}

/** Empty for what is no file that can be read. */
export function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** What exists of a pattern below `root`. */
function matching(root: string, pattern: string): string[] {
  const step = (dirs: string[], name: string) =>
    dirs.flatMap((dir) =>
      (name.endsWith('*') ? namesIn(dir).filter((each) => each.startsWith(name.slice(0, -1))) : [name]).map(
        (each) => path.join(dir, each),
      ),
    );
  return pattern.split('/').reduce(step, [root]).filter(real);
}

function find(toolchain: Toolchain, { env, home }: Owner, places: Places): Found[] {
  const moved = toolchain.variable && env[toolchain.variable];
  const [root] = moved
    ? [path.resolve(moved)].filter((dir) => path.isAbsolute(moved) && real(dir))
    : toolchain.places.flatMap((place) => matching('/', expand(place, home)));
  // With GOPATH set to the home, its `bin` would be the owner's own scripts.
  if (!root || within(real(root) ?? root, places.ownerHome)) return [];
  const mounts = toolchain.parts
    .flatMap((part) => matching(root, part))
    .flatMap((target) => {
      const source = real(target);
      if (!source || whyNeverToolchain(source, places)) return [];
      // Programs name their own files by either path.
      return [...new Set([target, source])].map((each) => ({ source, target: each, writable: false }));
    });
  return mounts.length > 0 ? [{ ...toolchain, root, mounts }] : [];
}

/** A folder that holds one of `files` is shown piece by piece, so that no later write to it shows either. */
function without(files: readonly string[], mount: Mount, top = mount.source): Mount[] {
  if (files.includes(mount.source)) return [];
  if (!files.some((file) => within(mount.source, file))) return [mount];
  return namesIn(mount.source).flatMap((name) => {
    const source = real(path.join(mount.source, name));
    if (!source || !within(top, source) || within(source, mount.source)) return [];
    return without(files, { source, target: path.join(mount.target, name), writable: false }, top);
  });
}

/** The programs of the newest Node that fits a version as `.nvmrc` has it, which may be an alias of nvm's. */
function nodeFor({ root, nodes }: Found, wanted: string): string[] {
  let version = wanted.trim();
  for (let hops = 0; hops < 4; hops++) version = textOf(path.join(root, 'alias', version)).trim() || version;
  if (!nodes || !/^v?\d+(\.\d+)*$/.test(version)) return [];
  const [folder, programs] = nodes;
  const name = namesIn(path.join(root, folder)).find((each) =>
    `${each}.`.startsWith(`v${version.replace('v', '')}.`),
  );
  return name ? [path.join(root, folder, name, programs)] : [];
}

/** The versions that asdf and mise use where a project names none. Both look in each folder above it. */
function defaultVersions({ home, env }: Owner, places: Places) {
  const file = path.join(home, '.tool-versions');
  const source = real(file);
  const targets = source && !whyNeverToolchain(source, places) ? [file, '/.tool-versions'] : [];
  const programs = targets.map((target) => ({ source: source ?? file, target, writable: false }));
  // The rest of mise's settings can hold secrets.
  const settings = textOf(path.join(env.XDG_CONFIG_HOME || path.join(home, '.config'), 'mise/config.toml'));
  const section = settings.split(/^(?=\[)/m).find((each) => each.startsWith('[tools]'));
  const versions = section?.match(/^[\w":@/.-]+ *= *["'[][\w"'., :@-]+\]?/gm);
  if (!versions) return { programs };
  const files = { 'mise.toml': Buffer.from(['[tools]', ...versions, ''].join('\n')) };
  return { programs, files, env: { MISE_GLOBAL_CONFIG_FILE: `${GIVEN}/mise.toml` } };
}

/** The owner's toolchains and read-only grants. `checkout` are folders whose `.nvmrc` chooses a Node. */
export function toolchainOutfit(
  owner: Owner,
  grants: FolderGrants,
  places: Places,
  checkout: readonly string[] = [],
): Required<Pick<Outfit, 'programs' | 'path' | 'launchers'>> & Outfit {
  const found = TOOLCHAINS.flatMap((toolchain) => find(toolchain, owner, places));
  const credentials = found
    .flatMap(({ root, installs }) => (installs ? matching(root, installs) : []))
    .flatMap((install) => CREDENTIALS.flatMap((name) => real(path.join(install, name)) ?? []));
  const omitted = found
    .flatMap(({ root, omits }) => (omits ? matching(root, omits) : []))
    .flatMap((file) => real(file) ?? []);
  const programs = [...found.flatMap(({ mounts }) => mounts), ...toolchainMounts(grants, places)]
    .filter(({ target }) => !isProgram(target))
    .flatMap((mount) => without([...credentials, ...omitted], mount));

  /** The folder by a path that leads there in a session too, where it has programs among `mounts`. */
  const seenIn = (mounts: readonly Mount[], dir: string): string[] =>
    [dir, real(dir)]
      .filter((each) => each !== null)
      .filter((each) => mounts.some(({ target }) => within(target, each) || path.dirname(target) === each))
      .slice(0, 1);
  const ownPath = (owner.env.PATH ?? '')
    .split(path.delimiter)
    .filter((dir) => path.isAbsolute(dir))
    .map((dir) => path.resolve(dir))
    .filter((dir) => !SYSTEM_PATH.includes(dir));
  const usual = found
    .filter(({ mounts }) => !ownPath.some((dir) => seenIn(mounts, dir).length > 0))
    .flatMap((each) => [
      ...nodeFor(each, 'default'),
      ...(each.programs ?? []).flatMap((pattern) => matching(each.root, pattern)),
    ]);
  const pinned = checkout
    .flatMap((dir) => ['.nvmrc', '.node-version'].map((name) => textOf(path.join(dir, name))))
    .flatMap((version) => found.flatMap((each) => nodeFor(each, version)));
  const granted = grants.roots
    .filter(({ readOnly }) => readOnly)
    .flatMap((root) => matching(root.path, 'bin'));

  const told = found.flatMap(({ root, tells = {} }) =>
    Object.entries(tells).flatMap(([name, part]) => matching(root, part).map((dir) => [name, dir] as const)),
  );
  // Installers such as pipx and uv put links there.
  const links = matching(owner.home, '.local/bin/*').flatMap((link) => {
    const program = real(link) ?? link;
    const isShown = program !== link && programs.some(({ target }) => within(target, program));
    return isShown ? [[path.basename(link), [program]] as const] : [];
  });
  const defaults = defaultVersions(owner, places);
  return {
    ...defaults,
    programs: [...programs, ...defaults.programs],
    path: [...pinned, ...ownPath, ...usual, ...granted].flatMap((dir) =>
      isProgram(dir) ? dir : seenIn(programs, dir),
    ),
    env: { ...Object.fromEntries(told), ...defaults.env },
    launchers: Object.fromEntries(links),
  };
}
