import { type Git, records, run, stream } from './run.ts';
import { treeOf } from './store.ts';

interface Changes {
  commits: string[];
  changedFiles: { path: string; added: number; removed: number }[];
  diff: string | null;
}

/** The revisions that name what `tip` has and `base` has not. */
export const beyond = (base: string | null, tip: string): string[] => (base ? [tip, `^${base}`] : [tip]);

/**
 * What a branch adds to its base. The diff is null when it is empty or longer than `maxDiffBytes`.
 * With `since` only later commits are named, and with `paths` only files in those.
 */
export async function changesOf(
  store: Git,
  base: string | null,
  tip: string,
  maxDiffBytes: number,
  { since, paths = [] }: { since?: string; paths?: readonly string[] } = {},
): Promise<Changes> {
  const span = [...(base ? [`${base}...${tip}`] : [await treeOf(store, null), tip]), '--', ...paths];
  const listed = [...beyond(base, tip), ...(since ? [`^${since}`] : [])];
  const diff = [
    '--literal-pathspecs',
    '-c',
    'core.quotePath=false',
    'diff',
    '--no-ext-diff',
    '--no-textconv',
  ];

  async function patch(): Promise<string | null> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of stream(store, [...diff, ...span])) {
      if ((size += chunk.length) > maxDiffBytes) return null;
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString() || null;
  }

  const [subjects, counts, text] = await Promise.all([
    run(store, ['log', '--topo-order', '--reverse', '--format=%s', ...listed, '--']),
    run(store, [...diff, '--numstat', '-z', ...span]),
    patch(),
  ]);
  // A binary file has dashes for counts, and a renamed one has an empty name, its old and its new one.
  const files = counts.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0[^\0]*\0)?([^\0]*)\0/g);
  return {
    commits: records(subjects),
    changedFiles: [...files].map(([, added, removed, path = '']) => ({
      path,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    })),
    diff: text,
  };
}
