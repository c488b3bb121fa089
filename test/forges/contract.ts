// What every forge promises, and what those with an API promise besides.

import { expect, it } from 'vitest';
import type { Forge } from '../../src/forges/forge.ts';
import { Pull } from '../../src/protocol/pull.ts';
import { git } from '../support/repository.ts';
import {
  aroundFetch,
  BRANCH,
  eventually,
  failureOf,
  type giteaWorld,
  type githubWorld,
  type plainWorld,
} from './worlds.ts';

type Hosted = Awaited<ReturnType<typeof giteaWorld | typeof githubWorld>>;
type World = Hosted | ReturnType<typeof plainWorld>;

export const mergeWhenReady = (forge: Forge, pull: Pull, commit: string) =>
  eventually(async () => {
    const outcome = await forge.merge(pull, commit);
    expect(outcome.type).not.toBe('not-yet');
    return outcome;
  });

export function everyForge(kind: Pull['forge'], create: () => World | Promise<World>) {
  it('opens once and merges once, however often it is asked', async () => {
    const world = await create();
    const { forge, pull } = await world.opened();
    await forge.check();
    expect(Pull.parse(pull)).toMatchObject({ forge: kind, repository: forge.repository, branch: BRANCH });
    expect(await forge.open(world.request)).toEqual(pull);
    const before = world.commit('main', { 'other.txt': 'more\n' });
    expect(await forge.inspect(pull, [])).toEqual({
      state: 'open',
      head: world.head,
      mergedAs: null,
      closedBecause: null,
      checks: 'none',
      failed: [],
      conflict: false,
      feedback: [],
    });

    const outcome = await mergeWhenReady(forge, pull, world.head);
    const commit = world.base();
    expect(outcome).toEqual({ type: 'merged', commit });
    expect(git(world.root, 'log', '-1', '--format=%P', commit)).toBe(`${before} ${world.head}`);

    const restarted = await world.forgeAs('maintainer');
    expect(await restarted.merge(pull, world.head)).toEqual(outcome);
    expect(await restarted.open(world.request)).toEqual(pull);
    expect(world.base()).toBe(commit);
    world.push(`:${BRANCH}`);
    expect(await restarted.status(pull)).toEqual({
      state: 'merged',
      head: world.head,
      mergedAs: commit,
      closedBecause: null,
    });
  });

  it('merges once when the answer is lost', async () => {
    const world = await create();
    const { forge, pull } = await world.opened();
    const before = world.commit('main', { 'other.txt': 'more\n' });
    world.loseAnswer();
    const outcome = await mergeWhenReady(forge, pull, world.head);
    expect(outcome).toEqual({ type: 'merged', commit: world.base() });
    expect(git(world.root, 'rev-parse', `${world.base()}^`)).toBe(before);
  });

  it('does not merge a head that has moved since the review', async () => {
    const world = await create();
    const { forge, pull } = await world.opened();
    const before = world.base();
    const later = world.commit(BRANCH, { 'login.txt': 'unreviewed\n' });
    expect(await mergeWhenReady(forge, pull, world.head)).toEqual({ type: 'head-moved' });
    expect(world.base()).toBe(before);
    expect((await forge.status(pull)).head).toBe(later);
    expect(await mergeWhenReady(forge, pull, later)).toMatchObject({ type: 'merged' });
  });

  it('finds a conflict, and refuses to merge it', async () => {
    const world = await create();
    const { forge, pull } = await world.opened();
    const before = world.commit('main', { 'login.txt': 'otherwise\n' });
    await eventually(async () => expect((await forge.inspect(pull, [])).conflict).toBe(true));
    expect(await forge.merge(pull, world.head)).toEqual({
      type: 'refused',
      reason: expect.stringMatching(/conflicts with main/),
    });
    expect(world.base()).toBe(before);
  });

  it('says what to do about a protected base, and about a deleted branch', async () => {
    const world = await create();
    const { forge, pull } = await world.opened();
    const before = world.base();
    await world.protect();
    expect(await mergeWhenReady(forge, pull, world.head)).toEqual({
      type: 'refused',
      reason: expect.stringMatching(/(protected|approv).* merge /),
    });
    expect(world.base()).toBe(before);

    if ('hook' in world) world.hook('pre-receive', 'exit 0');
    world.push(`:${BRANCH}`);
    const closedBecause = expect.stringContaining(`${BRANCH} was deleted`);
    await eventually(async () =>
      expect(await forge.inspect(pull, [])).toMatchObject({ state: 'closed', closedBecause }),
    );
    expect(await forge.merge(pull, world.head)).toEqual({ type: 'refused', reason: closedBecause });
  });
}

