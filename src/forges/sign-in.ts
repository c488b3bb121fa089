import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';
import { ForgeError } from './forge.ts';
import type { SignIn } from './http.ts';

const KEPT_MS = 60_000;

/** What one of the owner's programs prints, or nothing if it is missing or fails. */
export const outputOf = (program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> =>
  promisify(execFile)(program, args, { env, cwd: '/', timeout: 20_000 }).then(
    ({ stdout }) => stdout.trim(),
    () => '',
  );

export function ghToken(host: string, ownerEnv: NodeJS.ProcessEnv): Promise<string> {
  // gh gives an Enterprise token from the environment for whichever host it is asked about.
  const unbound = {
    GH_ENTERPRISE_TOKEN: undefined,
    GITHUB_ENTERPRISE_TOKEN: undefined,
    CODESPACES: undefined,
  };
  const env = { ...ownerEnv, ...(ownerEnv.GH_HOST?.toLowerCase() !== host && unbound) };
  return outputOf('gh', ['auth', 'token', '--hostname', host], env);
}

/** `find` gives the token as it is stored now. */
export function createSignIn(host: string, withGh: boolean, find: () => Promise<string>): SignIn {
  const gh = withGh ? ` or \`gh auth login --hostname ${host}\`` : '';
  const advice = `On that computer, run \`muster node key set ${host}\` (it reads the token from standard input)${gh}.`;
  const kept = new LRUCache<string, string>({ max: 1, ttl: KEPT_MS });
  return {
    advice,
    async token(afresh) {
      if (afresh) kept.clear();
      const known = kept.get(host);
      if (known) return known;
      const token = await find();
      if (!token) throw new ForgeError(`There is no token for ${host}. ${advice}`, null);
      // `fetch` would quote such a token in its error.
      if (!/^[!-~]+$/.test(token))
        throw new ForgeError(`What is stored for ${host} is not a token. ${advice}`, null);
      kept.set(host, token);
      return token;
    },
  };
}
