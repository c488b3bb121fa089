// A repository with `main` and a pushed branch, on each kind of forge.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import type { Forge, ForgeError } from '../../src/forges/forge.ts';
import { createForges } from '../../src/node/forge-access.ts';
import { type Gitea, PAGE_SIZE, type User } from '../support/gitea.ts';
import { commitFiles, createRepository, type Files, git, writeFiles } from '../support/repository.ts';

export const BRANCH = 'muster/fix-login';

export const eventually = <T>(check: () => Promise<T>) =>
  vi.waitFor(check, { timeout: 60_000, interval: 200 });

export const failureOf = (promise: Promise<unknown>): Promise<ForgeError> =>
  promise.then(
    () => expect.unreachable('It did not fail.'),
    (error) => (error.name === 'ForgeError' ? error : Promise.reject(error)),
  );

export function script(file: string, text: string) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
}

/** Moves the date on, and leaves timers alone. */
export function jumpTo(time: number) {
  vi.useFakeTimers({ toFake: ['Date'], now: time });
  onTestFinished(() => void vi.useRealTimers());
}

/** Puts `around` between Muster and the network. */
export function aroundFetch(
  around: (route: string, send: () => Promise<Response>, request: any) => Promise<Response>,
) {
  const real = fetch;
  vi.stubGlobal('fetch', (url: string, request: any) =>
    around(`${request?.method ?? 'GET'} ${url}`, () => real(url, request), request),
  );
  onTestFinished(() => void vi.unstubAllGlobals());
}

/** An owner's computer with a checkout, and a `gh` and an `ssh` that know nothing. */
export function computer(...initOptions: string[]) {
  const dir = mkdtempSync(path.join(tmpdir(), 'muster-forge-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const root = writeFiles(path.join(dir, 'checkout'), {});
  git(root, 'init', '--quiet', '--template=', '--initial-branch=main', ...initOptions);
  commitFiles(root, { 'app.txt': 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n' });
  const program = (name: string, text: string) => script(path.join(dir, 'bin', name), text);
  for (const name of ['gh', 'ssh']) program(name, 'exit 1');
  writeFiles(dir, { '.gitconfig': '[user]\nname = owner\nemail = owner@example.com\n' });
  const ownerEnv: NodeJS.ProcessEnv = {
    HOME: dir,
    PATH: `${dir}/bin:${process.env.PATH}`,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const repository = { root, cloned: false, url: null, base: null, folders: [{ path: '', writable: true }] };
  const folders = { repositories: [repository], plain: [], cwd: root, notes: [] };
  /** A node that has just started, and remembers only what is on its disk. */
  const start = (token: (host: string) => string | null = () => null, node = 'node') =>
    createForges({ dir: path.join(dir, node), token: async (host) => token(host), ownerEnv });
  return { dir, root, program, ownerEnv, folders, start };
}

function project(
  on: ReturnType<typeof computer>,
  url: string,
  pushUrl: string,
  tokenOf: (user: User) => string | null,
) {
  const { root } = on;
  git(root, 'remote', 'add', 'origin', url);
  git(root, 'checkout', '--quiet', '-b', BRANCH);
  const head = commitFiles(root, { 'login.txt': 'mended\n' }, 'Mend the login');
  const push = (...refs: string[]) => git(root, 'push', '--quiet', pushUrl, ...refs);
  push('main', BRANCH);
  const request = { branch: BRANCH, base: 'main', head, title: 'Mend the login', body: 'It was broken.' };
  const forgeAs = async (user: User) =>
    (await on.start(() => tokenOf(user), user).forgeFor(on.folders)) as Forge;
  return {
    ...on,
    head,
    request,
    push,
    forgeAs,
    /** The pull request, and the forge as its watcher has it. */
    opened: async () => ({
      pull: await (await forgeAs('author')).open(request),
      forge: await forgeAs('watcher'),
    }),
    commit(branch: string, files: Files) {
      git(root, 'checkout', '--quiet', branch);
      const commit = commitFiles(root, files);
      push(branch);
      return commit;
    },
    /** The remote's `main`, which is fetched. */
    base() {
      git(root, 'fetch', '--quiet', pushUrl, 'main');
      return git(root, 'rev-parse', 'FETCH_HEAD');
    },
  };
}

function bareIn(dir: string, ...initOptions: string[]) {
  git(dir, 'init', '--quiet', '--template=', '--bare', '--initial-branch=main', ...initOptions, 'remote.git');
  return path.join(dir, 'remote.git');
}

/** The next write reaches the forge, and its answer does not come back. */
function loseAnswer() {
  let lost = false;
  aroundFetch(async (route, send) => {
    const response = await send();
    if (lost || route.startsWith('GET')) return response;
    lost = true;
    throw new TypeError('fetch failed');
  });
}

export function plainWorld(...initOptions: string[]) {
  const on = computer(...initOptions);
  const bare = bareIn(on.dir, ...initOptions);
  const hook = (name: string, text: string) => script(path.join(bare, 'hooks', name), text);
  return {
    ...project(on, bare, bare, () => null),
    bare,
    hook,
    protect: async () => hook('pre-receive', 'echo "main is protected" >&2; exit 1'),
    loseAnswer: () =>
      hook('reference-transaction', '[ "$1" = committed ] && rm "$0" && kill -9 $PPID; exit 0'),
  };
}

export async function giteaWorld(gitea: Gitea) {
  const repository = await gitea.createRepository();
  const { api } = repository;
  const world = project(
    computer(),
    repository.url,
    repository.urlFor('author'),
    (user) => gitea.tokens[user],
  );
  await eventually(() => api('author', 'GET', `/branches/${BRANCH}`));
  const protect = (rule: object) =>
    api('author', 'POST', '/branch_protections', { rule_name: 'main', ...rule });
  return {
    ...world,
    repository,
    loseAnswer,
    pageSize: PAGE_SIZE,
    protect: () => protect({ required_approvals: 1 }),
    require: (name: string) => protect({ enable_status_check: true, status_check_contexts: [name] }),
    close: () => api('author', 'PATCH', '/pulls/1', { state: 'closed' }),
    setStatus: repository.setStatus,
    say: (user: User, text: string) => repository.comment(user, 1, text),
    review: (user: User, event: string, body: string, onCode: any[] = []) =>
      api(user, 'POST', '/pulls/1/reviews', {
        event,
        body,
        comments: onCode.map(({ line, ...comment }) => ({ ...comment, new_position: line })),
      }),
    pulls: repository.pulls,
    comments: () => repository.comments(1),
    reviews: () => repository.reviews(1),
  };
}

export async function githubWorld() {
  const { startGitHub, tokenOf } = await import('./fake-github.ts');
  const on = computer();
  const bare = bareIn(on.dir);
  const github = await startGitHub(bare, createRepository(path.join(on.dir, 'server')));
  const { state, add } = github;
  const verdicts: Record<string, string> = { REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' };
  return {
    ...project(on, `${github.url}/author/project.git`, bare, tokenOf),
    github,
    loseAnswer,
    pageSize: 100,
    protect: async () => (state.needsApproval = true),
    require: async (name: string) => state.required.push(name),
    close: async () => (state.pulls[0].state = 'closed'),
    setStatus: async (...args: Parameters<typeof add.status>) => add.status(...args),
    say: async (user: User, text: string) => add.comment(user, text),
    review: async (user: User, event: string, body: string, onCode?: any[]) =>
      add.review(user, verdicts[event] ?? event, body, onCode),
    pulls: async () => state.pulls,
    comments: async () => state.comments,
    reviews: async () => state.reviews,
  };
}
