import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { Commit } from '../protocol/pull.ts';
import { type Check, stateOf } from './checks.ts';
import { allPages, type Dialect, inPath, literal, refusedBy, type Site } from './dialect.ts';
import { type Forge, ForgeError, type MergeOutcome } from './forge.ts';
import { hostedForge } from './hosted.ts';
import { Declined, nullOn } from './http.ts';
import { remembering } from './remarks.ts';
import {
  CodeComment,
  Comment,
  CommitStatus,
  ListedPull,
  listOf,
  Permission,
  PullReply,
  Review,
  Text,
} from './replies.ts';

/** Later versions leave out the commit that a pull request was merged as, which a deploy needs. */
export const GITHUB_HEADERS = { 'x-github-api-version': '2022-11-28' };

const PAGE = 100;
const PASSING = ['success', 'neutral', 'skipped'];
const METHODS = ['merge', 'squash', 'rebase'] as const;
const MERGE_WAITS_MS = [200, 1000, 2000];
/** Asking is the only way to learn that a pull request is still in the queue, and counts as a write. */
const QUEUE_PAUSE_MS = 60_000;
const EJECTED: MergeOutcome = {
  type: 'refused',
  reason:
    'It was taken out of the merge queue, by a check there or by a person. ' +
    'It has been queued once more, and the rest is left to a person.',
};

const CheckRun = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: Text,
  details_url: Text,
  output: z.object({ title: Text, summary: Text, text: Text }),
  app: z.object({ slug: Text }).nullish(),
});
const CheckRuns = z.object({ check_runs: z.array(CheckRun) }).transform((reply) => reply.check_runs);
const Statuses = z
  .object({ statuses: z.array(CommitStatus.extend({ state: z.string() })) })
  .transform((reply) => reply.statuses);

const Rule = z.object({
  type: z.string(),
  parameters: z
    .object({
      required_status_checks: listOf(z.object({ context: z.string() })),
      allowed_merge_methods: z.array(z.string()).optional(),
    })
    .optional(),
});
const Branch = z.object({
  protection: z
    .object({
      required_status_checks: z.object({ enforcement_level: Text, contexts: listOf(z.string()) }).optional(),
    })
    .optional(),
});
const Allowed = z
  .object({
    allow_merge_commit: z.boolean(),
    allow_squash_merge: z.boolean(),
    allow_rebase_merge: z.boolean(),
  })
  .partial()
  .transform((may) => ({
    merge: may.allow_merge_commit,
    squash: may.allow_squash_merge,
    rebase: may.allow_rebase_merge,
  }));
const MergeRequest = z.object({
  status: z.string(),
  details: z.object({ message: Text, uuid: Text, expected_head_sha: Text }),
});

