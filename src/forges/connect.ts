import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { valueOf } from '../git/config.ts';
import type { Remote } from '../git/remote.ts';
import { repositoryId } from '../git/url.ts';
import { apiUrl, findForge, Found } from './find.ts';
import type { Forge } from './forge.ts';
import { giteaForge } from './gitea.ts';
import { GITHUB_HEADERS, githubForge } from './github.ts';
import { createHistory } from './history.ts';
import { type Api, createApi } from './http.ts';
import { plainForge } from './plain.ts';
import { createSignIn, ghToken, outputOf } from './sign-in.ts';
import { parseJson } from './wire.ts';

interface ConnectOptions {
  token(host: string): Promise<string | null>;
  ownerEnv: NodeJS.ProcessEnv;
  /** Receives each token that is read. */
  secrets: Set<string>;
  /** Runs the jobs of one key one after another. */
  queue<T>(key: string, job: () => Promise<T>): Promise<T>;
}

/** Gives the forge of a remote. `dir` is that remote's own folder, and `identity` the owner's for commits. */
export type Connect = (remote: Remote, dir: string, identity: Record<string, string>) => Promise<Forge>;

export function createConnect({ token, ownerEnv, secrets, queue }: ConnectOptions): Connect {
  const apis = new Map<string, Api>();

  function apiOf(found: Found): Api {
    const url = apiUrl(found);
    const { host } = new URL(found.web);
    const withGh = found.kind === 'github';
    const find = async () => {
      const secret = (await token(host))?.trim() || (withGh ? await ghToken(host, ownerEnv) : '');
      if (secret) secrets.add(secret);
      return secret;
    };
    const api =
      apis.get(url) ??
      createApi({
        url,
        signIn: createSignIn(host, withGh, find),
        headers: withGh ? GITHUB_HEADERS : {},
        inTurn: (job) => queue(url, job),
      });
    apis.set(url, api);
    return api;
  }

  return async (remote, dir, identity) => {
    const history = createHistory({ dir, remote, inTurn: (job) => queue(dir, job) });
    const plain = plainForge(history, identity);
    const file = path.join(dir, 'forge.json');
    const remembered = existsSync(file) && !valueOf(remote.config, 'muster.forge');
    const earlier = remembered
      ? (Found.safeParse(parseJson(await readFile(file, 'utf8'))).data ?? null)
      : null;
    const found = await findForge(remote, {
      earlier,
      sshHost: async (alias) =>
        /^hostname (.+)$/m.exec(await outputOf('ssh', ['-G', '--', alias], ownerEnv))?.[1] ?? alias,
      ghSignedIn: async (host) => Boolean(await ghToken(host, ownerEnv)),
      hasToken: async (host) => Boolean(await token(host)),
      reachWithGit: plain.check,
    });
    if (!found) return plain;
    if (found !== earlier) {
      await mkdir(dir, { recursive: true });
      await writeFileAtomic(file, JSON.stringify(found));
    }

    const { name, web } = found;
    const site = {
      api: apiOf(found),
      name,
      repo: `/repos/${name}`,
      page: `${web}/${name}`,
      repository: repositoryId(`${web}/${name}`),
    };
    const forge = found.kind === 'github' ? githubForge(site) : giteaForge(site, history);
    // An effect looks before it acts, so two at once would both act.
    const inTurn = <T>(job: () => Promise<T>) => queue(`effects ${site.page}`, job);
    return {
      ...forge,
      open: (...args) => inTurn(() => forge.open(...args)),
      comment: (...args) => inTurn(() => forge.comment(...args)),
      approve: (...args) => inTurn(() => forge.approve(...args)),
      merge: (...args) => inTurn(() => forge.merge(...args)),
    };
  };
}
