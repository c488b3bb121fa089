import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { endWithThisProcess } from '../../src/git/reaper.ts';
import { sparePorts } from '../../src/system/ports.ts';
import { giteaPath } from '../tools/gitea.ts';

/** `author` owns every repository, `watcher` and `maintainer` may write, `reader` may read. */
const RIGHTS = { watcher: 'write', maintainer: 'write', reader: 'read' };
const USERS = ['author', 'watcher', 'maintainer', 'reader', 'stranger'] as const;
export type User = (typeof USERS)[number];

/** Admins may lower it, and tests of paging then need fewer items. */
export const PAGE_SIZE = 10;

const NOBODY = 65534;
const PASSWORD = 'only-for-tests';

const settings = (port: number, hooks: string) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[indexer]
ISSUE_INDEXER_TYPE = db
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[git.config]
receive.autogc = false
maintenance.auto = false
core.hooksPath = ${hooks}
[api]
MAX_RESPONSE_ITEMS = ${PAGE_SIZE}
[log]
LEVEL = Warn
`;

export type Gitea = Awaited<ReturnType<typeof startGitea>>;
export type GiteaRepository = Awaited<ReturnType<Gitea['createRepository']>>;

/** A real Gitea on loopback, of which `stop` leaves nothing. */
export async function startGitea() {
  if (!existsSync(giteaPath())) {
    throw new Error(
      'The tests need Gitea, which is missing. Run them with "npm test", which fetches it from conda-forge, ' +
        'or set MUSTER_TEST_GITEA to the program.',
    );
  }
  const dir = mkdtempSync(path.join(tmpdir(), 'muster-gitea-'));
  const [port] = await sparePorts(1);
  const host = `127.0.0.1:${port}`;
  const url = `http://${host}`;
  const config = path.join(dir, 'app.ini');
  const hooks = path.join(dir, 'hooks');
  writeFileSync(config, settings(port, hooks));

  // Gitea refuses to run as root, and nobody else can see into root's cache.
  const root = process.getuid?.() === 0;
  const program = root ? path.join(dir, 'gitea') : giteaPath();
  if (root) {
    copyFileSync(giteaPath(), program);
    for (const file of [dir, config]) chownSync(file, NOBODY, NOBODY);
  }
  const options = {
    cwd: dir,
    // Each git hook starts the program anew, and half of such a start would go on collecting garbage.
    env: { HOME: dir, USER: 'muster', PATH: process.env.PATH, GOGC: 'off', GOMEMLIMIT: '768MiB' },
    ...(root && { uid: NOBODY, gid: NOBODY }),
  };
  const place = ['--work-path', dir, '--config', config];
  // Gitea's own hooks, without the starts of it that would do nothing: for its internal pushes, and for `update`,
  // which only guards refs/pull.
  mkdirSync(hooks);
  for (const name of ['pre-receive', 'post-receive']) {
    const call = [program, ...place, 'hook', name].map((word) => `'${word}'`).join(' ');
    const script = `#!/bin/sh\n[ "$GITEA_INTERNAL_PUSH" = true ] || exec ${call}\n`;
    writeFileSync(path.join(hooks, name), script, { mode: 0o755 });
  }
  const command = (...args: string[]) => promisify(execFile)(program, [...place, ...args], options);
  const account = (username: string) => ({ username, email: `${username}@example.com`, password: PASSWORD });

  await command('migrate');
  const admin = Object.entries(account('operator')).map(([name, value]) => `--${name}=${value}`);
  await command('admin', 'user', 'create', '--admin', '--must-change-password=false', ...admin);
  const server = spawn(program, [...place, 'web'], { ...options, detached: true });
  const closed = once(server, 'exit').then(endWithThisProcess(server.pid!));
  let log = '';
  for (const output of [server.stdout, server.stderr]) output.on('data', (chunk) => (log += chunk));

  async function stop() {
    if (server.exitCode === null && !server.signalCode) process.kill(-server.pid!, 'SIGKILL');
    await closed;
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }

  async function send(authorization: string, method: string, route: string, body?: unknown): Promise<any> {
    const response = await fetch(`${url}/api/v1${route}`, {
      method,
      headers: { authorization, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : null;
  }

  const basic = (user: string) => `Basic ${btoa(`${user}:${PASSWORD}`)}`;
  const tokens = {} as Record<User, string>;
  try {
    await vi.waitFor(() => send('', 'GET', '/version'), { timeout: 60_000, interval: 100 });
    for (const user of USERS) {
      await send(basic('operator'), 'POST', '/admin/users', {
        ...account(user),
        must_change_password: false,
      });
      const scopes = ['write:repository', 'write:issue', 'write:user', 'write:organization'];
      tokens[user] = (
        await send(basic(user), 'POST', `/users/${user}/tokens`, { name: 'test', scopes })
      ).sha1;
    }
  } catch (cause) {
    await stop();
    throw new Error(`Gitea did not start:\n${log}`, { cause });
  }

  /** Calls a route under `/api/v1`, and throws unless it succeeds. */
  const api = (user: User, method: string, route: string, body?: unknown) =>
    send(`token ${tokens[user]}`, method, route, body);

  /** A public repository. It is empty, unless `main` is to begin with a README. */
  async function createRepository({ name = `project-${randomUUID().slice(0, 8)}`, readme = false } = {}) {
    await api('author', 'POST', '/user/repos', { name, auto_init: readme, default_branch: 'main' });
    /** Calls a route under the repository's own. */
    const call = (user: User, method: string, route: string, body?: unknown) =>
      api(user, method, `/repos/author/${name}${route}`, body);
    for (const [user, permission] of Object.entries(RIGHTS)) {
      await call('author', 'PUT', `/collaborators/${user}`, { permission });
    }
    return {
      name,
      url: `${url}/author/${name}.git`,
      /** The URL with which git can push as that user. */
      urlFor: (user: User) => `http://${user}:${tokens[user]}@${host}/author/${name}.git`,
      api: call,
      /** Stands in for CI. */
      setStatus: (commit: string, context: string, state: string, description = '') =>
        call('maintainer', 'POST', `/statuses/${commit}`, { context, state, description }),
      comment: (user: User, number: number, body: string) =>
        call(user, 'POST', `/issues/${number}/comments`, { body }),
      comments: (number: number) => call('author', 'GET', `/issues/${number}/comments`),
      reviews: (number: number) => call('author', 'GET', `/pulls/${number}/reviews`),
      pulls: () => call('author', 'GET', '/pulls?state=all'),
    };
  }

  return { url, host, tokens, api, createRepository, stop };
}
