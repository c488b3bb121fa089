import { rm } from 'node:fs/promises';
import path from 'node:path';
import { type Entry, FOLDER } from './objects.ts';
import { quoted } from './quote.ts';
import { bytes, type Git, records, run } from './run.ts';
import { treeOf } from './store.ts';

// Commits are read and written as latin1, which keeps every byte. The same input gives the same ids.

interface Commit {
  id: string;
  tree: string;
  parents: string[];
  author: string;
  committer: string;
  message: string;
}

const REF = 'refs/replay';
const raw = (text: string) => Buffer.from(text).toString('latin1');
const quotedPath = (file: string) => quoted(raw(file));

function commitCommand(
  mark: string,
  commit: Omit<Commit, 'id' | 'tree'>,
  changes: readonly string[],
): string {
  const { author, committer, message, parents } = commit;
  return [
    `reset ${REF}\ncommit ${REF}\nmark ${mark}\nauthor ${author}\ncommitter ${committer}`,
    `data ${message.length}\n${message}`,
    ...parents.map((parent, index) => `${index === 0 ? 'from' : 'merge'} ${parent}`),
    ...changes,
    '\n',
  ].join('\n');
}

async function write(store: Git, commands: string, mark: string): Promise<string> {
  await rm(path.join(store.dir, `${REF}.lock`), { force: true });
  const input = Buffer.from(`${commands}get-mark ${mark}\n`, 'latin1');
  return run(store, ['fast-import', '--quiet', '--force', '--date-format=raw-permissive'], { input });
}

