import { beyond } from '../../git/changes.ts';
import { transplant } from '../../git/replay.ts';
import { type Git, GitError, gitFailure, records, run } from '../../git/run.ts';
import { commitOf, forkOf, isAncestor, treeOf } from '../../git/store.ts';
import { freshBase } from './base.ts';
import type { Aside, Branch } from './branch.ts';
import { storeOf, unlock } from './collect.ts';
import type { Context } from './context.ts';
import { agentTrailer } from './identity.ts';
import { deliver, readCheckpoint } from './incoming.ts';
import { land } from './land.ts';
import { BRING } from './scripts.ts';
import { readSource } from './source.ts';
import { limitsOf, originOf, toReal } from './view.ts';
import { type Absorbed, WorkspaceError } from './workspace.ts';

// Work from elsewhere comes in as what its commits change. So whatever it started from, such as a lead's
// uncommitted changes or a newer base, is neither brought along nor undone.

/** Names the commit that one was copied from. It survives a rebase, a replay and a checkpoint. */
const TRAILER = 'Muster-From';

/** The commits from elsewhere that the task's collected commits hold. */
async function broughtIn(store: Git, { base, tip }: Branch): Promise<Set<string>> {
  if (!tip) return new Set();
  const messages = await run(store, ['log', '--format=%B', ...beyond(base, tip), '--']);
  return new Set(
    [...messages.matchAll(new RegExp(`^\\s*${TRAILER}: (\\w+)$`, 'gm'))].map(([, id = '']) => id),
  );
}

/** A commit for the clone with the files of a real one: one that it already has, if there is any. */
async function counterpart(context: Context, branch: Branch, id: string, name: string): Promise<string> {
  const store = storeOf(context, branch);
  if (!limitsOf(branch.repository) && branch.head && (await isAncestor(store, id, branch.head))) return id;
  const onto = originOf(branch);
  const commits = [
    { id, trailer: agentTrailer(context.agent), subject: `The files that ${name} began with` },
  ];
  const made = await transplant(store, { commits, onto, folders: limitsOf(branch.repository) });
  if (!branch.head) return made;
  const tree = await treeOf(store, made);
  const history = await run(store, [
    'log',
    '--boundary',
    '--format=%T %H',
    ...beyond(onto, branch.head),
    '--',
  ]);
  const same = records(history).find((line) => line.startsWith(tree));
  return same?.slice(tree.length + 1) ?? (onto && tree === (await treeOf(store, onto)) ? onto : made);
}

interface Arrival {
  name: string;
  /** Real commits. What `last` has beyond `from` comes in. */
  from: string | null;
  last: string | null;
  /** Whether `last` stands for uncommitted changes, which should stay so. */
  loose: boolean;
}

/** Adds work to a clone whose own is all collected. */
export async function bring(context: Context, branch: Branch, { name, from, last, loose }: Arrival) {
  const store = storeOf(context, branch);
  const merged = { merged: true, branch: context.branch, conflicts: [], aside: null };
  if (!last) return merged;
  const line = records(
    await run(store, ['rev-list', '--first-parent', '--reverse', ...beyond(from, last), '--']),
  );
  const present = await broughtIn(store, branch);
  const fresh = line.slice(line.findLastIndex((id) => present.has(id)) + 1);
  if (fresh.length === 0) return merged;

  const before = await commitOf(store, `${fresh[0]}^`);
  const onto = before ? await counterpart(context, branch, before, name) : null;
  const commits = fresh.map((id) => ({ id, trailer: `${TRAILER}: ${id}` }));
  const tip = await transplant(store, { commits, onto, folders: limitsOf(branch.repository) });
  const side = `${context.branch}-${name.replaceAll(/[^\w]+/g, '-').slice(0, 64)}`;
  const signed = (subject: string) => `${subject}\n\n${agentTrailer(context.agent)}`;
  const report = await deliver(context, branch, tip, BRING, {
    FROM: onto ?? '',
    TIP: tip,
    LOOSE: loose ? '1' : '',
    ASIDE: side,
    ANCHOR: signed(`Prepare to merge ${name}`),
    MESSAGE: signed(`Merge ${name}`),
  }).catch(async (error: unknown) => {
    // Now, since undoing it later would also undo what a session has done by then.
    await unlock(context, branch);
    throw error;
  });
  const [outcome, ...conflicts] = records(report, '\0');
  if (outcome === 'merged') return merged;
  const commit = (await toReal(context, store, branch, tip)) ?? tip;
  const aside: Aside = { name, branch: side, source: last, commit };
  return { merged: false, branch: side, conflicts, aside };
}

/** Brings a share's checkpoint into a clone whose own work is all collected. */
export async function absorb(
  context: Context,
  branch: Branch,
  bundle: Buffer,
  typed: string,
): Promise<Absorbed & { change: Partial<Branch> }> {
  const store = storeOf(context, branch);
  const name = typed.replaceAll(/[\s\0]+/g, ' ').trim() || 'a share';
  const read = () => readCheckpoint(context, store, bundle).catch(gitFailure);
  let base = branch.base;
  let incoming = await read();
  if (incoming instanceof GitError) {
    // The share may have begun on a newer base.
    base = (await freshBase(context, branch.repository, await readSource(context, branch.repository))).commit;
    incoming = await read();
  }
  if (incoming instanceof GitError) {
    throw new WorkspaceError(
      `The work of ${name} is damaged, or builds on commits that this computer lacks (${incoming.message}). ` +
        'Bring its checkout up to date, then retry.',
    );
  }
  const { snapshot, given, last } = incoming;
  const { absorbed = [], asides = [] } = branch;
  if (absorbed.includes(snapshot)) return { merged: true, branch: context.branch, conflicts: [], change: {} };
  const from = given ?? (await forkOf(store, snapshot, base ? [base] : []));
  const { aside, ...outcome } = await bring(context, branch, { name, from, last, loose: false });
  const others = asides.filter(({ source }) => source !== last);
  const change = aside
    ? { asides: [...others, aside] }
    : { asides: others, absorbed: [...absorbed, snapshot] };
  return { ...outcome, change };
}

/** Keeps on this computer what the session was to merge and did not, and gives a note for each. */
export async function keepAsides(context: Context, branch: Branch) {
  const notes: string[] = [];
  if (!branch.asides?.length) return notes;
  const present = await broughtIn(storeOf(context, branch), branch);
  for (const aside of branch.asides.filter(({ source }) => !present.has(source))) {
    const own = { ...branch, local: null, sent: [] };
    const kept = await land({ ...context, branch: aside.branch }, own, aside.commit, 'local');
    notes.push(
      `The work of ${aside.name} conflicts with the rest, and was not merged. It is on the branch ${kept.branch} in ${kept.location}.`,
    );
  }
  return notes;
}
