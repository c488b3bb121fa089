import { z } from 'zod';
import type { Check } from './checks.ts';
import { ForgeError, type MergeOutcome } from './forge.ts';
import type { Api } from './http.ts';
import type { CodeComment, Comment, ListedPull, PullReply, Review } from './replies.ts';

/** One repository on a forge that has an API. */
export interface Site {
  api: Api;
  /** `owner/name`. */
  name: string;
  /** Its route in the API. */
  repo: string;
  /** Its web page. */
  page: string;
  repository: string;
}

/** Whether a login may write to the repository. It remembers its answers, so it serves one look. */
export type Writers = (login: string) => Promise<boolean>;

/** Where GitHub and Gitea differ. */
export interface Dialect {
  kind: 'github' | 'gitea';
  approval: string;
  /** Among them are the branch's open pull requests and its latest closed ones. */
  candidates(branch: string): Promise<ListedPull[]>;
  pull(number: number): Promise<PullReply>;
  conflicts(pull: PullReply): Promise<boolean>;
  checks(commit: string): Promise<Check[]>;
  /** A pattern for each check that the branch requires. */
  required(base: string): Promise<RegExp[]>;
  comments(number: number): Promise<Comment[]>;
  reviews(number: number): Promise<Review[]>;
  codeComments(number: number, reviews: Review[]): Promise<CodeComment[]>;
  writers(): Writers;
  /** The end of the log at this path under the repository's page. Null if the path names none. */
  logAt(path: string): Promise<string> | null;
  /** Asks for the merge. Says what holds unless a fresh look at the pull request shows otherwise. */
  merge(pull: PullReply): Promise<MergeOutcome>;
}

export const Ignored = z.unknown();

export const inPath = (name: string): string => name.split('/').map(encodeURIComponent).join('/');

export const literal = (text: string): string => text.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');

export const refusedBy = ({ api }: Site, said: string): MergeOutcome => ({
  type: 'refused',
  reason:
    `${api.host} refused the merge${said && `: ${said.replace(/\.$/, '')}`}. ` +
    'Give the pull request what its base branch requires, or merge it there yourself.',
});

const MOST_PAGES = 50;

/** Every page, by number, so that no link is followed. Without `full`, only an empty page is the last. */
export async function allPages<T extends object>(
  api: Api,
  route: string,
  shape: z.ZodType<T[]>,
  full = 1,
): Promise<T[]> {
  // An entry that arrives meanwhile pushes another onto the next page, where it is seen again.
  const items = new Map<unknown, T>();
  for (let page = 1; page <= MOST_PAGES; page++) {
    const found = await api.get(`${route}&page=${page}`, shape);
    for (const item of found) items.set('id' in item ? item.id : item, item);
    if (found.length < full) return [...items.values()];
  }
  const what = route.split('?')[0];
  throw new ForgeError(
    `${what} has over ${MOST_PAGES} pages, more than Muster reads. A person must go on.`,
    null,
  );
}
