// What a forge with an API does, whichever it is.

import type { Pull } from '../protocol/pull.ts';
import { fold, logOf } from './checks.ts';
import { type Dialect, Ignored, inPath, type Site } from './dialect.ts';
import { branchDeleted, conflictRefusal, type Forge, ForgeError, type MergeOutcome } from './forge.ts';
import { Declined, nullOn } from './http.ts';
import { readReference } from './references.ts';
import { feedbackOn } from './remarks.ts';
import { Account, ListedPull, type PullReply, Repository } from './replies.ts';
import { isMarked, marked, oneLine } from './text.ts';

const TITLE_BYTES = 250;

export function hostedForge(site: Site, dialect: Dialect): Forge {
  const { api, repo, repository } = site;
  const ownLogin = async () => (await api.get('/user', Account)).login;

  function numberOf(pull: Pull): number {
    if (pull.forge === dialect.kind && pull.number !== null) return pull.number;
    throw new ForgeError(
      `${pull.branch} has no pull request on ${api.host}. Open one there, or merge it by hand.`,
      null,
    );
  }

  /** The first that Muster posted under this key. Anybody can copy a marker, so who posted it counts too. */
  async function posted<T extends { user: string; body: string }>(items: readonly T[], key: string) {
    const writes = dialect.writers();
    for (const item of items.filter(({ body }) => isMarked(body, key))) {
      if (item.user === (await ownLogin()) || (await writes(item.user))) return item;
    }
    return undefined;
  }

  async function statusOf(pull: Pull, reply: PullReply) {
    const head = reply.head.sha;
    if (reply.merged) {
      return {
        state: 'merged',
        head,
        mergedAs: reply.merge_commit_sha ?? head,
        closedBecause: null,
      } as const;
    }
    const branch = () => api.get(`${repo}/branches/${inPath(pull.branch)}`, Ignored).catch(nullOn(404));
    // Gitea names its own ref once the branch is gone, and may leave the pull request open.
    const gone = reply.head.ref.startsWith('refs/pull/') || (reply.state === 'closed' && !(await branch()));
    const closedBecause = gone ? branchDeleted(pull.branch) : null;
    return { state: gone ? 'closed' : reply.state, head, mergedAs: null, closedBecause } as const;
  }

  /** What stands in the way of asking for the merge, or makes it needless. */
  async function settled(pull: Pull, reply: PullReply, commit: string): Promise<MergeOutcome | null> {
    const { state, head, mergedAs, closedBecause } = await statusOf(pull, reply);
    const refused = (reason: string) => ({ type: 'refused', reason }) as const;
    if (head !== commit) return { type: 'head-moved' };
    if (mergedAs) return { type: 'merged', commit: mergedAs };
    if (state === 'closed')
      return refused(closedBecause ?? 'The pull request is closed. Reopen it to merge it.');
    if (reply.draft) return refused('The pull request is a draft. Mark it as ready to merge it.');
    if (reply.base.ref !== pull.base) {
      return refused(
        `It was reviewed for ${pull.base}, but now goes into ${reply.base.ref}. Merge it yourself.`,
      );
    }
    if (reply.stack && reply.stack.position !== 1) {
      return refused(
        'Merging it would also merge the pull requests beneath it in its stack. Merge those first.',
      );
    }
    return (await dialect.conflicts(reply)) ? conflictRefusal(pull) : null;
  }

  return {
    kind: dialect.kind,
    repository,

    async check() {
      const { archived, permissions } = await api.get(repo, Repository);
      if (archived) throw new ForgeError(`${site.name} is archived. Unarchive it on ${api.host}.`, null);
      if (permissions?.push === false) {
        throw new ForgeError(`The token's account may not write to ${site.name}. ${api.advice}`, null);
      }
    },

    async open({ branch, base, head, title, body }) {
      const key = `open ${branch} ${head}`;
      const find = async () => {
        // A fork may have a branch of the same name.
        const own = (await dialect.candidates(branch)).filter(
          (each) => each.head.repo?.id === each.base.repo?.id,
        );
        const open = own.find(
          (each) => each.state === 'open' && each.head.ref === branch && each.base.ref === base,
        );
        // It may have been merged or closed between a crash and this repeat.
        return open ?? posted(own, key);
      };
      const create = () => {
        const request = {
          head: branch,
          base,
          title: oneLine(title, TITLE_BYTES) || branch,
          body: marked(key, body),
        };
        return api.send('POST', `${repo}/pulls`, request, ListedPull).catch(async (error: unknown) => {
          const other = error instanceof Declined && (await find());
          if (other) return other;
          throw error;
        });
      };
      const { number, html_url: url } = (await find()) ?? (await create());
      return { forge: dialect.kind, repository, number, url, branch, base, head };
    },

    status: async (pull) => statusOf(pull, await dialect.pull(numberOf(pull))),

    async inspect(pull, bots) {
      const reply = await dialect.pull(numberOf(pull));
      const status = await statusOf(pull, reply);
      if (status.state !== 'open')
        return { ...status, checks: 'none', failed: [], conflict: false, feedback: [] };
      const checks = await dialect.checks(status.head);
      return {
        ...status,
        checks: fold(checks, await dialect.required(reply.base.ref)),
        failed: checks
          .filter(({ state }) => state === 'failed')
          .map((check) => ({ name: check.name, log: () => logOf(check) })),
        conflict: await dialect.conflicts(reply),
        feedback: await feedbackOn(dialect, reply.number, bots),
      };
    },

    async comment(pull, key, text) {
      const number = numberOf(pull);
      if (await posted(await dialect.comments(number), key)) return;
      await api.send('POST', `${repo}/issues/${number}/comments`, { body: marked(key, text) }, Ignored);
    },

    async approve(pull, commit, text) {
      const { number, user, state, head } = await dialect.pull(numberOf(pull));
      const login = await ownLogin();
      // A forge may count the approval of an earlier commit for the head.
      if (user === login || state !== 'open' || head.sha !== commit) return;
      const key = `approve ${commit}`;
      if (
        (await dialect.reviews(number)).some((review) => review.user === login && isMarked(review.body, key))
      )
        return;
      const review = { commit_id: commit, event: dialect.approval, body: marked(key, text) };
      await api.send('POST', `${repo}/pulls/${number}/reviews`, review, Ignored);
    },

    async merge(pull, commit) {
      const before = await dialect.pull(numberOf(pull));
      const known = await settled(pull, before, commit);
      if (known) return known;
      const outcome = await dialect.merge(before);
      if (outcome.type === 'merged') return outcome;
      return (await settled(pull, await dialect.pull(before.number), commit)) ?? outcome;
    },

    read: (reference) => readReference(site, dialect, reference),
  };
}
