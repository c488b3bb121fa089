// The whole way on a real Gitea, with real processes.

import { once } from 'node:events';
import { createServer, request } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { startGitea } from '../support/gitea.ts';
import { git } from '../support/repository.ts';
import { addPuppet, configure, processesWith, startTeam, until } from '../support/team.ts';
import { addRepository, addTarget, setKey } from './project.ts';

let gitea;
beforeAll(async () => void (gitea = await startGitea()));
afterAll(() => gitea?.stop());

const write = (file) => `echo ${file} > ${file} && git add ${file} && git commit -qm Add-${file}`;
const SLOWLY = 120_000;

/** Computers (`account/name`) that reach the repository at `host`, each as that user of Gitea. */
async function teamOn(onTestFinished, users, host = gitea.host) {
  const repository = await gitea.createRepository({ readme: true });
  const team = await startTeam({ node: false });
  onTestFinished(team.close);
  const { checkOut } = await addRepository(team);
  await team.api.call('setChannel', { channel: 'general', leaseSeconds: 15 });
  const prepare = (user, hasKey) => async (computer) => {
    await addPuppet(computer);
    await checkOut(computer, repository.urlFor(user));
    git(
      path.join(computer.userHome, 'core'),
      'remote',
      'set-url',
      'origin',
      repository.urlFor(user).replace(gitea.host, host),
    );
    await configure(computer, { pullRequests: 'merge' });
    if (hasKey) await setKey(computer, host, gitea.tokens[user]);
  };
  const computers = await Promise.all(
    Object.entries(users).map(([name, [user, hasKey = true]]) =>
      team.addComputer(...name.split('/'), prepare(user, hasKey)),
    ),
  );
  const pull = () => repository.api('author', 'GET', '/pulls/1');
  const newHead = (before) =>
    until('a new head', async () => [(await pull()).head.sha].find((head) => head !== before), SLOWLY);
  return { team, repository, computers, pull, newHead };
}

