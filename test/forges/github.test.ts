import { describe, expect, it } from 'vitest';
import { everyForge, hostedForge } from './contract.ts';
import { operation } from './github-description.ts';
import { serve } from './loopback.ts';
import { failureOf, githubWorld, jumpTo } from './worlds.ts';

async function watched() {
  const world = await githubWorld();
  return { world, ...world.github, ...(await world.opened()) };
}

describe('a fake GitHub', () => {
  everyForge('github', githubWorld);
  hostedForge(githubWorld);

  it("is held to GitHub's description", () => {
    const create = operation('POST', '/repos/{owner}/{repo}/pulls');
    expect(() => create.checkRequest([], { head: 'a' })).toThrow(/base/);
    expect(() => create.checkRequest([], { head: 'a', base: 'b', colour: 'red' })).toThrow(/colour/);
    expect(() => create.checkRequest([['limit', '1']], { head: 'a', base: 'b' })).toThrow(/limit/);
    expect(() => create.reply(201, { state: 'merged' })).toThrow(/state/);
    expect(() => create.reply(200, {})).toThrow(/never answers/);
  });

  it('spends nothing on an idle poll, and still sees a comment that begins a new page', async () => {
    const { forge, pull, state, add } = await watched();
    for (let index = 0; index < 100; index++) add.comment('maintainer', `Point ${index}`);
    const first = await forge.inspect(pull, []);
    state.requests.length = 0;
    expect(await forge.inspect(pull, [])).toEqual(first);
    expect(new Set(state.requests.map(({ status }) => status))).toEqual(new Set([304]));
    add.review('maintainer', 'CHANGES_REQUESTED', '');
    add.review('maintainer', 'DISMISSED', 'Withdrawn.');
    add.comment('review[bot]', 'One more.');
    const { feedback } = await forge.inspect(pull, ['Review']);
    expect(feedback.slice(99).map(({ text }) => text)).toEqual([
      'Point 99',
      'Changes are requested.',
      'One more.',
    ]);
  });

  const NOW = Date.parse('2030-01-01T00:00:00Z');
  // The forge's clock is an hour behind.
  const spent = {
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': `${NOW / 1000 - 3000}`,
    date: new Date(NOW - 3_600_000).toUTCString(),
  };
  it.each([
    [403, 'API rate limit exceeded', spent, [600, 600]],
    [429, 'Slow down', { 'retry-after': '90' }, [90, 90]],
    [403, 'You have exceeded a secondary rate limit', {}, [60, 120]],
    [502, 'Bad gateway', {}, [5, 10]],
  ])('sends nothing for a while after %i %s', async (status, message, headers, waits) => {
    const { forge, pull, state, add } = await watched();
    add.comment('maintainer', 'Rename it.');
    state.intercept = (route) => (route.endsWith('/permission') ? [status, { message }, headers] : undefined);
    jumpTo(NOW);
    for (const wait of waits) {
      const { retryAt, message: shown } = await failureOf(forge.inspect(pull, []));
      expect(retryAt).toBe(Date.now() + wait * 1000);
      expect(shown).toMatch(status === 502 ? /trouble/ : /rate limit/);
      state.requests.length = 0;
      jumpTo(retryAt! - 1);
      expect((await failureOf(forge.comment(pull, 'key', 'Text'))).retryAt).toBe(retryAt);
      expect(state.requests).toEqual([]);
      jumpTo(retryAt!);
    }
    state.intercept = null;
    expect((await forge.inspect(pull, [])).feedback).toHaveLength(1);
  });

  it('names the version of the API that it reads, and the kind of token that sees no checks', async () => {
    const { forge, pull, state } = await watched();
    const message = 'Resource not accessible by personal access token';
    state.requests.length = 0;
    state.intercept = (route) => (route.endsWith('/check-runs') ? [403, { message }] : undefined);
    expect((await failureOf(forge.inspect(pull, []))).message).toMatch(/fine-grained.*classic.*key set/);
    expect(new Set(state.requests.map(({ headers }) => headers['x-github-api-version']))).toEqual(
      new Set(['2022-11-28']),
    );
  });

  it('does not repeat a write that failed', async () => {
    const { forge, pull, state } = await watched();
    state.intercept = (route) => (route.startsWith('POST') ? [502, { message: 'Bad gateway' }] : undefined);
    await failureOf(forge.comment(pull, 'key', 'Text'));
    expect(state.requests.filter(({ status }) => status === 502)).toHaveLength(1);
  });

  it("gives the end of a job's log, and keeps the token from every link", async () => {
    const { world, forge, pull, state, add, url } = await watched();
    const seen: unknown[] = [];
    const store = await serve((request, response) => {
      seen.push([request.url, request.headers.authorization]);
      response.end(`${'é line\n'.repeat(300_000)}expected 2, got 3`);
    });
    state.logLink = `${store.url}/log`;
    const run = { head_sha: world.head, conclusion: 'failure', details_url: `${store.url}/page` };
    add.run({ ...run, name: 'test', conclusion: 'cancelled' });
    add.run({ ...run, name: 'test', app: { slug: 'github-actions' } });
    add.run({ ...run, name: 'outside', output: { summary: 'Two tests failed.' } });
    const { failed } = await forge.inspect(pull, []);
    expect(failed.map(({ name }) => name)).toEqual(['test', 'outside']);
    const log = await failed[0].log();
    expect(log).toMatch(/é line\nexpected 2, got 3$/);
    expect(Buffer.byteLength(log)).toBeLessThanOrEqual(16 * 1024);
    expect(await failed[1].log()).toContain('Two tests failed.');
    expect(seen).toEqual([['/log', undefined]]);
    expect(await forge.read(`${url}/author/project/actions/runs/1/job/2`)).toBe(log);

    state.intercept = () => [301, undefined, { location: store.url }];
    expect((await failureOf(forge.status(pull))).message).toMatch(/has moved/);
    expect(seen).toHaveLength(2);
    state.intercept = () => [404, { message: 'Nothing for ghp_watcher' }];
    expect(await failed[0].log()).toMatch(/could not be read.*Nothing for \*\*\*/);
  });

  it('waits for a running check, and for one that a ruleset requires', async () => {
    const { world, forge, pull, state, add } = await watched();
    const checks = async () => (await forge.inspect(pull, [])).checks;
    add.run({ head_sha: world.head, name: 'lint', status: 'in_progress' });
    expect(await checks()).toBe('pending');
    Object.assign(state.runs[0], { status: 'completed', conclusion: 'neutral' });
    expect(await checks()).toBe('passed');
    state.rules.push({
      type: 'required_status_checks',
      parameters: { required_status_checks: [{ context: 'test' }] },
    });
    expect(await checks()).toBe('pending');
    add.status(world.head, 'test', 'a new word');
    expect(await checks()).toBe('pending');
  });

  it('merges on a server without merge-async, by a method that is allowed', async () => {
    const { world, forge, pull, state } = await watched();
    Object.assign(state, {
      mergesAsync: false,
      needsApproval: true,
      repository: { allow_squash_merge: false },
    });
    state.rules.push({ type: 'required_linear_history' });
    expect(await forge.merge(pull, world.head)).toMatchObject({
      reason: expect.stringContaining('approving review'),
    });
    state.needsApproval = false;
    expect(await forge.merge(pull, world.head)).toEqual({ type: 'merged', commit: world.base() });
    expect(state.requests.at(-1)!.body).toEqual({ sha: world.head, merge_method: 'rebase' });
  });

  it('asks a queue once a minute, and gives up on one that throws the pull request out', async () => {
    const { world, forge, pull, state } = await watched();
    state.mergeResult = 'enqueued';
    for (const seconds of [0, 59, 61, 62]) {
      jumpTo(NOW + seconds * 1000);
      expect(await forge.merge(pull, world.head)).toEqual({ type: 'queued' });
    }
    expect(state.requests.filter(({ route }) => route.startsWith('PUT'))).toHaveLength(2);
    state.isQueued = false;
    jumpTo(NOW + 200_000);
    expect(await forge.merge(pull, world.head)).toMatchObject({ reason: expect.stringContaining('queue') });
  });

  it('learns that a slow merge has failed', async () => {
    const { world, forge, pull, state } = await watched();
    state.mergeResult = 'pending';
    expect(await forge.merge(pull, world.head)).toEqual({ type: 'not-yet' });
    Object.assign(state, { mergeResult: null, needsApproval: true, requests: [] });
    expect(await forge.merge(pull, world.head)).toMatchObject({ type: 'refused' });
    expect(state.requests.filter(({ route }) => route.startsWith('PUT'))).toEqual([]);
  });

  it('merges neither the rest of a stack nor into another base', async () => {
    const { world, forge, pull, state } = await watched();
    state.pulls[0].stack = { position: 2 };
    expect(await forge.merge(pull, world.head)).toMatchObject({ reason: expect.stringContaining('stack') });
    world.push('main:release');
    state.pulls[0].base.ref = 'release';
    expect(await forge.merge(pull, world.head)).toMatchObject({ reason: expect.stringContaining('release') });
  });

  it("does not take a fork's branch of the same name for its own", async () => {
    const world = await githubWorld();
    world.github.add.pull('stranger', { head: world.request.branch, base: 'main', title: 'Mine' }, 2);
    expect((await world.opened()).pull.number).toBe(2);
  });
});