/** A commit with these entries alone and no history. */
export function writeExcerpt(store: Git, entries: readonly Entry[], subject: string): Promise<string> {
  const author = `Muster <muster@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const commit = { author, committer: author, message: raw(`${subject}\n`), parents: [] };
  const changes = entries.map((entry) => `M ${entry.mode} ${entry.id} ${quotedPath(entry.path)}`);
  return write(store, commitCommand(':1', commit, changes), ':1');
}

async function readCommits(store: Git, revisions: readonly string[], input = ''): Promise<Commit[]> {
  const format = '--format=%H%n%T%n%P%n%an <%ae> %ad%n%cn <%ce> %cd%n%B';
  const args = ['log', '-z', '--date=raw', format, ...revisions, '--'];
  return records((await bytes(store, args, { input })).toString('latin1'), '\0').map((record) => {
    const [id = '', tree = '', parents = '', author = '', committer = '', ...message] = record.split('\n');
    return { id, tree, parents: records(parents, ' '), author, committer, message: message.join('\n') };
  });
}

/** For each commit, the tree at each folder, or undefined where it has no folder there. */
async function readFolders(store: Git, commits: readonly string[], folders: readonly string[]) {
  const input = commits.flatMap((commit) => folders.map((folder) => `${commit}:${folder}\n`)).join('');
  const lines = records(
    await run(store, ['cat-file', '--batch-check=%(objecttype) %(objectname)'], { input }),
  );
  const trees = lines.map((line) => /^tree ([\da-f]+)$/.exec(line)?.[1]);
  return new Map(
    commits.map((id, index) => [id, trees.slice(index * folders.length, (index + 1) * folders.length)]),
  );
}

/** Gives the changes that set the writable folders as a commit has them, and the others as `onto` has. */
async function folderChanges(
  store: Git,
  commits: readonly Commit[],
  onto: string | null,
  folders: NonNullable<Replay['folders']>,
) {
  const ids = [...commits.map(({ id }) => id), ...(onto ? [onto] : [])];
  const paths = folders.map((folder) => folder.path);
  const trees = paths.length > 0 ? await readFolders(store, ids, paths) : null;
  return (id: string | null) =>
    folders.map((folder, index) => {
      const source = folder.writable ? id : onto;
      const tree = source && trees?.get(source)?.[index];
      return tree ? `M ${FOLDER} ${tree} ${quotedPath(folder.path)}` : `D ${quotedPath(folder.path)}`;
    });
}

/** Adds the trailer, unless a line begins with `key`. */
function withTrailer(
  message: string,
  trailer: string,
  key = trailer.slice(0, trailer.indexOf(':') + 1),
): string {
  if (message.split('\n').some((line) => line.startsWith(key))) return message;
  const body = message.replace(/\n*$/, '\n');
  return `${body}${/\n\n([\w-]+: .*\n)+$/.test(body) ? '' : '\n'}${raw(trailer)}\n`;
}

export interface Replay {
  /** The last of the commits to take. */
  head: string;
  /** Commits that were there before: neither they nor their ancestors are taken. */
  known: readonly string[];
  /** The known commits that may stay parents. Any other is replaced by `onto`. */
  footing: ReadonlySet<string>;
  onto: string | null;
  /** Outer ones first. Only what lies in a writable one is taken. Null takes everything. */
  folders: readonly { path: string; writable: boolean }[] | null;
  /** A line such as `Key: value`, added to each message that has none with that key. */
  trailer: string;
  /**
   * The known commit `standIn` stands for the real `parent`. Outside the writable folders, commits that
   * descend from it have the files of the commit `files`.
   */
  merge?: { standIn: string; parent: string; files: string };
}

/** Puts commits from anyone on their proper footing, and gives the last. Those that are right keep their ids. */
export async function replay(store: Git, plan: Replay): Promise<string | null> {
  const { head, footing, onto, folders, trailer, merge } = plan;
  const commits = await readCommits(store, [
    '--topo-order',
    '--reverse',
    head,
    ...plan.known.map((commit) => `^${commit}`),
  ]);
  const marks = new Map<string, string | null>(merge ? [[merge.standIn, merge.parent]] : []);
  const placed = (id: string) => (marks.has(id) ? marks.get(id) : footing.has(id) ? id : onto) ?? null;
  if (commits.length === 0) return placed(head);

  const changesAt = await folderChanges(store, commits, onto, folders ?? []);
  const changesMerged = merge && (await folderChanges(store, commits, merge.files, folders ?? []));
  const mergedTree = merge && `M ${FOLDER} ${await treeOf(store, merge.files)} ""`;
  const afterMerge = new Set(merge ? [merge.standIn] : []);

  const written = new Map([[onto, changesAt(onto).join()]]);
  let commands = '';
  for (const [index, commit] of commits.entries()) {
    const parents = [
      ...new Set((commit.parents.length > 0 ? commit.parents : ['']).flatMap((id) => placed(id) ?? [])),
    ];
    const message = withTrailer(commit.message, trailer);
    let changes = folders ? changesAt(commit.id) : [`M ${FOLDER} ${commit.tree} ""`];
    if (folders && changesMerged && mergedTree && commit.parents.some((id) => afterMerge.has(id))) {
      afterMerge.add(commit.id);
      changes = [mergedTree, ...changesMerged(commit.id)];
    }
    const [first = null] = parents;
    if (folders && parents.length < 2 && written.get(first) === changes.join()) {
      marks.set(commit.id, first);
    } else if (!folders && message === commit.message && parents.join() === commit.parents.join()) {
      marks.set(commit.id, commit.id);
    } else {
      const mark = `:${index + 1}`;
      marks.set(commit.id, mark);
      written.set(mark, changes.join());
      commands += commitCommand(mark, { ...commit, parents, message }, changes);
    }
  }
  const last = placed(head);
  return last?.startsWith(':') ? write(store, commands, last) : last;
}

interface Transplant extends Pick<Replay, 'onto' | 'folders'> {
  /** Oldest first. Each gets its trailer added. A subject replaces the message. */
  commits: readonly { id: string; trailer: string; subject?: string }[];
}

/** Writes commits with the files and authors of these, in one line on `onto`, and gives the last. */
export async function transplant(store: Git, { commits, onto, folders }: Transplant): Promise<string> {
  const originals = await readCommits(
    store,
    ['--no-walk', '--stdin'],
    commits.map(({ id }) => `${id}\n`).join(''),
  );
  const byId = new Map(originals.map((commit) => [commit.id, commit]));
  const changesAt = await folderChanges(store, originals, onto, folders ?? []);
  const commands = commits.map(({ id, trailer, subject }, index) => {
    const commit = byId.get(id);
    if (!commit) throw new Error(`${id} is not a commit`);
    const message = withTrailer(subject ? raw(subject) : commit.message, trailer, trailer);
    const parents = index > 0 ? [`:${index}`] : onto ? [onto] : [];
    const changes = folders ? changesAt(id) : [`M ${FOLDER} ${commit.tree} ""`];
    return commitCommand(`:${index + 1}`, { ...commit, parents, message }, changes);
  });
  return write(store, commands.join(''), `:${commits.length}`);
}
