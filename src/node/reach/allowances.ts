// Checks and changes what the owner allows a project beyond its folders.

import net from 'node:net';
import path from 'node:path';
import { enclosingCheckout } from '../../git/locate.ts';
import { quietEnv, run } from '../../git/run.ts';
import type { Endpoint } from '../../system/outbound.ts';
import {
  type Allowance,
  type McpServer,
  type ProjectName,
  sameProject,
  ServerName,
} from '../reach-settings.ts';
import { SecretName, type Settings } from '../settings.ts';
import { type Places, realPlaces, whyNeverFolder } from '../workspaces/grants.ts';
import { real, shellWord } from '../workspaces/paths.ts';
import { readAllowedFile } from './files.ts';

type Allowed = Omit<Allowance, keyof ProjectName>;

/** The sandbox sets these itself. */
const RESERVED = /^(PATH|HOME|TMPDIR|USER|LOGNAME|(HTTPS?|NO|ALL)_PROXY)$/i;

export const allowCommand = (
  { channel, tag }: ProjectName,
  kind: 'host' | 'env' | 'file',
  what: string,
): string => `muster node allow ${channel} ${tag} --${kind} ${shellWord(what)}`;

/** For what the proxy refused. Null for a link-local address: there a cloud hands out this computer's own rights. */
export const hostAdvice = (project: ProjectName, target: string, reason: string): string | null =>
  reason.includes('(linkLocal)') ? null : allowCommand(project, 'host', target);

export const showHost = ({ host, port }: Endpoint): string =>
  `${host.includes(':') ? `[${host}]` : host}:${port}`;

