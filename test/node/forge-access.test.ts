import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { serve } from '../forges/loopback.ts';
import { aroundFetch, computer, failureOf, plainWorld } from '../forges/worlds.ts';
import { git } from '../support/repository.ts';

const REPOSITORY = { default_branch: 'main' };

function withRemote(url: string) {
  const on = computer();
  git(on.root, 'remote', 'add', 'origin', url);
  return on;
}

/** Stands in for the whole network, so that nothing leaves the test. Gives each request with its token. */
function network(answer: (route: string, token?: string) => Response) {
  const sent: string[] = [];
  aroundFetch(async (route, _, { headers }) => {
    sent.push([route, headers.authorization].filter(Boolean).join(' '));
    return answer(route, headers.authorization);
  });
  return sent;
}

const failing = (code: string) => () => {
  throw new TypeError('fetch failed', { cause: { code } });
};
const gitea = (route: string) =>
  Response.json(route.endsWith('/version') ? { version: '1.25.5' } : REPOSITORY);

describe('finding the forge', () => {
  it('finds none without a remote or a repository', async () => {
    const on = computer();
    expect(await on.start().forgeFor(on.folders)).toBeNull();
    expect(await on.start().forgeFor({ ...on.folders, repositories: [] })).toBeNull();
  });

  it.each([
    'https://member:password@GitHub.com/team/project/',
    'git@github.com:team/project.git',
    'ssh://git@ssh.github.com:443/team/project.git',
    'work:team/project',
    'short:project',
  ])('knows %s for GitHub without asking', async (url) => {
    const on = withRemote(url);
    git(on.root, 'config', 'url.https://github.com/team/.insteadOf', 'short:');
    on.program('ssh', '[ "$*" = "-G -- work" ] && echo "hostname github.com"');
    const sent = network(() => Response.json(REPOSITORY));
    const forge = await on.start((host) => `for-${host}`).forgeFor(on.folders);
    expect(forge).toMatchObject({ kind: 'github', repository: 'github.com/team/project' });
    await forge!.check();
    expect(sent).toEqual(['GET https://api.github.com/repos/team/project token for-github.com']);
  });

  it('takes a host that gh is signed in to for GitHub, but not on a token meant for another', async () => {
    const on = withRemote('git@code.example.com:team/project.git');
    on.program('gh', '[ -n "$GH_ENTERPRISE_TOKEN" ] && echo "$GH_ENTERPRISE_TOKEN"');
    on.ownerEnv.GH_ENTERPRISE_TOKEN = 'enterprise';
    const sent = network(gitea);
    expect((await on.start().forgeFor(on.folders))!.kind).toBe('gitea');
    on.ownerEnv.GH_HOST = 'code.example.com';
    await (await on.start().forgeFor(on.folders))!.check();
    expect(sent).toEqual([
      'GET https://code.example.com/api/v1/version',
      'GET https://code.example.com/api/v3/repos/team/project token enterprise',
    ]);
  });

  it('asks a host once and without a token, and remembers a forge', async () => {
    const on = withRemote('https://code.example.com:8443/git/team/project.git');
    const sent = network(() =>
      Response.json({ message: 'Only signed in user is allowed to call APIs.' }, { status: 403 }),
    );
    const forges = on.start(() => 'secret');
    const [first, second] = await Promise.all([1, 2].map(() => forges.forgeFor(on.folders)));
    expect(first).toBe(second);
    expect((await on.start().forgeFor(on.folders))!.kind).toBe('gitea');
    expect(sent).toEqual(['GET https://code.example.com:8443/git/api/v1/version']);
  });

  it('takes any other web server for plain git, once it answers', async () => {
    let status = 503;
    const { url } = await serve((_, response) => void response.writeHead(status).end('<html>'));
    const on = withRemote(`${url}/team/project.git`);
    const forges = on.start();
    expect((await failureOf(forges.forgeFor(on.folders))).retryAt).toBeGreaterThan(0);
    status = 200;
    expect((await failureOf(on.start(() => 'secret').forgeFor(on.folders))).message).toMatch(/neither/);
    expect((await forges.forgeFor(on.folders))!.kind).toBe('git');
  });

  it('takes a host with ssh alone for plain git, but not one that is down or may be a forge', async () => {
    const world = plainWorld();
    git(world.root, 'remote', 'set-url', 'origin', 'git@code.example.com:team/project.git');
    const find = (token: string | null = null) => world.start(() => token).forgeFor(world.folders);
    network(failing('ECONNREFUSED'));
    expect((await failureOf(find())).retryAt).toBeGreaterThan(0);
    world.program('ssh', `[ "$1" = -G ] || exec git upload-pack ${world.bare}`);
    expect((await find())!.kind).toBe('git');
    expect((await failureOf(find('secret'))).message).toContain('ECONNREFUSED');

    network(failing('DEPTH_ZERO_SELF_SIGNED_CERT'));
    expect((await failureOf(find())).message).toContain('git config muster.forge');
    git(world.root, 'config', 'muster.forge', 'git');
    expect((await find())!.kind).toBe('git');
  });

  it('goes where muster.forge says', async () => {
    const on = withRemote('git@code.example.com:team/project.git');
    const sent = network(gitea);
    git(on.root, 'config', 'muster.forge', 'gitea');
    expect((await failureOf(on.start().forgeFor(on.folders))).message).toMatch(/not a web address/);
    git(on.root, 'config', 'muster.forge', 'https://code.example.com:3000/');
    await (await on.start((host) => `for-${host}`).forgeFor(on.folders))!.check();
    expect(sent.at(-1)).toBe(
      'GET https://code.example.com:3000/api/v1/repos/team/project token for-code.example.com:3000',
    );
  });
});