describe.concurrent('on Gitea', { timeout: 300_000 }, () => {
  it('a task is fixed, reviewed, merged and deployed, although its watcher is killed', async ({
    expect,
    onTestFinished,
  }) => {
    const users = { 'writer/a': ['author', false], 'first/a': ['watcher'], 'second/a': ['watcher'] };
    const { team, repository, computers, pull, newHead } = await teamOn(onTestFinished, users);
    const [writer, first, second] = computers;
    await team.addPerson('oncall');
    await team.api.call('setChannel', { channel: 'general', notify: ['oncall'] });
    await team.api.call('setRole', {
      channel: 'general',
      tag: 'core',
      agent: first.agent,
      role: 'preferred',
    });
    const deploys = await addTarget(team, second);

    const id = await team.ask(
      `@writer [core]\n!sh ${write('feature')}\n!tool open_pull_request {"title":"A feature","body":"Why."}\n!tool request_deploy {"target":"staging"}`,
    );
    expect((await team.reaches(id, 'needs-input')).reason).toContain(`muster node key set ${gitea.host}`);
    await writer.exec(['node', 'key', 'set', gitea.host, '--file'], { input: gitea.tokens.author });
    await team.api.call('retry', { task: id });
    const opened = (await team.reaches(id, 'pr-open')).pullRequest;
    expect(await pull()).toMatchObject({
      title: 'A feature',
      html_url: opened.url,
      body: expect.stringMatching(
        new RegExp(`Why\\..*${team.handle}.*writer/a.*${team.url}/c/general#c${id.slice(1)}-1`, 's'),
      ),
    });

    await repository.setStatus(opened.head, 'ci', 'failure', `!onfix !sh ${write('from-log')}`);
    const fixed = await newHead(opened.head);
    await repository.setStatus(fixed, 'ci', 'pending');
    await repository.comment('stranger', 1, `!onfix !sh ${write('stranger')}`);
    await repository.comment(
      'maintainer',
      1,
      `!onfix !sh case "$PWD" in *first-a*) sleep 621.0417;; esac; ${write('maintainer')}`,
    );
    await until('the first watcher to be at it', () => processesWith('sleep 621.0417').length > 1, SLOWLY);
    await first.node.end('SIGKILL');
    const last = await newHead(fixed);
    await repository.setStatus(last, 'ci', 'success');

    const task = await team.reaches(id, 'done', SLOWLY);
    const merged = await pull();
    expect([merged.merged, merged.head.sha, (await repository.pulls()).length]).toEqual([true, last, 1]);
    const files = (await repository.api('author', 'GET', '/contents')).map(({ name }) => name).sort();
    expect(files).toEqual(['README.md', 'feature', 'from-log', 'maintainer']);
    expect(task.cards.map(({ role, agentName, state }) => `${role} ${agentName} ${state}`)).toEqual([
      'lead writer/a done',
      'watch first/a handed-over',
      'watch second/a done',
      'watch writer/a done',
      'deploy second/a done',
    ]);
    const said = (await repository.comments(1))
      .map(({ body }) => /The agent `(\S+)` (has acted|approves)/.exec(body)?.slice(1).join(' '))
      .filter(Boolean);
    expect(said).toEqual(['second/a has acted', 'second/a approves', 'writer/a approves']);
    expect(deploys()).toEqual([`${merged.merge_commit_sha} the-key-to-staging`]);
    const { messages } = await team.api.call('messages', { channel: 'general' });
    expect(messages.map(({ text }) => text)).toContain(
      `@${team.handle} @oncall The deploy to staging was handed to second/a.`,
    );
  });

  it('each effect happens once, with a crash just before it and just after it', async ({
    expect,
    onTestFinished,
  }) => {
    const EFFECTS = {
      push: /git-receive-pack$/,
      open: /\/pulls$/,
      comment: /\/issues\/1\/comments$/,
      approve: /\/reviews$/,
      merge: /\/merge$/,
    };
    const [sprung, landed] = [[], []];
    let computers = [];

    // Stands between the nodes and Gitea. It kills the node that asks, first before passing an effect on and then after.
    const trap = createServer(async (incoming, response) => {
      const body = Buffer.concat(await incoming.toArray().catch(() => []));
      const secret = incoming.headers.authorization?.replace(/^Basic (.*)/, (_, text) => atob(text)) ?? '';
      const who = ['author', 'watcher'].findIndex((user) => secret.includes(gitea.tokens[user]));
      const effect =
        incoming.method === 'POST' &&
        who >= 0 &&
        body.length > 4 &&
        Object.keys(EFFECTS).find((name) => EFFECTS[name].test(incoming.url));
      async function spring(when) {
        const key = `${when} ${effect} by ${['author', 'watcher'][who]}`;
        if (!effect || sprung.includes(key)) return false;
        sprung.push(key);
        await computers[who].node.end('SIGKILL');
        response.destroy();
        void computers[who].restart().catch(() => {});
        return true;
      }
      if (await spring('before')) return;
      const [answer] = await once(
        request(gitea.url + incoming.url, { method: incoming.method, headers: incoming.headers }).end(body),
        'response',
      );
      const whole = Buffer.concat(await answer.toArray());
      if (effect && answer.statusCode < 300) landed.push(effect);
      if (!(await spring('after'))) response.writeHead(answer.statusCode, answer.headers).end(whole);
    });
    await once(trap.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => trap.close().closeAllConnections());

    const given = await teamOn(
      onTestFinished,
      { 'writer/a': ['author'], 'watcher/a': ['watcher'] },
      `127.0.0.1:${trap.address().port}`,
    );
    const { team, repository, newHead } = given;
    ({ computers } = given);
    await team.api.call('setChannel', { channel: 'general', leaseSeconds: 600 });
    const id = await team.ask(`@writer [core]\n!sh ${write('feature')}`);
    const { head } = (await team.reaches(id, 'pr-open', SLOWLY)).pullRequest;
    await repository.setStatus(head, 'ci', 'failure', `!onfix !sh ${write('fix')}`);
    await repository.setStatus(await newHead(head), 'ci', 'success');
    expect((await team.reaches(id, 'done', SLOWLY)).pullRequest.state).toBe('merged');

    const effects = [
      'push by author',
      'open by author',
      'push by watcher',
      'comment by watcher',
      'comment by author',
      'approve by watcher',
      'merge by watcher',
    ];
    expect(sprung).toEqual(effects.flatMap((effect) => [`before ${effect}`, `after ${effect}`]));
    expect(landed).toEqual(effects.map((effect) => effect.split(' ')[0]));
    const commits = await repository.api('author', 'GET', '/commits?stat=false');
    expect(
      commits
        .map(({ commit }) => commit.message.split('\n')[0])
        .filter((subject) => subject.startsWith('Add-'))
        .sort(),
    ).toEqual(['Add-feature', 'Add-fix']);
  });
});
