import { boundaryOf } from '../../git/bundle.ts';
import { type Git, GitError, gitFailure, run } from '../../git/run.ts';
import { forkOf, isAncestor } from '../../git/store.ts';
import { bring } from './absorb.ts';
import type { Branch } from './branch.ts';
import { STATE_TRAILER, STATES } from './checkpoint.ts';
import { storeOf } from './collect.ts';
import type { Context } from './context.ts';
import type { RepositoryFolders } from './folders.ts';
import { TRAILER } from './identity.ts';
import { deliver, type Incoming, readCheckpoint } from './incoming.ts';
import { RESTORE } from './scripts.ts';
import { hold, toClone } from './view.ts';

/** What a new workspace is to go on from. */
export interface Inheritance {
  checkpoint?: () => Promise<Buffer>;
  share: boolean;
  at?: string;
}

/** What this computer found by itself. `resumed` is what landed or was kept beyond the base. */
interface Found {
  base: string | null;
  resumed: string | null;
}

/** How a workspace begins. All are real commits. */
interface Beginning {
  start: string | null;
  resumed: string | null;
  given: string | null;
  /** Commits of the known history that the inherited ones stand on. */
  footing: string[];
  /** What is added once the clone exists. With `apart`, it does not build on `start`. */
  work: { fork: string | null; tip: string | null; last: string | null; apart: boolean } | null;
  notes: string[];
}

async function stampOf(store: Git, commit: string) {
  const trailer = (key: string) => `%(trailers:key=${key},valueonly,separator=%x2C)`;
  const format = `--format=%ct%n${trailer(TRAILER)}%n${trailer(STATE_TRAILER)}`;
  const [time, agent, state] = (await run(store, ['log', '-1', format, commit, '--'])).split('\n');
  return { time: Number(time), agent, state };
}

/** Whether the agent that took the checkpoint went on to make `resumed`. Only one clock is compared. */
async function outdated(store: Git, { snapshot, tip }: Incoming, resumed: string): Promise<boolean> {
  const [taken, landed] = await Promise.all([stampOf(store, snapshot), stampOf(store, resumed)]);
  if (taken.agent !== landed.agent || taken.time > landed.time) return false;
  return taken.time < landed.time || !tip || isAncestor(store, tip, resumed);
}

async function plainly(store: Git, { base, resumed }: Found, share: boolean): Promise<Beginning> {
  const given = !share ? null : resumed ? await forkOf(store, resumed, base ? [base] : []) : base;
  return { start: resumed ?? base, resumed, given, footing: [], work: null, notes: [] };
}

async function inherit(
  context: Context,
  store: Git,
  repository: RepositoryFolders,
  found: Found,
  from: { bundle: Buffer; share: boolean },
): Promise<Beginning> {
  const incoming = await readCheckpoint(context, store, from.bundle);
  const known = [found.base, found.resumed].flatMap((id) => id ?? []);
  const fork = await forkOf(store, incoming.snapshot, known);
  if (found.base && !fork) throw new GitError('it has no commit in common with the base');
  const footing = await boundaryOf(store, [incoming.snapshot, ...known.map((id) => `^${id}`)]);
  const held = async (head: string | null) =>
    !head || (fork && (await isAncestor(store, head, fork)))
      ? head
      : hold(context, store, repository, { head, known, footing, onto: fork });
  const tip = await held(incoming.tip);
  const last = await held(incoming.last);
  const { state } = await stampOf(store, incoming.snapshot);
  const notes = Object.entries(STATES).flatMap(([word, note]) => (word === state ? [note] : []));

  const given = from.share ? (incoming.given ? await held(incoming.given) : last) : null;
  const stray = given && found.resumed && !(await isAncestor(store, given, found.resumed));
  const resumed = stray ? null : found.resumed;
  const beginning = { start: resumed ?? given ?? fork, resumed, given, footing, work: null, notes };
  if (from.share && !incoming.given) return beginning;

  const apart = resumed !== null && !(tip && (await isAncestor(store, resumed, tip)));
  if (apart && (await outdated(store, incoming, resumed))) return { ...beginning, notes: [] };
  const work = { fork, tip, last, apart };
  return { ...beginning, work, notes: ['Work goes on from the last checkpoint.', ...notes] };
}

/** Weighs a checkpoint against what this computer found. One that cannot be used gives a note. */
export async function begin(
  context: Context,
  store: Git,
  repository: RepositoryFolders,
  found: Found,
  { checkpoint, share }: Inheritance,
): Promise<Beginning> {
  const bundle = await checkpoint?.();
  if (!bundle) return plainly(store, found, share);
  const beginning = await inherit(context, store, repository, found, { bundle, share }).catch(gitFailure);
  if (!(beginning instanceof GitError)) return beginning;
  const note = `Work began without the checkpoint, which is damaged or builds on commits that this computer lacks (${beginning.message}).`;
  return { ...(await plainly(store, found, share)), notes: [note] };
}

/** Puts the inherited work into a new clone, as if its own session had done it. */
export async function restore(context: Context, branch: Branch, work: Beginning['work']) {
  if (!work?.last) return { branch, notes: [] };
  if (!work.apart) {
    const store = storeOf(context, branch);
    const tip = await toClone(context, store, branch, work.tip);
    const files = await toClone(context, store, branch, work.last);
    if (files) await deliver(context, branch, files, RESTORE, { TIP: tip ?? '', FILES: files });
    return { branch, notes: [] };
  }
  const arrival = { name: 'the checkpoint', from: work.fork, last: work.last, loose: work.last !== work.tip };
  const { aside, conflicts } = await bring(context, branch, arrival);
  if (!aside) return { branch, notes: [] };
  const note = `The checkpoint conflicts with those commits in ${conflicts.join(', ')}, so it waits to be merged from the branch ${aside.branch}.`;
  return { branch: { ...branch, asides: [aside] }, notes: [note] };
}
