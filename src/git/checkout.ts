import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { readConfig, subsections, valueOf } from './config.ts';
import { enclosingCheckout } from './locate.ts';
import { type Config, type Git, quietEnv, records, run } from './run.ts';
import { absoluteUrl, repositoryId, withoutCredentials } from './url.ts';

/** What is read from someone's repository. Reading changes nothing in it. */
export interface Checkout {
  config: Config;
  /** Commits by full ref name. */
  refs: Map<string, string>;
  remote: { name: string; url: string } | null;
  /** The branch that work most likely starts from. Null on a detached HEAD with no such branch. */
  base: string | null;
}

/** Of several remotes, the one at `wantedUrl` counts, else `origin`, else the first. */
export async function readCheckout(git: Git, wantedUrl: string | null = null): Promise<Checkout> {
  const format = '--format=%(refname) %(objectname) %(symref) %(HEAD)';
  const [config, listing] = await Promise.all([
    readConfig(git),
    run(git, ['for-each-ref', format, 'refs/heads', 'refs/remotes']),
  ]);
  const rows = records(listing).map((line) => line.split(' '));
  const refs = new Map(rows.map(([name = '', commit = '']) => [name, commit]));
  const remotes = subsections(config, 'remote', 'url').map(([name, url]) => ({
    name,
    url: absoluteUrl(url, git.dir),
  }));
  const remote =
    remotes.find(({ url }) => wantedUrl && repositoryId(url) === repositoryId(wantedUrl)) ??
    remotes.find(({ name }) => name === 'origin') ??
    remotes[0] ??
    null;

  const tracking = `refs/remotes/${remote?.name}/`;
  const remoteHead = rows.find(([name]) => name === `${tracking}HEAD`)?.[2]?.slice(tracking.length);
  const usual = (prefix: string) =>
    ['main', 'master', valueOf(config, 'init.defaultbranch')].find((name) => refs.has(prefix + name));
  const base =
    remoteHead ||
    usual(tracking) ||
    usual('refs/heads/') ||
    (await run(git, ['branch', '--show-current'])) ||
    null;
  return { config, refs, remote, base };
}

/** The checkout that `cwd` lies in, as a project would name it. `relative` is empty at its top. */
export async function describeCheckout(
  cwd: string,
): Promise<{ root: string; relative: string; remote: string | null; base: string | null } | null> {
  const real = await realpath(cwd);
  const root = enclosingCheckout(real);
  if (!root) return null;
  const { remote, base } = await readCheckout({ dir: root, env: quietEnv(process.env) });
  return {
    root,
    relative: path.relative(root, real),
    remote: remote && withoutCredentials(remote.url),
    base,
  };
}