/** From `HOST:PORT`, or from a URL. What was typed is not repeated, since a URL may hold a password. */
export function readHost(typed: string): Endpoint {
  const text = typed.trim();
  const scheme = /^([a-z][\w+]*):\/\//i.exec(text)?.[1]?.toLowerCase() ?? '';
  const authority = text
    .replace(/^.*?:\/\//, '')
    .replace(/[/?#].*/, '')
    .replace(/.*@/, '');
  const port = Number(/:(\d+)$/.exec(authority)?.[1] ?? { http: 80, https: 443 }[scheme]);
  const host = URL.parse(`http://${authority}`)?.hostname.replace(/^\[|\]$/g, '') ?? '';
  if (port > 0 && (net.isIP(host) || /^[\w-]+(\.[\w-]+)*$/.test(host))) return { host, port };
  throw new Error('A host is one name or address with its port, such as localhost:5432 or [fd00::1]:443.');
}

export function readVariable(typed: string): string {
  const name = SecretName.safeParse(typed).data;
  if (!name)
    throw new Error(
      "Give only a variable's name, such as NPM_TOKEN. `muster node key set NAME` stores its value.",
    );
  if (RESERVED.test(name)) throw new Error(`The sandbox sets ${name} itself.`);
  return name;
}

/** The real path of a file that git ignores in one of the owner's checkouts. `file` is absolute. */
export async function checkFile(file: string, places: Places): Promise<string> {
  const dir = real(path.dirname(file)) ?? path.dirname(file);
  const found = path.join(dir, path.basename(file));
  readAllowedFile(found);
  if (/\p{Cc}/u.test(found)) throw new Error("A file's path is one line, without control characters.");
  const why = whyNeverFolder(dir, realPlaces(places));
  if (why) throw new Error(`No file of ${dir} can be allowed: ${why}.`);
  if (!enclosingCheckout(dir))
    throw new Error(`${found} is in no checkout. Sessions already see all files of a folder without git.`);
  const git = { dir, env: quietEnv(process.env) };
  if (!(await run(git, ['check-ignore', '--', `./${path.basename(found)}`], { accept: [1] })))
    throw new Error(
      `Git does not ignore ${found}. Commit it, or take it out of git and add it to .gitignore.`,
    );
  return found;
}

export const allowanceOf = ({ allowances }: Settings, { channel, tag }: ProjectName): Allowance =>
  allowances.find((each) => sameProject(each, { channel, tag })) ?? {
    channel,
    tag,
    hosts: [],
    env: [],
    files: [],
    mcp: [],
  };

export const isDeploySecret = ({ targets }: Settings, name: string): boolean =>
  targets.some(({ secrets }) => secrets.includes(name));

/** Each thing as the option that names it. */
export const itemsOf = ({ hosts, env, files, mcp }: Allowed): [kind: string, what: string][] =>
  Object.entries({ host: hosts.map(showHost), env, file: files, mcp }).flatMap(([kind, all]) =>
    all.map((what): [string, string] => [kind, what]),
  );

function changed(
  settings: Settings,
  project: ProjectName,
  given: Allowed,
  combine: <Item>(had: Item[], given: Item[]) => Item[],
): Pick<Settings, 'allowances'> {
  const had = allowanceOf(settings, project);
  const now = {
    ...had,
    hosts: combine(had.hosts, given.hosts),
    env: combine(had.env, given.env),
    files: combine(had.files, given.files),
    mcp: combine(had.mcp, given.mcp),
  };
  const others = settings.allowances.filter((each) => each !== had);
  return { allowances: itemsOf(now).length > 0 ? [...others, now] : others };
}

const same = (one: unknown) => (other: unknown) => JSON.stringify(one) === JSON.stringify(other);

/** `more` comes from `readHost`, `readVariable` and `checkFile`. */
export function withAllowed(
  settings: Settings,
  project: ProjectName,
  more: Allowed,
): Pick<Settings, 'allowances'> {
  const secret = more.env.find((name) => isDeploySecret(settings, name));
  if (secret) throw new Error(`${secret} is a deploy target's secret, which no session gets.`);
  const unknown = more.mcp.find((name) => !settings.mcpServers.some((server) => server.name === name));
  if (unknown)
    throw new Error(`This computer has no MCP server ${unknown}. Define it with \`muster node mcp add\`.`);
  return changed(settings, project, more, (had, given) =>
    [...had, ...given].filter((item, index, all) => all.findIndex(same(item)) === index),
  );
}

/** Without `less`, takes back everything. */
export function withoutAllowed(
  settings: Settings,
  project: ProjectName,
  less?: Allowed,
): Pick<Settings, 'allowances'> {
  const had = allowanceOf(settings, project);
  const name = `#${project.channel} [${project.tag}]`;
  if (itemsOf(had).length === 0) throw new Error(`Nothing more is allowed to ${name}.`);
  const absent = itemsOf(less ?? had).find((item) => !itemsOf(had).some(same(item)));
  if (absent) throw new Error(`${absent[1]} is not allowed to ${name}. See \`muster node allow\`.`);
  return changed(settings, project, less ?? had, (all, given) =>
    all.filter((item) => !given.some(same(item))),
  );
}

interface TypedServer {
  name: string;
  command: string[];
  url?: string;
  secrets: string[];
}

export function readServer({ command, url, ...typed }: TypedServer): McpServer {
  const { data: name, error } = ServerName.safeParse(typed.name);
  if (!name) throw new Error(error?.issues[0]?.message);
  const secrets = typed.secrets.map(readVariable);
  if (Boolean(command[0]?.trim()) === (url !== undefined))
    throw new Error('An MCP server has either a URL or a command.');
  if (url === undefined) return { name, command, secrets };
  const address = URL.parse(url.trim());
  if (!address || !/^https?:$/.test(address.protocol))
    throw new Error("An MCP server's URL begins with https:// or http://.");
  if (address.username || address.password)
    throw new Error('Leave the credentials out of the URL, and name a secret.');
  if (secrets.length > 1) throw new Error('A server with a URL takes one secret, its bearer token.');
  return { name, url: address.href, secret: secrets[0] ?? null };
}

export const withServer = ({ mcpServers }: Settings, server: McpServer): Pick<Settings, 'mcpServers'> => ({
  mcpServers: [...mcpServers.filter(({ name }) => name !== server.name), server],
});

/** No project keeps it, so that a later server of that name is allowed to nobody. */
export function withoutServer(settings: Settings, name: string): Pick<Settings, 'mcpServers' | 'allowances'> {
  const mcpServers = settings.mcpServers.filter((server) => server.name !== name);
  if (mcpServers.length === settings.mcpServers.length)
    throw new Error(`This computer has no MCP server ${name}. See \`muster node mcp list\`.`);
  const allowances = settings.allowances
    .map((each) => ({ ...each, mcp: each.mcp.filter((other) => other !== name) }))
    .filter((each) => itemsOf(each).length > 0);
  return { mcpServers, allowances };
}
