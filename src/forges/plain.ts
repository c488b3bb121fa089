// A remote with no forge: the branch is the pull request.

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import writeFileAtomic from 'write-file-atomic';
import { listRefs, reaching } from '../git/remote.ts';
import { gitFailure, run, stream } from '../git/run.ts';
import { commitOf, isAncestor } from '../git/store.ts';
import { repositoryId, withoutCredentials } from '../git/url.ts';
import { Commit, type Pull } from '../protocol/pull.ts';
import {
  branchDeleted,
  conflictRefusal,
  type Forge,
  ForgeError,
  type MergeOutcome,
  type PullStatus,
} from './forge.ts';
import type { History } from './history.ts';
import { beginning, READ_BYTES } from './text.ts';

const PUSH_TIMEOUT_MS = 10 * 60_000;
const PASSING_TROUBLE =
  /hung up|disconnect|no answer|timed out|connection|resolve host|cannot lock|error: 5\d\d/i;

/** `identity` is the environment that gives a commit the owner's name. */
export function plainForge(history: History, identity: Record<string, string>): Forge {
  const { remote, alone, tips, bring } = history;
  const url = withoutCredentials(remote.url);
  const repository = repositoryId(remote.url);
  const holders = new LRUCache<string, { commit: string | null }>({ max: 1000 });

  async function holderOf(base: string, head: string): Promise<string | null> {
    const known = holders.get(base + head);
    if (known) return known.commit;
    await bring(base, true);
    const commit = await history.holder(await bring(head), base, head);
    holders.set(base + head, { commit });
    return commit;
  }

  /** The branch's head or, once the branch is gone, the last that was seen here. */
  async function lastHead(pull: Pull, tip: string | undefined): Promise<string> {
    const name = createHash('sha256').update(`${pull.branch} ${pull.head}`).digest('hex');
    const file = path.join(history.dir, 'heads', name);
    const last = existsSync(file) ? await readFile(file, 'utf8') : pull.head;
    if (tip && tip !== last) {
      await mkdir(path.dirname(file), { recursive: true });
      await writeFileAtomic(file, tip);
    }
    return tip ?? last;
  }

  /** A deleted branch's commit may be gone from the remote. A remote that has stopped answering throws. */
  async function obtainable(commit: string): Promise<boolean> {
    const failure = await bring(commit).then(() => null, gitFailure);
    if (failure && !/not our ref|unadvertised object|no such remote ref/.test(failure.message)) throw failure;
    return !failure;
  }

  async function look(pull: Pull): Promise<{ status: PullStatus; base: string | undefined }> {
    if (pull.forge !== 'git') {
      const advice = 'In its checkout, run `git config muster.forge URL` with the address of the forge.';
      throw new ForgeError(`This computer finds no forge at ${url}. ${advice}`, null);
    }
    const [base, tip] = await tips(pull.base, pull.branch);
    const head = await lastHead(pull, tip);
    if (base) await bring(base, true);
    const mergedAs = base && (tip || (await obtainable(head))) ? await holderOf(base, head) : null;
    const state = mergedAs ? 'merged' : tip ? 'open' : 'closed';
    const closedBecause = state === 'closed' ? branchDeleted(pull.branch) : null;
    return { base, status: { state, head, mergedAs, closedBecause } };
  }

  function settled({ head, mergedAs, closedBecause }: PullStatus, commit: string): MergeOutcome | null {
    if (closedBecause) return { type: 'refused', reason: `${closedBecause} Push it again to merge it.` };
    if (head !== commit) return { type: 'head-moved' };
    return mergedAs ? { type: 'merged', commit: mergedAs } : null;
  }

  async function merge(pull: Pull, commit: string): Promise<MergeOutcome> {
    const { status, base } = await look(pull);
    const known = settled(status, commit);
    if (known) return known;
    if (!base)
      return { type: 'refused', reason: `${url} has no branch ${pull.base}. Create it, then merge again.` };

    const store = await bring(commit);
    let result = commit;
    if (!(await isAncestor(store, base, commit))) {
      const tree = await history.mergedTree(store, base, commit);
      if (!tree) return conflictRefusal(pull);
      const asOwner = { ...store, env: { ...store.env, ...identity } };
      const input = `Merge branch '${pull.branch}' into ${pull.base}\n`;
      result = await run(asOwner, ['commit-tree', '-p', base, '-p', commit, tree], { input });
    }
    // The result descends from the base, so the lease forces nothing. It fails if the base has moved at all.
    const ref = `refs/heads/${pull.base}`;
    const push = ['push', '--no-verify', `--force-with-lease=${ref}:${base}`, 'origin', `${result}:${ref}`];
    const failure = await run(reaching(store, remote), push, { timeoutMs: PUSH_TIMEOUT_MS }).then(
      () => null,
      gitFailure,
    );
    if (!failure) return { type: 'merged', commit: result };

    const after = await look(pull);
    const outcome = settled(after.status, commit);
    if (outcome) return outcome;
    if (after.base !== base) return { type: 'not-yet' };
    if (PASSING_TROUBLE.test(failure.message) && !failure.message.includes('declined')) throw failure;
    const advice = `Let this computer push to ${pull.base}, or have someone who may do so merge ${pull.branch}.`;
    return {
      type: 'refused',
      reason: `${url} refused the push to ${pull.base} (${failure.message}). ${advice}`,
    };
  }

  async function read(typed: string): Promise<string> {
    const name = typed.trim();
    const { refs } = await listRefs(await history.storeFor(), remote, ['HEAD']);
    const base = refs.get('HEAD');
    if (base) await bring(base, true);
    const [tip] = /^[^\s*?[\\]{1,300}$/.test(name) ? await tips(name) : [];
    const id = tip ?? Commit.safeParse(name.toLowerCase()).data;
    const store = await history.storeFor(id ?? base);
    let commit = id && (await obtainable(id)) ? id : null;
    if (!id && /^[\da-f]{7,}$/i.test(name)) commit = await commitOf(store, name);
    if (!commit) {
      return `${url} is a plain git remote, with no issues, pull requests or check logs. Give the name of a branch there, or the id of a commit.`;
    }
    const ahead = tip && base && !(await isAncestor(store, tip, base));
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of stream(store, [
      'log',
      '--stat',
      '--patch',
      ...(ahead ? [`^${base}`] : ['-1']),
      commit,
      '--',
    ])) {
      chunks.push(chunk);
      if ((size += chunk.length) > READ_BYTES) break;
    }
    return beginning(Buffer.concat(chunks).toString(), READ_BYTES);
  }

  return {
    kind: 'git',
    repository,
    async check() {
      await alone(tips);
    },

    open: ({ branch, base, head }) =>
      alone(async () => {
        // Kept here, a squash can still be told once the branch is deleted.
        const [baseTip] = await tips(base);
        if (baseTip) await bring(baseTip, true);
        if (!(await obtainable(head)))
          throw new ForgeError(`${url} lacks ${branch}. Push it, then retry.`, null);
        return { forge: 'git', repository, number: null, url, branch, base, head };
      }),

    status: async (pull) => (await alone(() => look(pull))).status,

    async inspect(pull) {
      const { status, base } = await alone(() => look(pull));
      const conflict =
        status.state === 'open' && base !== undefined && (await history.conflicts(base, status.head));
      return { ...status, checks: 'none', failed: [], conflict, feedback: [] };
    },

    comment: async () => {},
    approve: async () => {},
    merge: (pull, commit) => alone(() => merge(pull, commit)),
    read: (reference) => alone(() => read(reference)),
  };
}