export function githubForge(site: Site): Forge {
  const { api, repo } = site;
  const list = <T extends object>(route: string, shape: z.ZodType<T[]>, query = '') =>
    allPages(api, `${repo}${route}?${query}per_page=${PAGE}`, shape, PAGE);
  const jobLog = (id: number | string) => api.log(`${repo}/actions/jobs/${id}/logs`);
  // A private repository on the free plan has no rules, and answers 403.
  const rulesOf = async (base: string) =>
    (await list(`/rules/branches/${inPath(base)}`, z.array(Rule)).catch(nullOn(403, 404))) ?? [];
  /** The merges that are under way, by head. Asking anew would hide that one has failed. */
  const requests = new LRUCache<string, string>({ max: 100 });
  /** When each head was last known to be in the merge queue. */
  const queued = new LRUCache<string, number>({ max: 100 });

  function blameToken(error: unknown): never {
    if (!(error instanceof Declined && /not accessible by personal access token/i.test(error.said)))
      throw error;
    const cause = `${api.host} shows no checks to a fine-grained token. Use a classic one with the scope repo.`;
    throw new ForgeError(`${cause} ${api.advice}`, null);
  }

  function fromRun({
    id,
    name,
    status,
    conclusion,
    output,
    details_url,
    app,
  }: z.infer<typeof CheckRun>): Check {
    return {
      name,
      state: status !== 'completed' ? 'pending' : PASSING.includes(conclusion) ? 'passed' : 'failed',
      description: [conclusion, output.title, output.summary, output.text, details_url],
      log: app?.slug === 'github-actions' ? () => jobLog(id) : null,
    };
  }

  /** The first that the repository and the branch's rules allow. A queue has its own. */
  async function mergeMethod(base: string) {
    const [allowed, rules] = [await api.get(repo, Allowed), await rulesOf(base)];
    const has = (wanted: string) => rules.some(({ type }) => type === wanted);
    if (has('merge_queue')) return undefined;
    return METHODS.find(
      (method) =>
        allowed[method] !== false &&
        !(method === 'merge' && has('required_linear_history')) &&
        rules.every(({ parameters }) => parameters?.allowed_merge_methods?.includes(method) ?? true),
    );
  }

  async function merge({ number, head: { sha }, base }: PullReply): Promise<MergeOutcome> {
    const route = `${repo}/pulls/${number}/merge`;
    const key = `${number} ${sha}`;
    const result = (uuid: string) => api.get(`${route}-async/${encodeURIComponent(uuid)}`, MergeRequest);
    const [earlier, queuedAt] = [requests.get(key), queued.get(key)];
    if (queuedAt && Date.now() < queuedAt + QUEUE_PAUSE_MS) return { type: 'queued' };
    let request = earlier ? await result(earlier).catch(nullOn(404)) : null;
    if (!request) {
      const body = { sha, merge_method: await mergeMethod(base.ref) };
      request = await api.send('PUT', `${route}-async`, body, MergeRequest, [400, 409]).catch(nullOn(404));
      // Enterprise Server lacks that endpoint.
      if (!request)
        return {
          type: 'merged',
          commit: (await api.send('PUT', route, body, z.object({ sha: Commit }))).sha,
        };
    }
    // One that is still in the queue is answered at once.
    if (queued.delete(key) && request.status === 'pending') return EJECTED;
    for (const wait of MERGE_WAITS_MS) {
      // One that is pending for another head is somebody else's.
      if (request.status !== 'pending' || request.details.expected_head_sha !== sha) break;
      requests.set(key, request.details.uuid);
      await sleep(wait);
      request = await result(request.details.uuid);
    }
    if (request.status !== 'pending') requests.delete(key);
    if (request.status === 'failed') return refusedBy(site, request.details.message);
    if (request.status !== 'enqueued') return { type: 'not-yet' };
    queued.set(key, Date.now());
    return { type: 'queued' };
  }

  const dialect: Dialect = {
    kind: 'github',
    approval: 'APPROVE',
    candidates(branch) {
      const head = encodeURIComponent(`${site.name.split('/')[0]}:${branch}`);
      return list('/pulls', z.array(ListedPull), `head=${head}&state=all&`);
    },
    pull: (number) => api.get(`${repo}/pulls/${number}`, PullReply),
    conflicts: async ({ mergeable }) => mergeable === false,

    async checks(commit) {
      const runs = await list(`/commits/${inPath(commit)}/check-runs`, CheckRuns).catch(blameToken);
      const statuses = await list(`/commits/${inPath(commit)}/status`, Statuses);
      // A workflow that starts again cancels its earlier run, which stays on the commit.
      const replaced = (run: (typeof runs)[number]) =>
        run.conclusion === 'cancelled' && runs.some(({ name, id }) => name === run.name && id > run.id);
      return [
        ...runs.filter((run) => !replaced(run)).map(fromRun),
        ...statuses.map(({ context, state, description, target_url }) => ({
          name: context,
          state: stateOf(state),
          description: [description, target_url],
          log: null,
        })),
      ];
    },

    async required(base) {
      const branch = await api.get(`${repo}/branches/${inPath(base)}`, Branch).catch(nullOn(404));
      const classic = branch?.protection?.required_status_checks;
      const ruled = (await rulesOf(base)).flatMap(
        ({ parameters }) => parameters?.required_status_checks ?? [],
      );
      return [
        ...(classic && classic.enforcement_level !== 'off' ? classic.contexts : []),
        ...ruled.map(({ context }) => context),
      ].map((name) => new RegExp(`^${literal(name)}$`, 'i'));
    },

    comments: (number) => list(`/issues/${number}/comments`, z.array(Comment)),
    reviews: (number) => list(`/pulls/${number}/reviews`, z.array(Review)),
    codeComments: (number) => list(`/pulls/${number}/comments`, z.array(CodeComment)),

    writers: () =>
      remembering(async (login) => {
        // An app is no collaborator, and each 404 would count against the rate limit.
        if (login.endsWith('[bot]')) return false;
        const route = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
        return (await api.get(route, Permission).catch(nullOn(403, 404))) ?? false;
      }),

    logAt(path) {
      const id = /^(?:actions\/runs\/\d+\/job|runs)\/(\d+)/.exec(path)?.[1];
      return id ? jobLog(id) : null;
    },

    merge: (pull) =>
      merge(pull).catch((error: unknown): MergeOutcome => {
        if (!(error instanceof Declined)) throw error;
        const passing = pull.mergeable === null || /try the merge again/i.test(error.said);
        return error.status === 405 && passing ? { type: 'not-yet' } : refusedBy(site, error.said);
      }),
  };
  return hostedForge(site, dialect);
}
