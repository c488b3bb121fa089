import { existsSync, readFileSync } from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { openAccount } from '../../../src/engines/claude/account.ts';
import { claudeOwner, folder, listen } from '../harness.ts';

/** An owner whose token ends in `lifetime`, and whose every HTTPS request ends at a mock of the token service. */
async function subscriber(lifetime: number, status = 200, delay = 0) {
  const keys = folder();
  const [key, cert] = [path.join(keys, 'key.pem'), path.join(keys, 'cert.pem')];
  await execa`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${key} -out ${cert}
    -subj /CN=mock -addext subjectAltName=DNS:platform.claude.com,DNS:api.anthropic.com`;
  const spent: string[] = [];
  const paths: string[] = [];
  const service = https.createServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    async (request, response) => {
      paths.push(request.url!);
      if (request.url !== '/v1/oauth/token') return void response.writeHead(404).end();
      spent.push((await json(request)).refresh_token);
      await sleep(delay);
      const issued = {
        access_token: 'new-access',
        refresh_token: 'new-refresh',
        expires_in: 28_800,
        scope: 'user:inference',
      };
      response.writeHead(status, { 'content-type': 'application/json' });
      response.end(
        JSON.stringify(
          status === 200 ? issued : { error: status === 400 ? 'invalid_grant' : 'server_error' },
        ),
      );
    },
  );
  const proxy = await listen(
    (_, response) => response.writeHead(404).end(),
    (socket) => {
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      service.emit('connection', socket);
    },
  );

  const hookRan = path.join(keys, 'hook-ran');
  const claudeAiOauth = {
    accessToken: 'old-access',
    refreshToken: 'old-refresh',
    expiresAt: Date.now() + lifetime,
    scopes: ['user:inference', 'user:profile'],
  };
  const owner = claudeOwner(
    { HTTPS_PROXY: `http://127.0.0.1:${proxy}`, NODE_EXTRA_CA_CERTS: cert },
    {
      '.claude/.credentials.json': JSON.stringify({ claudeAiOauth }),
      '.claude/settings.json': JSON.stringify({
        hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `: > ${hookRan}` }] }] },
      }),
    },
  );
  const stored = () => readFileSync(path.join(owner.home, '.claude/.credentials.json'), 'utf8');
  return { owner, spent, paths, stored, hookRan };
}

it("has the owner's CLI renew an expired token once, and keep the new refresh token", async () => {
  const { owner, spent, paths, stored, hookRan } = await subscriber(-1000);
  const [account, ofAnotherNode] = [openAccount(owner), openAccount(owner)];
  const signIns = await Promise.all([account.current(), account.current(), ofAnotherNode.current()]);

  expect(signIns.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill('Bearer new-access'));
  expect(spent).toEqual(['old-refresh']);
  expect(stored()).toContain('new-refresh');
  expect(paths.join()).not.toContain('messages');
  expect(existsSync(hookRan)).toBe(false);
  expect(readFileSync(path.join(owner.home, '.claude.json'), 'utf8')).not.toContain('muster-claude-');
});

it('waits for a token service that is slower than `claude auth status` would bear', async () => {
  const { owner, stored } = await subscriber(-1000, 200, 8000);
  await openAccount(owner).current();
  expect(stored()).toContain('new-refresh');
});

it('leaves a good token alone', async () => {
  const { owner, paths } = await subscriber(3_600_000);
  expect((await openAccount(owner).current()).headers.authorization).toBe('Bearer old-access');
  expect(paths).toEqual([]);
});

it('renews a token just before it expires', async () => {
  const { owner } = await subscriber(100_000);
  expect((await openAccount(owner).current()).headers.authorization).toBe('Bearer new-access');
});

it('is signed out when the refresh token is refused', async () => {
  const { owner } = await subscriber(-1000, 400);
  await expect(openAccount(owner).current()).rejects.toMatchObject({ failure: { kind: 'signed-out' } });
});

it('is not signed out, and loses nothing, when the token service is down', async () => {
  const { owner, stored } = await subscriber(-1000, 503);
  await expect(openAccount(owner).current()).rejects.toThrow('could not renew');
  expect(stored()).toContain('old-refresh');
});
