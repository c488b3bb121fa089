import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Gitea, startGitea } from '../support/gitea.ts';
import { git } from '../support/repository.ts';
import { everyForge, hostedForge, mergeWhenReady } from './contract.ts';
import { BRANCH, computer, eventually, giteaWorld } from './worlds.ts';

let gitea: Gitea;
beforeAll(async () => void (gitea = await startGitea()));
afterAll(() => gitea?.stop());

const WORKFLOW = 'on: push\njobs:\n  test:\n    runs-on: any\n    steps:\n      - run: npm test\n';

/** Plays the runner of the repository's next job, and fails it with this log. */
async function failJob(token: string, lines: string[]) {
  const call = async (method: string, body: object, runner?: any): Promise<any> => {
    const response = await fetch(`${gitea.url}/api/actions/runner.v1.RunnerService/${method}`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'x-runner-uuid': runner?.uuid,
        'x-runner-token': runner?.token,
      },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  const { runner } = await call('Register', { name: 'build', token, labels: ['any'] });
  const id = await eventually(async () => (await call('FetchTask', {}, runner)).task.id);
  const time = new Date().toISOString();
  await call(
    'UpdateLog',
    { taskId: id, rows: lines.map((content) => ({ time, content })), noMore: true },
    runner,
  );
  await call('UpdateTask', { state: { id, result: 'RESULT_FAILURE', stoppedAt: time } }, runner);
}

describe('a real Gitea', () => {
  everyForge('gitea', () => giteaWorld(gitea));
  hostedForge(() => giteaWorld(gitea));

  it("gives the log of an Actions job, and of a private repository's to its owner", async () => {
    const world = await giteaWorld(gitea);
    const { api } = world.repository;
    const { forge, pull } = await world.opened();
    world.commit(BRANCH, { '.gitea/workflows/ci.yml': WORKFLOW });
    const { token } = await api('author', 'POST', '/actions/runners/registration-token');
    await failJob(token, ['npm test', '\u001B[31mexpected 2, got 3\u001B[0m']);
    const [check] = await eventually(async () => {
      const { failed } = await forge.inspect(pull, []);
      expect(failed).toHaveLength(1);
      return failed;
    });
    expect(await check.log()).toMatch(/ expected 2, got 3\n$/);

    await api('author', 'PATCH', '', { private: true });
    expect(await check.log()).toMatch(/only to its owner's token/);
    const owner = await world.forgeAs('author');
    expect(await owner.read(`#1 ${check.name}`)).toContain('expected 2, got 3');
    expect(await owner.read(pull.url.replace('pulls/1', 'actions/runs/1/jobs/0'))).toContain(
      'expected 2, got 3',
    );
  });

  it("takes a draft for no conflict, and merges in the repository's own style", async () => {
    const world = await giteaWorld(gitea);
    const { api } = world.repository;
    const forge = await world.forgeAs('watcher');
    const before = world.commit('main', { 'other.txt': 'more\n' });
    const pull = await forge.open({ ...world.request, title: 'WIP: Mend the login' });
    expect((await api('author', 'GET', '/pulls/1')).mergeable).toBe(false);
    expect((await forge.inspect(pull, [])).conflict).toBe(false);
    expect(await forge.merge(pull, world.head)).toMatchObject({ reason: expect.stringContaining('draft') });

    await api('author', 'PATCH', '/pulls/1', { title: 'Mend the login' });
    await api('author', 'PATCH', '', { has_pull_requests: true, default_merge_style: 'squash' });
    const outcome = await mergeWhenReady(forge, pull, world.head);
    expect(git(world.root, 'log', '-1', '--format=%P', world.base())).toBe(before);
    world.commit(BRANCH, { 'login.txt': 'after the merge\n' });
    expect(await forge.merge(pull, world.head)).toEqual(outcome);
  });

  it('matches required checks as globs, and judges a warning as Gitea does', async () => {
    const world = await giteaWorld(gitea);
    const { forge, pull } = await world.opened();
    await world.require('ci / {build,test} *');
    await world.setStatus(world.head, 'ci / lint (push)', 'success');
    expect((await forge.inspect(pull, [])).checks).toBe('pending');
    await world.setStatus(world.head, 'ci / test (push)', 'success');
    expect((await forge.inspect(pull, [])).checks).toBe('passed');
    await world.setStatus(world.head, 'audit', 'warning');
    const { state } = await world.repository.api('author', 'GET', `/commits/${world.head}/status`);
    expect([state, (await forge.inspect(pull, [])).checks]).toEqual(['success', 'passed']);
  });

  it("hears an organisation's writing team, and not its reading one", async () => {
    const api = (method: string, route: string, body?: object) => gitea.api('author', method, route, body);
    await api('POST', '/orgs', { username: 'team' });
    await api('POST', '/orgs/team/repos', { name: 'project', auto_init: true, default_branch: 'main' });
    for (const [right, members] of Object.entries({ write: ['watcher', 'maintainer'], read: ['reader'] })) {
      const units_map = { 'repo.code': right, 'repo.issues': right, 'repo.pulls': right };
      const { id } = await api('POST', '/orgs/team/teams', {
        name: right,
        includes_all_repositories: true,
        units_map,
      });
      for (const member of members) await api('PUT', `/teams/${id}/members/${member}`);
    }
    const repo = '/repos/team/project';
    const { commit } = await api('POST', `${repo}/contents/a.txt`, {
      content: btoa('a'),
      new_branch: BRANCH,
    });
    const on = computer();
    git(on.root, 'remote', 'add', 'origin', `${gitea.url}/team/project`);
    const forge = (await on.start(() => gitea.tokens.watcher).forgeFor(on.folders))!;
    const pull = await forge.open({
      branch: BRANCH,
      base: 'main',
      head: commit.sha,
      title: 'Add a',
      body: '',
    });
    for (const user of ['reader', 'stranger', 'maintainer', 'author'] as const) {
      await gitea.api(user, 'POST', `${repo}/issues/1/comments`, { body: 'Change it.' });
    }
    expect((await api('GET', `${repo}/assignees`)).map(({ login }: any) => login)).toContain('reader');
    expect((await forge.inspect(pull, [])).feedback.map(({ author }) => author)).toEqual([
      'maintainer',
      'author',
    ]);

    await api('POST', `${repo}/issues`, { title: 'The login fails', body: 'With a space in the name.' });
    expect(await forge.read('team/project#2')).toBe(
      'Issue #2 by author (open): The login fails\n\n> With a space in the name.',
    );
  });
});