describe('signing in', () => {
  it('says how, takes the token of gh, and asks once more when it is turned down', async () => {
    const on = withRemote('https://github.com/team/project');
    const sent = network((_, token) =>
      Response.json(REPOSITORY, { status: token === 'token gh-2' ? 200 : 401 }),
    );
    const forges = on.start();
    const forge = (await forges.forgeFor(on.folders))!;
    expect(await failureOf(forge.check())).toMatchObject({
      retryAt: null,
      message: expect.stringMatching(/muster node key set github.com.*standard input.*gh auth login/),
    });
    on.program('gh', 'echo "$*" >> "$HOME/asked"; echo "gh-$(grep -c . "$HOME/asked")"');
    await forge.check();
    await forge.check();
    expect(readFileSync(`${on.dir}/asked`, 'utf8')).toBe('auth token --hostname github.com\n'.repeat(2));
    expect(forges.secrets()).toEqual(['gh-1', 'gh-2']);
    expect(sent).toHaveLength(3);

    const stored = (await on.start(() => ' stored\r\n').forgeFor(on.folders))!;
    expect(await failureOf(stored.check())).toMatchObject({
      retryAt: null,
      message: expect.stringMatching(/not accept/),
    });
    expect(sent.slice(3)).toEqual([expect.stringMatching(/ token stored$/)]);
  });

  it.each([
    ['http://code.example.com/team/project', 'secret', /plain http/],
    ['https://code.example.com/team/project', 'sec\nret', /not a token/],
  ])('sends nothing to %s with %j', async (url, token, message) => {
    const on = withRemote(url);
    const sent = network(gitea);
    const forge = (await on.start(() => token).forgeFor(on.folders))!;
    expect((await failureOf(forge.check())).message).toMatch(message);
    expect(sent).toEqual([expect.stringMatching(/version$/)]);
  });
});

it.each([
  [/cannot read \(default_branch/, () => Response.json({ default_branch: 1 })],
  [/cannot read \(the whole/, () => new Response('<html>')],
  [
    /more than 16 MiB/,
    () => new Response(new ReadableStream({ pull: (to) => to.enqueue(new Uint8Array(2 ** 20)) })),
  ],
])('turns away a reply: %s', async (message, answer) => {
  const on = withRemote('https://github.com/team/project');
  network(answer);
  const forge = (await on.start(() => 'secret').forgeFor(on.folders))!;
  expect((await failureOf(forge.check())).message).toMatch(message);
});
