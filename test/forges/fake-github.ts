// A GitHub Enterprise on loopback with one repository, whose branches are those of a real bare one.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { git } from '../support/repository.ts';
import { operation } from './github-description.ts';
import { serve } from './loopback.ts';

type Reply = [status: number, body?: unknown, headers?: Record<string, string>];
type Call = { user: string; at: Record<string, string>; query: URLSearchParams; body: any };

const RIGHTS: Record<string, string> = { author: 'admin', watcher: 'write', maintainer: 'write' };
const REPO = '/repos/{owner}/{repo}';
const PULL = `${REPO}/pulls/{pull_number}`;
const MISSING: Reply = [404, { message: 'Not Found' }];

export const tokenOf = (user: string) => `ghp_${user}`;

const ENQUEUED = { status: 'enqueued', details: { message: 'Queued' } };

/** `work` is a checkout of `bare`, in which it merges. */
export async function startGitHub(bare: string, work: string) {
  const state = {
    pulls: [] as any[],
    comments: [] as any[],
    reviews: [] as any[],
    codeComments: [] as any[],
    statuses: [] as any[],
    runs: [] as any[],
    rules: [] as any[],
    required: [] as string[],
    repository: {} as Record<string, unknown>,
    logLink: '',
    needsApproval: false,
    mergesAsync: true,
    isQueued: false,
    /** What comes of a merge that was asked for, in place of its being done. */
    mergeResult: null as null | 'pending' | 'enqueued',
    /** Answers in place of a route. */
    intercept: null as null | ((route: string) => Reply | undefined),
    requests: [] as { route: string; status: number; headers: IncomingHttpHeaders; body: any }[],
  };
  let ids = 0;
  const stamp = (field = 'created_at') => ({ id: ++ids, [field]: new Date(ids * 1000).toISOString() });
  /** Nothing packs this repository's refs, so each is a file. */
  function tip(branch: string): string {
    const file = path.join(bare, 'refs/heads', branch);
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  }
  const page = (items: unknown[], query: URLSearchParams) => {
    const size = Math.min(Number(query.get('per_page') ?? 30), 100);
    return items.slice((Number(query.get('page') ?? 1) - 1) * size).slice(0, size);
  };

  const merges = new Map<string, string | null>();
  function mergeOf({ head, base }: any): string | null {
    const key = tip(base.ref) + head.sha;
    if (!merges.has(key)) {
      git(work, 'fetch', '--quiet', bare, '+refs/heads/*:refs/theirs/*');
      git(work, 'checkout', '--quiet', '--force', '--detach', tip(base.ref));
      try {
        git(work, 'merge', '--no-ff', '--message=Merge', head.sha);
        merges.set(key, git(work, 'rev-parse', 'HEAD'));
      } catch {
        merges.set(key, null);
      }
    }
    return merges.get(key)!;
  }

  function current(pull: any) {
    if (pull.state !== 'open' || pull.head.repo.id !== 1) return pull;
    const sha = tip(pull.head.ref);
    return Object.assign(pull, sha ? { head: { ...pull.head, sha } } : { state: 'closed' });
  }
  const listed = ({ merged: _, ...pull }: any) => pull;
  const pullAt = ({ at }: Call) => current(state.pulls[Number(at.pull_number) - 1]);
  const whole = (pull: any) => ({
    mergeable: pull.state === 'open' ? mergeOf(pull) !== null : null,
    ...pull,
  });

  /** Why it is not merged, if it is not. */
  function merge(pull: any, sha: string): string | null {
    if (pull.head.sha !== sha) return 'Head branch was modified. Review and try the merge again.';
    if (state.needsApproval) return 'At least 1 approving review is required by reviewers with write access.';
    const commit = mergeOf(pull);
    if (!commit) return 'Pull Request is not mergeable';
    git(work, 'push', '--quiet', bare, `${commit}:refs/heads/${pull.base.ref}`);
    Object.assign(pull, { state: 'closed', merged: true, merge_commit_sha: commit });
    return null;
  }

  const add = {
    comment: (login: string, body: string) => state.comments.push({ ...stamp(), user: { login }, body }),
    review(login: string, verdict: string, body: string, onCode: any[] = [], commit_id = '') {
      const review = { ...stamp('submitted_at'), user: { login }, state: verdict, body, commit_id };
      state.reviews.push(review);
      const common = { user: { login }, pull_request_review_id: review.id };
      state.codeComments.push(...onCode.map((comment) => ({ ...stamp(), ...common, ...comment })));
    },
    status(commit: string, context: string, result: string, description = '') {
      state.statuses = state.statuses.filter(
        (other) => other.commit !== commit || other.status.context !== context,
      );
      state.statuses.push({ commit, status: { ...stamp(), context, state: result, description } });
    },
    run: (run: object) => state.runs.push({ id: ++ids, status: 'completed', ...run }),
    pull(login: string, { head, base, title, body }: any, repository = 1) {
      const number = state.pulls.length + 1;
      state.pulls.push({
        ...stamp(),
        number,
        html_url: `${url}/author/project/pull/${number}`,
        state: 'open',
        merged: false,
        user: { login },
        title,
        body,
        head: { ref: head, sha: tip(head), repo: { id: repository } },
        base: { ref: base, sha: tip(base), repo: { id: 1 } },
      });
    },
  };

  let asked = '';
  const pending = () => ({ status: 'pending', details: { uuid: 'request', expected_head_sha: asked } });
  const routes: Record<string, (call: Call) => Reply> = {
    'GET /meta': () => [200, {}],
    'GET /user': ({ user }) => [200, { login: user }],
    [`GET ${REPO}`]: ({ user }) => [
      200,
      { default_branch: 'main', permissions: { push: user in RIGHTS }, ...state.repository },
    ],
    [`GET ${REPO}/branches/{branch}`]({ at }) {
      const required_status_checks = { enforcement_level: 'everyone', contexts: state.required };
      return tip(at.branch) ? [200, { protection: { required_status_checks } }] : MISSING;
    },
    [`GET ${REPO}/rules/branches/{branch}`]: ({ query }) => [200, page(state.rules, query)],
    [`GET ${REPO}/collaborators/{username}/permission`]: ({ at }) => [
      200,
      { permission: RIGHTS[at.username] ?? 'read' },
    ],
    [`GET ${REPO}/commits/{ref}/status`]({ at, query }) {
      const statuses = state.statuses.filter(({ commit }) => commit === at.ref).map(({ status }) => status);
      return [200, { state: 'pending', statuses: page(statuses, query) }];
    },
    [`GET ${REPO}/commits/{ref}/check-runs`]: ({ at, query }) => [
      200,
      {
        check_runs: page(
          state.runs.filter((run) => run.head_sha === at.ref),
          query,
        ),
      },
    ],
    [`GET ${REPO}/actions/jobs/{job_id}/logs`]: () => [302, undefined, { location: state.logLink }],
    [`GET ${REPO}/issues/{issue_number}`]({ at }) {
      const pull = state.pulls[Number(at.issue_number) - 1];
      if (!pull) return MISSING;
      return [
        200,
        { title: pull.title, body: pull.body, user: pull.user, state: pull.state, pull_request: {} },
      ];
    },
    [`GET ${REPO}/issues/{issue_number}/comments`]: ({ query }) => [200, page(state.comments, query)],
    [`POST ${REPO}/issues/{issue_number}/comments`]: ({ user, body }) => [
      201,
      state.comments[add.comment(user, body.body) - 1],
    ],
    [`GET ${REPO}/pulls`]({ query }) {
      const wanted = (pull: any) =>
        ['all', pull.state].includes(query.get('state') ?? 'open') &&
        [null, `author:${pull.head.ref}`].includes(query.get('head'));
      return [200, page(state.pulls.map(current).filter(wanted).map(listed).toReversed(), query)];
    },
    [`POST ${REPO}/pulls`]({ user, body }) {
      const same = ({ head, state }: any) => state === 'open' && head.ref === body.head && head.repo.id === 1;
      if (state.pulls.some(same)) return [422, { errors: [{ message: 'A pull request already exists.' }] }];
      add.pull(user, body);
      return [201, state.pulls.at(-1)];
    },
    [`GET ${PULL}`]: (call) => [200, whole(pullAt(call))],
    [`GET ${PULL}/comments`]: ({ query }) => [200, page(state.codeComments, query)],
    [`GET ${PULL}/reviews`]: ({ query }) => [200, page(state.reviews, query)],
    [`POST ${PULL}/reviews`](call) {
      if (pullAt(call).user.login === call.user)
        return [422, { message: 'Can not approve your own pull request' }];
      add.review(
        call.user,
        call.body.event === 'APPROVE' ? 'APPROVED' : 'PENDING',
        call.body.body,
        [],
        call.body.commit_id,
      );
      return [200, state.reviews.at(-1)];
    },
    [`PUT ${PULL}/merge`](call) {
      const pull = pullAt(call);
      const message = merge(pull, call.body.sha ?? pull.head.sha);
      if (message) return [message.startsWith('Head') ? 409 : 405, { message }];
      return [200, { merged: true, sha: pull.merge_commit_sha }];
    },
    [`PUT ${PULL}/merge-async`](call) {
      if (!state.mergesAsync) return MISSING;
      if (state.isQueued) return [200, ENQUEUED];
      if (asked) return [409, pending()];
      asked = call.body.sha ?? pullAt(call).head.sha;
      return [202, pending()];
    },
    [`GET ${PULL}/merge-async/{uuid}`](call) {
      if (state.mergeResult === 'pending') return [200, pending()];
      const [pull, sha] = [pullAt(call), asked];
      asked = '';
      state.isQueued = state.mergeResult === 'enqueued';
      if (state.isQueued) return [200, ENQUEUED];
      const message = merge(pull, sha);
      const merged = { status: 'merged', details: { message: 'Merged', sha: pull.merge_commit_sha } };
      return [200, message ? { status: 'failed', details: { message } } : merged];
    },
  };

  function answer(method: string, target: URL, headers: IncomingHttpHeaders, body: unknown): Reply {
    if (!target.pathname.startsWith('/api/v3/')) return MISSING;
    for (const [route, handle] of Object.entries(routes)) {
      const pattern = route.replace('{branch}', '(?<branch>.+)').replaceAll(/\{(\w+)\}/g, '(?<$1>[^/]+)');
      const match = new RegExp(`^${pattern}$`).exec(
        `${method} ${decodeURIComponent(target.pathname.slice(7))}`,
      );
      if (!match) continue;
      const at = { ...match.groups };
      const described = operation(method, route.split(' ')[1]);
      described.checkRequest([...Object.entries(at), ...target.searchParams], body);
      const user = /^token ghp_(\w+)$/.exec(headers.authorization ?? '')?.[1] ?? '';
      const turnedAway: Reply | undefined = user ? undefined : [401, { message: 'Bad credentials' }];
      const [code, content, extra] =
        turnedAway ?? state.intercept?.(route) ?? handle({ user, at, query: target.searchParams, body });
      const reply = described.reply(code, content);
      const etag = `W/"${createHash('sha256')
        .update(JSON.stringify([reply]))
        .digest('hex')}"`;
      const status = code === 200 && headers['if-none-match'] === etag ? 304 : code;
      state.requests.push({ route, status, headers, body });
      return [status, status === 304 ? undefined : reply, { ...extra, ...(code === 200 && { etag }) }];
    }
    throw new Error('the fake has no such route');
  }

  const violations: string[] = [];
  onTestFinished(() => expect(violations).toEqual([]));
  const { url, host } = await serve((request, response) => {
    void text(request).then((sent) => {
      try {
        const target = new URL(request.url!, url);
        const [status, body, headers] = answer(
          request.method!,
          target,
          request.headers,
          sent ? JSON.parse(sent) : undefined,
        );
        response
          .writeHead(status, { 'x-github-enterprise-version': '3.19.0', ...headers })
          .end(JSON.stringify(body));
      } catch (error) {
        violations.push(`${request.method} ${request.url}: ${(error as Error).message}`);
        response.writeHead(418).end();
      }
    });
  });
  return { url, host, state, add };
}
