import path from 'node:path';
import { commonDirOf, enclosingCheckout } from '../../git/locate.ts';
import { repositoryId, repositoryName, withoutCredentials } from '../../git/url.ts';
import { isFolder, type Places, realPlaces, whyNeverFolder } from './grants.ts';
import { expand, real, shellWord, within } from './paths.ts';
import { checkoutsOf, repositoryIn } from './search.ts';
import { type FolderGrants, type ProjectFolders, WorkspaceError } from './workspace.ts';

export { checkGrant, type Places, toolchainMounts } from './grants.ts';

export interface Folder {
  path: string;
  writable: boolean;
}

export interface RepositoryFolders {
  /** Where a session sees the repository. Unless it is `cloned`, the owner's checkout is there. */
  root: string;
  cloned: boolean;
  url: string | null;
  base: string | null;
  /** Relative to the root, which is ''. Outer folders come first. */
  folders: Folder[];
}

/** A project's folders on this computer, as real paths. Plain JSON. */
export interface Folders {
  /** At most one has a writable folder. */
  repositories: RepositoryFolders[];
  /** Folders without git, which are worked on in place. */
  plain: Folder[];
  cwd: string;
  notes: string[];
}

/** What the owner's settings say for one channel. */
interface Allowed {
  channel: string;
  roots: string[];
  grants: FolderGrants;
  places: Places;
}

type Repository = Omit<RepositoryFolders, 'folders'>;

/** A folder by the path at which a session sees it. */
interface Found extends Folder {
  repository: Repository | null;
}

/** Where the repositories that the node cloned itself are shown. */
const CLONES = '/projects';

export async function resolveFolders(
  project: ProjectFolders,
  channel: string,
  grants: FolderGrants,
  places: Places,
): Promise<{ usable: true; folders: Folders } | { usable: false; reason: string }> {
  const roots = grants.roots
    .filter((root) => !root.readOnly && root.channels.includes(channel))
    .flatMap((root) => real(root.path) ?? []);
  try {
    const found = await findAll(project, { channel, roots, grants, places: realPlaces(places) });
    return { usable: true, folders: arrange(found, project.base?.trim() || null) };
  } catch (error) {
    if (error instanceof WorkspaceError) return { usable: false, reason: error.message };
    throw error;
  }
}

/** For a pull request's watcher, reviewer or checks: what is worked on in place is only read. */
export const forPullRequest = (folders: Folders): Folders => ({
  ...folders,
  plain: tidy(folders.plain.map((folder) => ({ ...folder, writable: false }))),
});

async function findAll(project: ProjectFolders, allowed: Allowed): Promise<Found[]> {
  const url = project.repo?.trim();
  const typed = [
    ...(url && project.dirs.length === 0 ? ['.'] : project.dirs).map((dir) => ({
      path: dir,
      writable: true,
    })),
    ...project.readDirs.map((dir) => ({ path: dir, writable: false })),
  ];
  const findIn = (repository: Repository | null) =>
    Promise.all(typed.map((dir) => find(dir, repository, allowed)));
  if (!url) return findIn(null);

  let refusal: WorkspaceError | undefined;
  for await (const repository of candidates(url, allowed)) {
    try {
      return await findIn(repository);
    } catch (error) {
      if (!(error instanceof WorkspaceError)) throw error;
      refusal ??= error;
    }
  }
  const shown = withoutCredentials(url);
  throw (
    refusal ??
    new WorkspaceError(
      `No checkout of ${shown} is under a folder granted to #${allowed.channel}. On that computer, run ` +
        `\`muster node grant DIR\` with its checkout, or \`muster node clone ${shellWord(shown)}\`.`,
    )
  );
}

async function* candidates(
  url: string,
  { grants, roots, places }: Allowed,
): AsyncGenerator<Repository, void, void> {
  const same = (other: string) => repositoryId(other) === repositoryId(url);
  const map = grants.maps.find(({ from }) => same(from));
  if (map) {
    const root = real(expand(map.to, places.ownerHome));
    if (root && commonDirOf(root)) return yield { root, cloned: false, url, base: null };
    const shown = withoutCredentials(url);
    throw new WorkspaceError(
      `${shown} is mapped to ${map.to}, which is not the top of a checkout. ` +
        `On that computer, run \`muster node map ${shellWord(shown)} DIR\`.`,
    );
  }
  for await (const root of checkoutsOf(url, roots)) yield { root, cloned: false, url, base: null };
  // The owner's spelling is the one that is fetched: it decides the protocol and the credentials.
  const agreed = grants.clones.find(same);
  if (agreed)
    yield { root: path.join(CLONES, repositoryName(agreed)), cloned: true, url: agreed, base: null };
}

