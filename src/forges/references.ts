import { logOf } from './checks.ts';
import { type Dialect, literal, type Site } from './dialect.ts';
import { nullOn } from './http.ts';
import { remarksOn } from './remarks.ts';
import { Issue, ListedPull, listOf, Repository } from './replies.ts';
import { beginning, logTail, oneLine, READ_BYTES } from './text.ts';

const FORMS =
  'Give the number or URL of an issue or a pull request, or the name of a check, alone or as "#12 NAME".';
const NUMBERED = /^(?:(?:issue|pr|pull request|pull)\s*)?#?(\d{1,9})(?:\s+(.+))?$/i;
/** How many of the newest pull requests are searched for a check that is given by name alone. */
const RECENT = 5;

/** Nothing of a reference reaches the forge but a number, so no other repository can be read. */
export async function readReference(site: Site, dialect: Dialect, typed: string): Promise<string> {
  const reference = oneLine(typed, 2048).replace(new RegExp(`^${literal(site.name)}(?=#)`, 'i'), '');
  const text = await resolve(site, dialect, reference).catch(nullOn(404, 410));
  return beginning(text ?? `${site.name} has nothing by the name ${reference}. ${FORMS}`, READ_BYTES);
}

async function resolve(site: Site, dialect: Dialect, reference: string): Promise<string | null> {
  if (/^https?:\/\//i.test(reference)) {
    const page = `${site.page}/`.toLowerCase();
    if (!reference.toLowerCase().startsWith(page)) return `Only ${site.page} can be read here. ${FORMS}`;
    const path = reference.slice(page.length);
    const number = /^(?:issues|pulls?)\/(\d{1,9})\b/.exec(path)?.[1];
    if (number) return readIssue(site, dialect, Number(number));
    const log = await dialect.logAt(path);
    return log === null ? null : logTail(log);
  }
  const [, number, check] = NUMBERED.exec(reference) ?? [];
  if (!number) return readCheck(dialect, reference, await recentHeads(site));
  if (!check) return readIssue(site, dialect, Number(number));
  return readCheck(dialect, check, [[`#${number}`, (await dialect.pull(Number(number))).head.sha]]);
}

type Head = readonly [label: string, revision: string];

async function recentHeads({ api, repo }: Site): Promise<Head[]> {
  const { default_branch: base } = await api.get(repo, Repository);
  const pulls = await api.get(`${repo}/pulls?state=open`, listOf(ListedPull));
  return [[base, base], ...pulls.slice(0, RECENT).map(({ number, head }): Head => [`#${number}`, head.sha])];
}

/** The first run of it that failed, else the first. */
async function readCheck(dialect: Dialect, name: string, heads: readonly Head[]): Promise<string | null> {
  const runs = [];
  for (const [label, revision] of heads) {
    const named = (await dialect.checks(revision)).filter(
      (check) => check.name.toLowerCase() === name.toLowerCase(),
    );
    runs.push(...named.map((check) => ({ label, check })));
  }
  const run = runs.find(({ check }) => check.state === 'failed') ?? runs[0];
  return run
    ? `Check ${run.check.name} on ${run.label}: ${run.check.state}\n\n${await logOf(run.check)}`
    : null;
}

async function readIssue({ api, repo }: Site, dialect: Dialect, number: number): Promise<string> {
  const issue = await api.get(`${repo}/issues/${number}`, Issue);
  const pull = issue.pull_request ? await dialect.pull(number) : null;
  const state = pull?.merged ? 'merged' : issue.state;
  const lines = [`${pull ? 'Pull request' : 'Issue'} #${number} by ${issue.user} (${state}): ${issue.title}`];
  if (pull) {
    lines.push(`From ${pull.head.ref} at ${pull.head.sha} into ${pull.base.ref}`);
    for (const check of await dialect.checks(pull.head.sha))
      lines.push(`Check ${check.name}: ${check.state}`);
  }
  // Quoted, so that no text can pass for another person's comment.
  const quoted = (text: string) => text.replaceAll(/^/gm, '> ');
  lines.push('', quoted(beginning(issue.body.replaceAll('\r\n', '\n'), READ_BYTES / 2)));
  for (const { author, place, text } of await remarksOn(dialect, number, pull !== null)) {
    lines.push('', `${author}${place ? ` on ${place}` : ''}:`, quoted(text.replaceAll('\r\n', '\n')));
  }
  return lines.join('\n');
}
