import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, renameSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { commitFiles, git, writeFiles } from '../../support/repository.ts';
import { BRANCH, computer, withCheckout, withRemote } from './computer.ts';

async function worked(owner: ReturnType<typeof withCheckout>, file = 'a', task = 'one') {
  const workspace = await owner.open(owner.project, task, BRANCH);
  await workspace.sh(`echo x >${file}`);
  await workspace.collect(`Add ${file}`);
  return workspace;
}

function hook(gitDir: string, name: string, script: string) {
  writeFiles(gitDir, { [`hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(path.join(gitDir, 'hooks', name), 0o755);
}

/** Serves a bare repository on loopback to whoever has the password. Gives its URL. */
async function serve(remote: string, password: string): Promise<string> {
  const server = createServer((request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`owner:${password}`)}`) {
      return void response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    }
    const [PATH_INFO, QUERY_STRING] = request.url!.split('?');
    const env = { PATH: process.env.PATH, PATH_INFO, QUERY_STRING, REQUEST_METHOD: request.method };
    const more = { GIT_PROJECT_ROOT: path.dirname(remote), GIT_HTTP_EXPORT_ALL: '1', REMOTE_USER: 'owner' };
    const backend = spawn('git', ['http-backend'], {
      env: { ...env, ...more, CONTENT_TYPE: request.headers['content-type'] },
    });
    request.pipe(backend.stdin);
    void buffer(backend.stdout).then((answer) => {
      response.setHeader('content-type', /content-type: (.*)/i.exec(answer.toString())![1]!);
      response.end(answer.subarray(answer.indexOf('\r\n\r\n') + 4));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/${path.basename(remote)}`;
}

describe("landing in the owner's repository", () => {
  it('adds one branch and runs no hook', async () => {
    const owner = withCheckout();
    const { app, top } = owner;
    const mark = path.join(top, 'ran');
    for (const name of ['reference-transaction', 'update', 'post-receive'])
      hook(`${app}/.git`, name, `touch ${mark}`);
    const refs = git(app, 'show-ref');
    const landing = (await (await worked(owner)).land())!;
    expect(landing).toMatchObject({ branch: BRANCH, place: 'local', location: app, note: null });
    expect(git(app, 'show-ref')).toBe(`${refs}\n${landing.commit} refs/heads/${BRANCH}`);
    expect(existsSync(mark)).toBe(false);
    git(app, 'branch', 'control');
    expect(existsSync(mark)).toBe(true);
  });

  it.each([
    ['has it checked out', (app: string) => git(app, 'switch', BRANCH)],
    [
      'has added to it',
      (app: string) => [git(app, 'switch', BRANCH), commitFiles(app, { c: 'c' }), git(app, 'switch', 'main')],
    ],
  ])('takes another name where the owner %s', async (_, act) => {
    const owner = withCheckout();
    git(owner.app, 'config', 'receive.denyCurrentBranch', 'updateInstead');
    const task = await worked(owner);
    await task.land();
    act(owner.app);
    const theirs = git(owner.app, 'rev-parse', BRANCH);
    await task.sh('echo b >b');
    await task.collect('Add b');
    const landing = (await task.land())!;
    expect(landing.note).toContain(landing.branch);
    expect(git(owner.app, 'rev-parse', BRANCH, landing.branch)).toBe(`${theirs}\n${landing.commit}`);
    expect(existsSync(path.join(owner.app, 'b'))).toBe(false);
  });
});

describe('pushing', () => {
  it('replaces its own earlier push after an amend, and pushes nothing else', async () => {
    const owner = withRemote();
    git(owner.app, 'config', 'remote.origin.mirror', 'true');
    const task = await worked(owner);
    await task.land();
    await task.sh('git tag v1; git commit -q --amend -m Better');
    await task.collect('Rest');
    expect(await task.land()).toMatchObject({ place: 'remote' });
    expect(git(owner.remote, 'for-each-ref', '--format=%(refname:short) %(subject)')).toBe(
      `main Begin\n${BRANCH} Better`,
    );
  });

  it('recognises its own push that arrived without an answer', async () => {
    const owner = withRemote();
    const task = await worked(owner);
    await task.keep();
    git(owner.app, 'push', 'origin', BRANCH);
    await task.sh('git commit -q --amend -m Better');
    await task.collect('Rest');
    expect(await task.land()).toMatchObject({ place: 'remote' });
  });

  it("never overwrites another holder's push", async () => {
    const owner = withRemote();
    const [older, newer] = [await worked(owner, 'a', 'older'), await worked(owner, 'b', 'newer')];
    const { commit } = (await newer.land())!;
    expect(await older.land()).toMatchObject({
      place: 'local',
      note: expect.stringContaining('from elsewhere'),
    });
    expect(git(owner.remote, 'rev-parse', BRANCH)).toBe(commit);
    expect(git(owner.app, 'log', '-1', '--format=%s', BRANCH)).toBe('Add a');
  });

  it('keeps the branch when the remote refuses or is gone, and pushes once that is mended', async () => {
    const owner = withRemote();
    const task = await worked(owner);
    hook(owner.remote, 'pre-receive', 'echo Branches are frozen; exit 1');
    expect(await task.land()).toMatchObject({
      place: 'local',
      note: expect.stringContaining('Branches are frozen'),
    });
    hook(owner.remote, 'pre-receive', 'exit 0');
    renameSync(owner.remote, `${owner.remote}.away`);
    expect(await task.land()).toMatchObject({
      place: 'local',
      note: expect.stringContaining(`push ${owner.remote} ${BRANCH}`),
    });
    renameSync(`${owner.remote}.away`, owner.remote);
    expect(await task.land()).toMatchObject({ place: 'remote', note: null });
  });

  it("uses the checkout's own credentials, never asks for any, and shows none", async () => {
    const owner = withRemote();
    const url = await serve(owner.remote, 'dummy-password');
    git(owner.app, 'remote', 'set-url', 'origin', url);
    const task = await worked(owner);
    expect(await task.land()).toMatchObject({
      place: 'local',
      note: expect.stringContaining('prompts disabled'),
    });

    git(owner.app, 'config', 'credential.helper', '!printf "username=owner\\npassword=dummy-password\\n" #');
    expect(await task.land()).toMatchObject({ place: 'remote', location: url });

    git(owner.app, 'remote', 'set-url', 'origin', url.replace('//', '//owner:dummy-password@'));
    expect(await task.land()).toMatchObject({ place: 'remote', location: url });
    expect(await (await owner.open(owner.project, 'two')).sh('git config --list; env')).not.toContain(
      'dummy-password',
    );
  });
});

describe('a repository that the node cloned', () => {
  it('is pushed to, and its kept branches outlive the workspace', async () => {
    const { remote } = withRemote();
    const owner = computer();
    owner.grants.clones = [remote];
    const first = await owner.open({ repo: remote });
    expect(await first.sh('pwd; echo a >a')).toBe('/projects/app');
    await first.collect('Add a');
    const kept = (await first.keep())!;
    await first.remove();
    expect(git(kept.location, 'rev-parse', BRANCH)).toBe(kept.commit);

    const second = await owner.open({ repo: remote });
    expect(await second.land()).toMatchObject({ place: 'remote', commit: kept.commit });
  });
});
