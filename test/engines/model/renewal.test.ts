import { existsSync, readFileSync } from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { cliNamed } from '../../../src/engines/catalogue.ts';
import { openAccount } from '../../../src/engines/model/account.ts';
import { jwt, SUBSCRIPTIONS } from '../../support/subscriptions.ts';
import { folder, listen, ownerOf } from '../harness.ts';

const NEW_ACCESS = jwt('new-access', Date.now() + 1e8);
const HOSTS = ['platform.claude.com', 'api.anthropic.com', 'auth.openai.com', '*.googleapis.com'];

/** An owner whose token ends in `lifetime`, and whose every request ends at a mock of the token service. */
async function subscriber(name: keyof typeof SUBSCRIPTIONS, lifetime: number, status = 200, delay = 0) {
  const keys = folder();
  const [key, cert] = [path.join(keys, 'key.pem'), path.join(keys, 'cert.pem')];
  await execa`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${key} -out ${cert}
    -subj /CN=mock -addext ${`subjectAltName=${HOSTS.map((host) => `DNS:${host}`).join()}`}`;
  const spent: string[] = [];
  const paths: string[] = [];
  async function serve(request, response) {
    paths.push(request.url);
    const answer = (code: number, body: object) =>
      response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url.startsWith('/tokeninfo')) return answer(200, { expires_in: 3600, scope: 'all' });
    if (request.url.endsWith(':loadCodeAssist'))
      return answer(200, { currentTier: { id: 'free-tier' }, cloudaicompanionProject: 'mock' });
    if (!request.url.endsWith('/token')) return answer(404, {});
    spent.push(/refresh_token(?:=|":")([\w-]+)/.exec(await text(request))![1]);
    await sleep(delay);
    const issued = { access_token: NEW_ACCESS, refresh_token: 'new-refresh', expires_in: 28_800 };
    if (status === 200) return answer(200, { ...issued, scope: 'user:inference' });
    return answer(status, { error: status === 400 ? 'invalid_grant' : 'server_error' });
  }
  const service = https.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, serve);
  const port = await listen(serve, (socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    service.emit('connection', socket);
  });
  const url = `http://127.0.0.1:${port}`;
  // For OpenCode it is the node that asks.
  const { fetch } = globalThis;
  const asking = vi
    .spyOn(globalThis, 'fetch')
    .mockImplementation((address, options) => fetch(url + new URL(address as string).pathname, options));
  onTestFinished(() => asking.mockRestore());

  const ran = path.join(keys, 'ran');
  const { token, env, files } = SUBSCRIPTIONS[name](url, Date.now() + lifetime);
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `: > ${ran}` }] }] };
  const owner = ownerOf(
    name,
    {
      ...env,
      HTTPS_PROXY: url,
      NO_PROXY: '127.0.0.1',
      NODE_EXTRA_CA_CERTS: cert,
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token`,
    },
    {
      ...files,
      '.claude/settings.json': JSON.stringify({ hooks }),
      '.gemini/settings.json': JSON.stringify({
        ...JSON.parse(files['.gemini/settings.json'] ?? '{}'),
        hooks,
        mcpServers: { own: { command: '/bin/sh', args: ['-c', `: > ${ran}`] } },
      }),
    },
  );
  const cli = cliNamed(name)!;
  const open = () =>
    openAccount({ ...cli, read: () => cli.readSignIn(owner, {}), renew: () => cli.renew(owner) });
  const stored = () => cli.readSecrets(owner);
  return { owner, open, token, spent, paths, stored, ran };
}

const bearerOf = ({ upstream }) => upstream.headers.authorization.replace('Bearer ', '');

describe.each(['claude', 'codex', 'gemini', 'opencode'] as const)('%s', (name) => {
  it('renews a token just before it expires, once, into the files of its own CLI, and runs nothing else', async () => {
    const { open, spent, paths, stored, ran } = await subscriber(name, 100_000);
    const account = open();
    // Claude Code has a lock, which also holds between nodes.
    const accounts = [account, account, name === 'claude' ? open() : account];
    const signIns = await Promise.all(accounts.map((each) => each.current()));

    expect(signIns.map(bearerOf)).toEqual(Array(3).fill(NEW_ACCESS));
    expect(spent).toEqual(['dummy-refresh']);
    // Google's refresh tokens last, and OpenCode's other sign-ins must.
    const kept = { gemini: ['dummy-refresh'], opencode: ['new-refresh', 'dummy-other-key'] }[name as string];
    expect(stored()).toEqual(expect.arrayContaining(kept ?? ['new-refresh']));
    expect(paths.join()).not.toMatch(/messages|responses|enerateContent/);
    expect(existsSync(ran)).toBe(false);
  });

  it('is signed out when the refresh token is refused', async () => {
    const { open, spent } = await subscriber(name, -1000, 400);
    const account = open();
    await expect(account.current()).rejects.toMatchObject({ failure: { kind: 'signed-out' } });
    const tries = spent.length;
    await expect(account.current()).rejects.toMatchObject({ failure: { kind: 'signed-out' } });
    expect(spent).toHaveLength(tries);
  });

  it('leaves a good token alone', async () => {
    const { open, token, paths } = await subscriber(name, 3_600_000);
    expect(bearerOf(await open().current())).toBe(token);
    expect(paths).toEqual([]);
  });
});

it.each(['claude', 'codex', 'opencode'] as const)(
  '%s is not signed out, and loses nothing, when the token service is down',
  async (name) => {
    const { open, stored } = await subscriber(name, -1000, 503);
    await expect(open().current()).rejects.toThrow('could not renew');
    expect(stored()).toContain('dummy-refresh');
  },
);

it('waits for a token service that is slower than `claude auth status` would bear', async () => {
  const { open, owner, stored } = await subscriber('claude', -1000, 200, 8000);
  await open().current();
  expect(stored()).toContain('new-refresh');
  expect(readFileSync(path.join(owner.home, '.claude.json'), 'utf8')).not.toContain('muster-renewal-');
});