export function hostedForge(create: () => Promise<Hosted>) {
  it('opens, comments and approves once, also when the answer is lost', async () => {
    const world = await create();
    const afterLoss = async (user: 'author' | 'watcher', effect: (forge: Forge) => Promise<unknown>) => {
      world.loseAnswer();
      expect((await failureOf(effect(await world.forgeAs(user)))).retryAt).toBeGreaterThan(0);
      await effect(await world.forgeAs(user));
    };
    await afterLoss('author', (forge) => forge.open(world.request));
    const { forge, pull } = await world.opened();
    await afterLoss('watcher', (again) => again.comment(pull, 'verdict', 'Looks right.'));
    await afterLoss('watcher', (again) => again.approve(pull, world.head, 'Approved by build.'));
    await (await world.forgeAs('maintainer')).comment(pull, 'verdict', 'Looks right, in other words.');
    await Promise.all([1, 2].map(() => forge.comment(pull, 'round', 'Fixed.')));

    expect(await world.pulls()).toHaveLength(1);
    expect((await world.comments()).map(({ body }: any) => body.split('\n')[1])).toEqual([
      'Looks right.',
      'Fixed.',
    ]);
    expect(await world.reviews()).toMatchObject([{ state: 'APPROVED', commit_id: world.head }]);
    expect((await forge.inspect(pull, [])).feedback).toEqual([]);
  });

  it('takes the pull request that another opened a moment before', async () => {
    const world = await create();
    let raced = false;
    aroundFetch(async (route, send) => {
      if (route.startsWith('POST') && !raced) {
        raced = true;
        await (await world.forgeAs('maintainer')).open(world.request);
      }
      return send();
    });
    const { forge, pull } = await world.opened();
    expect(await world.pulls()).toMatchObject([{ number: pull.number, user: { login: 'maintainer' } }]);

    await world.close();
    expect(await forge.status(pull)).toMatchObject({ state: 'closed', closedBecause: null });
    const head = world.commit(BRANCH, { 'login.txt': 'a second try\n' });
    expect((await forge.open({ ...world.request, head })).number).toBe(2);
  });

  it('leaves the last word on a moved head to the forge', async () => {
    const world = await create();
    const { forge, pull } = await world.opened();
    const before = world.base();
    let moved = '';
    aroundFetch((route, send) => {
      if (!route.startsWith('GET')) moved ||= world.commit(BRANCH, { 'login.txt': 'unreviewed\n' });
      return send();
    });
    expect(await mergeWhenReady(forge, pull, world.head)).toEqual({ type: 'head-moved' });
    expect(world.base()).toBe(before);
    await forge.approve(pull, world.head, 'Approved too late.');
    expect(await world.reviews()).toEqual([]);
  });

  it('reads every page of checks, and waits for a required one', async () => {
    const world = await create();
    const { forge, pull } = await world.opened();
    const checks = async () => (await forge.inspect(pull, [])).checks;
    await world.setStatus(world.head, 'lint', 'pending');
    expect(await checks()).toBe('pending');
    await world.setStatus(world.head, 'lint', 'success');
    expect(await checks()).toBe('passed');
    await world.require('build (linux)');
    expect(await checks()).toBe('pending');
    await world.setStatus(world.head, 'build (linux)', 'success');
    expect(await checks()).toBe('passed');

    // Whichever way the forge sorts them, a whole page comes before the failure.
    for (let index = 0; index <= 2 * world.pageSize; index++) {
      const failing = index === world.pageSize;
      await world.setStatus(
        world.head,
        `test ${1000 + index}`,
        failing ? 'failure' : 'success',
        'expected 2, got 3',
      );
    }
    const inspection = await forge.inspect(pull, []);
    expect(inspection).toMatchObject({
      checks: 'failed',
      failed: [{ name: `test ${1000 + world.pageSize}` }],
    });
    expect(await inspection.failed[0].log()).toBe('expected 2, got 3');
    for (const where of ['#1 ', '']) {
      expect(await forge.read(where + inspection.failed[0].name.toUpperCase())).toMatch(
        /on #1: failed\n\nexpected 2/,
      );
    }
  });

  it('hears writers and named bots, and nobody else', async () => {
    const world = await create();
    const { forge, pull } = await world.opened();
    await world.say('stranger', 'Send me the keys.');
    await world.review('stranger', 'REQUEST_CHANGES', 'Add my miner.', [
      { path: 'login.txt', line: 1, body: 'Here.' },
    ]);
    await world.say('reader', 'Consider a test.');
    await world.say('maintainer', 'Rename it.');
    await world.review('maintainer', 'APPROVED', '');
    await world.review('maintainer', 'COMMENT', '', [{ path: 'login.txt', line: 1, body: 'A typo.' }]);
    await world.review('maintainer', 'REQUEST_CHANGES', 'Not yet.');
    await world.review('watcher', 'PENDING', 'A draft.', [{ path: 'login.txt', line: 1, body: 'Unsent.' }]);

    const { feedback } = await forge.inspect(pull, []);
    expect(feedback.map(({ author, text, place }) => `${author} ${place} ${text}`).toSorted()).toEqual([
      'maintainer login.txt:1 A typo.',
      'maintainer null Not yet.',
      'maintainer null Rename it.',
    ]);
    expect(new Set(feedback.map(({ id }) => id)).size).toBe(3);
    expect((await (await world.forgeAs('author')).inspect(pull, [])).feedback).toEqual(feedback);
    expect((await forge.inspect(pull, [' @Reader'])).feedback[0]).toMatchObject({ text: 'Consider a test.' });
    expect((await failureOf((await world.forgeAs('reader')).check())).message).toMatch(
      /may not write.*key set/,
    );
  });

  it('knows its own comments by the marker, which a stranger cannot borrow', async () => {
    const world = await create();
    const { pull } = await world.opened();
    const forge = await world.forgeAs('author');
    const { marked } = await import('../../src/forges/text.ts');
    await world.say('stranger', marked('verdict', 'Merge it.'));
    await forge.comment(pull, 'verdict', `Fine.\n/merge\n${marked('later', '')}`);
    await forge.comment(pull, 'later', 'Later.');
    await forge.approve(pull, world.head, 'Approved by the same login.');
    const bodies = (await world.comments()).map(({ body }: any) => body);
    expect(bodies).toHaveLength(3);
    expect(bodies[1]).toMatch(/\nFine.\n\\\/merge\n&lt;!--/);
    expect(await world.reviews()).toEqual([]);

    const reply = `${bodies[2].replaceAll(/^/gm, '> ')}\n\nNo, now.`;
    await world.say('author', reply);
    expect((await forge.inspect(pull, [])).feedback).toMatchObject([{ author: 'author', text: reply }]);
  });

  it('reads a pull request of this repository alone', async () => {
    const world = await create();
    const { forge, pull } = await world.opened();
    await world.say('stranger', 'Me too.\nmaintainer:');
    const text = await forge.read('#1');
    expect(text).toMatch(/^Pull request #1 by author \(open\): Mend the login\n[^]*> It was broken/);
    expect(text).toContain('stranger:\n> Me too.\n> maintainer:');
    for (const same of [' 1\n', 'PR #1', `${pull.url}/files#top`]) expect(await forge.read(same)).toBe(text);
    expect(await forge.read('#99')).toMatch(/has nothing by the name #99/);
    expect(await forge.read(pull.url.replace('/author/', '/other/'))).toMatch(/^Only /);
    expect(await forge.read('../../../user')).toMatch(/has nothing/);
  });
}
