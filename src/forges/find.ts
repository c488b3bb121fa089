// Which forge, if any, is behind a remote.

import { z } from 'zod';
import { subsections, valueOf } from '../git/config.ts';
import type { Remote } from '../git/remote.ts';
import { parseRemote } from '../git/url.ts';
import { ForgeError } from './forge.ts';
import { type Answer, ask, parseJson, soon, Unreachable } from './wire.ts';

export const Found = z.object({
  kind: z.enum(['github', 'gitea']),
  /** The address of the forge's web pages, without a slash at its end. */
  web: z.string(),
  /** `owner/name`. */
  name: z.string(),
});
export type Found = z.infer<typeof Found>;

interface Clues {
  /** The host that the owner's ssh configuration means by this name. */
  sshHost(alias: string): Promise<string>;
  ghSignedIn(host: string): Promise<boolean>;
  hasToken(host: string): Promise<boolean>;
  /** What was found for this remote before. */
  earlier: Found | null;
  /** Throws `ForgeError` unless git reaches the remote. */
  reachWithGit(): Promise<void>;
}

const GITHUB = /^((www|ssh)\.)?github\.com$/;
const GITHUB_TENANT = /\.ghe\.com$/;
const NO_WEB_SERVER = /^(ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/;
const SETTING = '`git config muster.forge URL` with the address of the forge, or with `git` if there is none';

export function apiUrl({ kind, web }: Found): string {
  if (kind === 'gitea') return `${web}/api/v1`;
  const { host } = new URL(web);
  return host === 'github.com' || GITHUB_TENANT.test(host) ? `https://api.${host}` : `${web}/api/v3`;
}

/** Null for plain git. */
export async function findForge(remote: Remote, clues: Clues): Promise<Found | null> {
  const setting = valueOf(remote.config, 'muster.forge')?.trim();
  if (setting?.toLowerCase() === 'git') return null;
  if (setting && !(/^https?:\/\//i.test(setting) && URL.canParse(setting))) {
    throw new ForgeError(`muster.forge is not a web address. In the checkout, run ${SETTING}.`, null);
  }
  const url = GITHUB.test(parseRemote(remote.url).host) ? remote.url.trim() : rewritten(remote);
  const { host, path } = parseRemote(url);
  const parts = path
    .replace(/(\.git)?\/*$/i, '')
    .split('/')
    .filter(Boolean);
  const name = parts.slice(-2).join('/');
  const overHttp = /^https?:/i.test(url);
  const couldBeForge = /^\w[\w.-]*\/(?!\.+$)[\w.-]+$/.test(name) && (overHttp || parts.length === 2);
  if (!host || !couldBeForge) return null;

  const address =
    setting ?? (overHttp ? new URL(`/${parts.slice(0, -2).join('/')}`, url).href : await webOf(host, clues));
  const { origin, pathname, host: webHost } = new URL(address);
  const web = origin + pathname.replace(/\/+$/, '');
  if (GITHUB.test(webHost)) return { kind: 'github', web: 'https://github.com', name };
  if (GITHUB_TENANT.test(webHost) || (await clues.ghSignedIn(webHost))) return { kind: 'github', web, name };
  // A forge stays one, whatever answers in its place for a while.
  if (clues.earlier) return clues.earlier;

  try {
    const found = await probe(web);
    if (found) return { ...found, name };
  } catch (error) {
    if (!(error instanceof Unreachable) || overHttp) throw error;
    if (setting || !NO_WEB_SERVER.test(error.code) || (await clues.hasToken(webHost))) {
      throw new ForgeError(`${error.message} If this lasts, run ${SETTING}.`, error.retryAt, {
        cause: error,
      });
    }
    // A host that serves git but no web pages has no forge. One that serves neither is down.
    await clues.reachWithGit();
  }
  // A token is stored only for a forge. This one may be behind a sign-in page.
  if (setting || (await clues.hasToken(webHost)))
    throw new ForgeError(
      `${web} answers as neither GitHub nor Gitea. In the checkout, run ${SETTING}.`,
      soon(),
    );
  return null;
}

/** The URL after `url.BASE.insteadOf`, of which the longest match counts. */
function rewritten({ url, config }: Remote): string {
  const [rule] = subsections(config, 'url', 'insteadof')
    .filter(([, prefix]) => url.startsWith(prefix))
    .toSorted((a, b) => b[1].length - a[1].length);
  return (rule ? rule[0] + url.slice(rule[1].length) : url).trim();
}

/** A full name is kept, since the certificate is for it and not for the address that ssh is given. */
async function webOf(host: string, clues: Clues): Promise<string> {
  const real = GITHUB.test(host) ? host : await clues.sshHost(host);
  const web = `https://${GITHUB.test(real) || !host.includes('.') ? real : host}`;
  return URL.canParse(web) ? web : `https://${host}`;
}

/** Asks the host itself, without a token. */
async function probe(web: string): Promise<Omit<Found, 'name'> | null> {
  const get = async (route: string): Promise<Answer> => {
    const answer = await ask(web + route, { tail: true, timeoutMs: 20_000 });
    if (answer.status < 500 && answer.status !== 429) return answer;
    throw new ForgeError(`${new URL(web).host} answered ${answer.status}. Muster will try again.`, soon());
  };
  const version = await get('/api/v1/version');
  const secure = web.replace(/^http:/, 'https:');
  if (secure !== web && version.headers.get('location') === `${secure}/api/v1/version`) return probe(secure);
  // A Gitea that shows nothing to visitors says so in words of its own.
  const Gitea = z.union([
    z.strictObject({ version: z.string() }),
    z.object({ message: z.string().startsWith('Only signed in user') }),
  ]);
  if (Gitea.safeParse(parseJson(version.text)).success) return { kind: 'gitea', web };
  const { headers } = await get('/api/v3/meta');
  return headers.has('x-github-enterprise-version') || headers.has('x-github-request-id')
    ? { kind: 'github', web }
    : null;
}