async function find(typed: Folder, home: Repository | null, allowed: Allowed): Promise<Found> {
  const { ownerHome } = allowed.places;
  const name = typed.path.trim();
  let wanted = expand(name, ownerHome);
  if (home && !path.isAbsolute(wanted)) {
    wanted = path.join(home.root, wanted);
    if (!within(home.root, wanted) || wanted.toLowerCase().split('/').includes('.git')) {
      throw new WorkspaceError(`${name} is not a folder of the repository. Change the project's folders.`);
    }
    if (home.cloned) return { path: wanted, writable: typed.writable, repository: home };
  } else wanted = mapped(wanted, allowed);

  const dir = granted(name === '.' ? wanted : name, wanted, allowed);
  // A home that is kept in git does not make every folder in it part of a repository.
  const root = enclosingCheckout(dir);
  if (root && !within(root, ownerHome)) {
    const repository = root === home?.root ? home : { root, cloned: false, url: null, base: null };
    return { path: dir, writable: typed.writable, repository };
  }
  const inner = await repositoryIn(dir, 'quick');
  if (inner) throw holdsRepository(name, inner);
  return { path: dir, writable: typed.writable, repository: null };
}

export const holdsRepository = (folder: string, repository: string): WorkspaceError =>
  new WorkspaceError(
    `${folder} is not in a checkout, but holds the repository ${repository}. ` +
      "Name the checkouts themselves as the project's folders.",
  );

/** The path under the longest map that covers it. */
function mapped(wanted: string, { grants, places: { ownerHome } }: Allowed): string {
  const [map] = grants.maps
    .map(({ from, to }) => ({ from: expand(from, ownerHome), to: expand(to, ownerHome) }))
    .filter(({ from }) => within(from, wanted))
    .toSorted((a, b) => b.from.length - a.from.length);
  return map ? path.join(map.to, path.relative(map.from, wanted)) : wanted;
}

/** The real path of a folder that this channel may have. */
function granted(name: string, wanted: string, { roots, channel, places }: Allowed): string {
  const dir = path.isAbsolute(wanted) ? real(wanted) : null;
  if (!dir || !isFolder(dir)) {
    throw new WorkspaceError(
      `There is no folder ${name} on that computer. If it is elsewhere there, run ` +
        `\`muster node map ${shellWord(name)} DIR\`.`,
    );
  }
  const why = whyNeverFolder(dir, places);
  if (why) throw new WorkspaceError(`${name} cannot be a project's folder: ${why}. Choose another folder.`);
  if (roots.some((root) => within(root, dir))) return dir;
  throw new WorkspaceError(
    `${name} is not granted to #${channel}. On that computer, run ` +
      `\`muster node grant ${shellWord(dir)} --channel ${shellWord(channel)}\`.`,
  );
}

/** Groups the folders by repository. The first one that is written to is the project's own. */
function arrange(found: Found[], base: string | null): Folders {
  const own = found.find(({ repository }) => repository)?.repository?.root;
  const repositories = new Map<string, RepositoryFolders>();
  const plain: Folder[] = [];
  const notes: string[] = [];
  for (const { path: dir, writable, repository } of found) {
    if (!repository) {
      plain.push({ path: dir, writable });
      continue;
    }
    const { root } = repository;
    const group = repositories.get(root) ?? { ...repository, base: root === own ? base : null, folders: [] };
    repositories.set(root, group);
    group.folders.push({ path: path.relative(root, dir), writable: writable && root === own });
    if (writable && root !== own) notes.push(`${dir} is read-only: a project writes to one repository.`);
  }
  return {
    repositories: [...repositories.values()].map((group) => ({ ...group, folders: tidy(group.folders) })),
    plain: tidy(plain),
    cwd: found[0]?.path ?? '/',
    notes,
  };
}

/** Outer folders first, without those that add nothing. A folder named both ways is writable. */
function tidy(folders: Folder[]): Folder[] {
  const kept: Folder[] = [];
  for (const folder of folders.toSorted((a, b) => a.path.length - b.path.length)) {
    const outer = kept.findLast((other) => within(other.path, folder.path));
    if (outer?.path !== folder.path && outer?.writable !== folder.writable) kept.push(folder);
  }
  return kept;
}
