import { z } from 'zod';
import { Commit } from '../protocol/pull.ts';
import { stateOf } from './checks.ts';
import {
  allPages,
  type Dialect,
  Ignored,
  inPath,
  literal,
  refusedBy,
  type Site,
  type Writers,
} from './dialect.ts';
import { type Forge, ForgeError } from './forge.ts';
import type { History } from './history.ts';
import { hostedForge } from './hosted.ts';
import { Declined, nullOn } from './http.ts';
import { remembering } from './remarks.ts';
import {
  Account,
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
import { ask } from './wire.ts';

const JOB_PAGE = /^actions\/runs\/\d+\/jobs\/\d+/;

const Statuses = z
  .object({ statuses: listOf(CommitStatus.extend({ status: z.string() })) })
  .transform((reply) => reply.statuses);
const Branch = z.object({ enable_status_check: z.boolean(), status_check_contexts: listOf(z.string()) });
const Refs = z.array(z.object({ object: z.object({ sha: Commit }) }));
const Team = z.object({
  id: z.number(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});
const Standing = z.object({ is_owner: z.boolean() });
const Linked = z.object({ id: z.number(), html_url: Text });
const Runs = z.object({ workflow_runs: listOf(Linked) }).transform((reply) => reply.workflow_runs);
const Jobs = z.object({ jobs: listOf(Linked) }).transform((reply) => reply.jobs);
const Placed = CodeComment.extend({ position: z.number(), original_position: z.number() }).transform(
  (comment) => ({ ...comment, line: comment.position || comment.original_position }),
);

/** A required check is named by a glob. */
function fromGlob(glob: string): RegExp {
  const pattern = literal(glob)
    .replaceAll(/(\\\*)+/g, '.*')
    .replaceAll('\\?', '.')
    .replaceAll(/\\\{([^{}]*)\\\}/g, (_, choices: string) => `(?:${choices.replaceAll(',', '|')})`);
  return new RegExp(`^(?:${pattern})$`);
}

/** Gitea, and Forgejo, which descends from it. */
export function giteaForge(site: Site, history: History): Forge {
  const { api, repo } = site;
  // A server may cap a page at any size, and leaves other people's unsent reviews out of it.
  const list = <T extends object>(route: string, shape: z.ZodType<T[]>, query = '') =>
    allPages(api, `${repo}${route}?${query}limit=50`, shape);

  /** Only an admin may ask about another's rights. A writer can see who may be assigned, and the teams. */
  function writers(): Writers {
    let assignees: { login: string }[] | null | undefined;
    return remembering(async (login) => {
      const name = encodeURIComponent(login);
      const stated = await api
        .get(`${repo}/collaborators/${name}/permission`, Permission)
        .catch(nullOn(403, 404));
      if (stated !== null) return stated;
      assignees ??= await api.get(`${repo}/assignees`, listOf(Account)).catch(nullOn(403, 404));
      if (!assignees?.some((account) => account.login === login)) return false;

      // The members of a team that only reads may be assigned too. A person's repository answers 405.
      const teams = await api.get(`${repo}/teams`, listOf(Team)).catch((error: unknown) => {
        return error instanceof Declined && error.status === 405 ? [] : nullOn(403, 404)(error);
      });
      if (!teams) return false;
      const writing = teams.filter(
        ({ permission, units_map }) =>
          ['admin', 'owner'].includes(permission) || units_map?.['repo.code'] === 'write',
      );
      if (writing.length === teams.length) return true;
      const standing = `/users/${name}/orgs/${site.name.split('/')[0]}/permissions`;
      if ((await api.get(standing, Standing).catch(nullOn(403, 404)))?.is_owner) return true;
      // Only its own members may see who is in a team.
      for (const { id } of writing) {
        if (await api.get(`/teams/${id}/members/${name}`, Account).catch(nullOn(403, 404))) return true;
      }
      return false;
    });
  }

  /** `path` is that of the job's page. Only the repository's owner may list runs, and so learn a job's id. */
  async function jobLog(path: string, commit?: string): Promise<string> {
    const query = commit ? `head_sha=${encodeURIComponent(commit)}&` : '';
    const runs = await api.get(`${repo}/actions/runs?${query}limit=50`, Runs).catch(nullOn(403, 404));
    const run = runs?.find(({ html_url }) => html_url.endsWith(`/${path.split('/jobs/')[0]}`));
    const jobs = run ? await list(`/actions/runs/${run.id}/jobs`, Jobs) : [];
    const job = jobs.find(({ html_url }) => html_url.endsWith(`/${path}`));
    if (job) return api.log(`${repo}/actions/jobs/${job.id}/logs`);
    const { status, headers, text } = await ask(`${site.page}/${path}/logs`, { tail: true });
    if (status === 200 && headers.get('content-type')?.startsWith('text/plain')) return text;
    throw new ForgeError(
      `${api.host} shows the logs of a private repository only to its owner's token.`,
      null,
    );
  }

  const dialect: Dialect = {
    kind: 'gitea',
    approval: 'APPROVED',
    candidates: async () => [
      ...(await list('/pulls', listOf(ListedPull), 'state=open&')),
      ...(await api.get(`${repo}/pulls?state=closed&sort=recentupdate&limit=20`, listOf(ListedPull))),
    ],

    async pull(number) {
      const reply = await api.get(`${repo}/pulls/${number}`, PullReply);
      if (!reply.merged) return reply;
      // The head goes on following the branch after the merge. The pull request's own ref does not.
      const refs = await api.get(`${repo}/git/refs/pull/${number}/head`, Refs).catch(nullOn(404));
      return { ...reply, head: { ...reply.head, sha: refs?.[0]?.object.sha ?? reply.head.sha } };
    },

    // A draft is not mergeable either, nor is one that is still being looked at, so git decides.
    conflicts: async ({ mergeable, merge_base, base, head }) =>
      !mergeable && merge_base !== base.sha && history.conflicts(base.sha, head.sha),

    async checks(commit) {
      const statuses = await list(`/commits/${encodeURIComponent(commit)}/status`, Statuses);
      return statuses.map(({ context, status, description, target_url }) => {
        const path = JOB_PAGE.exec(
          target_url.toLowerCase().split(`/${site.name.toLowerCase()}/`)[1] ?? '',
        )?.[0];
        return {
          name: context,
          state: stateOf(status),
          description: [description, target_url],
          log: path ? () => jobLog(path, Commit.safeParse(commit).data) : null,
        };
      });
    },

    async required(base) {
      const branch = await api.get(`${repo}/branches/${inPath(base)}`, Branch).catch(nullOn(404));
      if (!branch?.enable_status_check) return [];
      return ['*', ...branch.status_check_contexts].map(fromGlob);
    },

    comments: (number) => api.get(`${repo}/issues/${number}/comments`, listOf(Comment)),
    reviews: (number) => list(`/pulls/${number}/reviews`, listOf(Review)),
    async codeComments(number, reviews) {
      const found: CodeComment[] = [];
      for (const { id } of reviews.filter(({ comments_count }) => comments_count)) {
        found.push(...(await api.get(`${repo}/pulls/${number}/reviews/${id}/comments`, listOf(Placed))));
      }
      return found;
    },
    writers,

    logAt(path) {
      const job = JOB_PAGE.exec(path)?.[0];
      return job ? jobLog(job) : null;
    },

    async merge({ number, head }) {
      const { default_merge_style: style } = await api.get(repo, z.object({ default_merge_style: Text }));
      try {
        await api.send(
          'POST',
          `${repo}/pulls/${number}/merge`,
          { Do: style || 'merge', head_commit_id: head.sha },
          Ignored,
        );
      } catch (error) {
        if (!(error instanceof Declined)) throw error;
        // A lasting conflict gets the same advice, but the look that follows finds it.
        if (!/try again later|out of date/i.test(error.said)) return refusedBy(site, error.said);
      }
      return { type: 'not-yet' };
    },
  };
  return hostedForge(site, dialect);
}
