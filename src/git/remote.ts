import { type Config, type Git, GitError, records, run, withConfig } from './run.ts';
import { parseRemote } from './url.ts';

/** Another repository, and the owner's configuration for reaching it. */
export interface Remote {
  url: string;
  pushUrl?: string;
  config: Config;
  /** The owner's environment. */
  env: NodeJS.ProcessEnv;
}

const ANSWER_TIMEOUT_MS = 20_000;
const PUSH_TIMEOUT_MS = 10 * 60_000;

const TRANSPORT = /^(credential|http|url|ssh|protocol|lfs)\.|^core\.(sshcommand|gitproxy)$/;
const STALLED: Config = [
  ['http.lowspeedlimit', '1'],
  ['http.lowspeedtime', '60'],
];

/**
 * The store with the remote as its `origin`, so that a password in a URL is in no process list.
 * Of the owner's configuration only that for connections applies: no hook, refspec or push setting.
 */
export function reaching(store: Git, remote: Remote): Git {
  // Git serves a folder itself, and trusts one of another user only by the owner's own files.
  const { GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = parseRemote(remote.url).host ? store.env : remote.env;
  return withConfig({ ...store, env: { ...store.env, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } }, [
    ...STALLED,
    ...remote.config.filter(([key]) => TRANSPORT.test(key) && key !== 'lfs.storage'),
    ['remote.origin.url', remote.url],
    ...(remote.pushUrl ? [['remote.origin.pushurl', remote.pushUrl] as const] : []),
  ]);
}

/** The commits of these refs, as far as the remote has them, and the branch that its HEAD names. */
export async function listRefs(store: Git, remote: Remote, names: readonly string[]) {
  const args = ['ls-remote', '--symref', 'origin', ...names];
  const listing = await run(reaching(store, remote), args, { timeoutMs: ANSWER_TIMEOUT_MS });
  const rows = records(listing).map((line) => line.split('\t'));
  const commits = rows.filter(([value]) => !value?.startsWith('ref: '));
  return {
    refs: new Map(commits.map(([commit = '', name = '']) => [name, commit])),
    head: /^ref: refs\/heads\/(.*)\tHEAD$/m.exec(listing)?.[1] ?? null,
  };
}

/** Fetches one commit with its history and nothing else. Only a fetch into a ref tidies the store. */
export async function fetchCommit(store: Git, remote: Remote, commit: string, ref?: string): Promise<void> {
  const only = ['--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--refmap='];
  const what = ref ? ['origin', `+${commit}:${ref}`] : ['--no-auto-gc', 'origin', commit];
  await run(reaching(store, remote), ['fetch', '--quiet', '--update-shallow', ...only, ...what]);
}

export interface Push {
  commit: string;
  branch: string;
  /** What the branch should be at now. Null if it should not exist. */
  expected: string | null;
  /** Earlier versions of the same work, which this one may replace. */
  replaces: readonly string[];
  /** Whether the remote is someone's own repository, where nothing but the branch may change. */
  personal: boolean;
  /** Refuses a branch that is anywhere else, also one that was deleted or set back. */
  exact?: boolean;
}

const QUIET_RECEIVER = [
  'git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c receive.autogc=false',
  '-c receive.updateServerInfo=false -c receive.denyCurrentBranch=refuse',
  '-c receive.denyNonFastForwards=false receive-pack',
].join(' ');

/** Sets one branch, and never drops a commit that somebody else put there. Throws `GitError` if refused. */
export async function pushBranch(store: Git, remote: Remote, push: Push): Promise<void> {
  const ref = `refs/heads/${push.branch}`;
  const only = ['--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
  const receiver = push.personal ? [`--receive-pack=${QUIET_RECEIVER}`] : [];
  const attempt = (...condition: string[]) =>
    run(
      reaching(store, remote),
      ['push', ...only, ...receiver, ...condition, 'origin', `${push.commit}:${ref}`],
      {
        timeoutMs: PUSH_TIMEOUT_MS,
      },
    );
  const expecting = (commit: string | null) => `--force-with-lease=${ref}:${commit ?? ''}`;
  const moved = (error: unknown) =>
    error instanceof GitError && /\((stale info|fetch first|non-fast-forward)\)/.test(error.message);

  try {
    await attempt(expecting(push.expected));
  } catch (error) {
    if (!moved(error)) throw error;
    const { refs } = await listRefs(store, { ...remote, url: remote.pushUrl ?? remote.url }, [ref]);
    const own = push.replaces.find((commit) => commit === refs.get(ref));
    if (push.exact && !own)
      throw new GitError(refs.has(ref) ? 'the branch was changed elsewhere' : 'the branch was deleted');
    // Without a condition git only adds to what is there.
    await attempt(...(own ? [expecting(own)] : [])).catch((cause: unknown) => {
      throw moved(cause) ? new GitError('the branch has commits from elsewhere', { cause }) : cause;
    });
  }
}
