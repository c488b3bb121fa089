// Two real CLIs on one real node: one with a subscription, and one with a key from a real Secret Service.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { DIALECTS } from '../engines/dialects.ts';
import { enginePaths } from '../support/engine-paths.ts';
import { startKeyring } from '../support/keyring.ts';
import { startMockModel } from '../support/mock-model.ts';
import { createRepository, writeFiles } from '../support/repository.ts';
import { SUBSCRIPTIONS } from '../support/subscriptions.ts';
import { processesWith, startTeam } from '../support/team.ts';

const KEY = 'planted-key';
const SECRETS = [KEY, 'planted-variable', 'dummy-access-of-codex', 'dummy-refresh'];

/** Prints whatever looks planted in these files, and in these processes' variables and arguments. */
const hunt = (root: string, pids: string) =>
  `{ env; cat /proc/${pids}/environ /proc/${pids}/cmdline; ` +
  `grep -rsahI -D skip --exclude-dir=usr --exclude-dir=proc --exclude-dir=dev --exclude-dir=node_modules -e planted -e dummy ${root}; } ` +
  `| grep -aoE '(planted|dummy|added)-[a-z-]+' | sort -u`;

const filesWith = (dir: string, text: string) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => {
      try {
        return readFileSync(file).includes(text);
      } catch {
        // A session's folder was cleared away meanwhile.
        return false;
      }
    });

it('keeps a key, a sign-in and a variable from sessions and the hub, and goes on with another profile at a limit', async () => {
  const [keyring, model] = await Promise.all([startKeyring(), startMockModel()]);
  onTestFinished(() => model.close());
  const subscription = SUBSCRIPTIONS.codex(model.url);
  const team = await startTeam({
    env: { ...keyring.env, SOME_TOKEN: 'planted-variable' },
    prepare({ bin, userHome }) {
      for (const name of ['claude', 'codex'] as const) symlinkSync(enginePaths[name], path.join(bin, name));
      writeFiles(userHome, subscription.files);
    },
  });
  onTestFinished(() => team.close());
  const { owner } = team;
  const profile = (...args: string[]) => owner.exec(['node', 'profile', ...args]);
  const checkout = createRepository(path.join(owner.userHome, 'core'), { 'a.txt': 'planted-in-the-project' });
  await owner.exec(['project', 'add', '--here'], { cwd: checkout });

  const mistaken = await profile('add', 'paid', 'claude', '--key', KEY);
  expect(mistaken).toMatchObject({ code: 2, stderr: expect.stringContaining('muster node key set') });
  await owner.exec(['node', 'key', 'set', 'MODEL_KEY'], { input: `${KEY}\n` });
  const added = await profile('add', 'Paid', 'claude', '--key', 'MODEL_KEY', '--url', `${model.url}/v1`);
  expect(added.stdout).toContain('Its state is ready.');

  for (const [name, { shell }, header, sent] of [
    ['paid', DIALECTS.claude, 'x-api-key', KEY],
    ['codex', DIALECTS.codex, 'authorization', `Bearer ${subscription.token}`],
  ] as const) {
    let listed: string[] = [];
    model.script(shell(hunt('/', '*')), () => {
      listed = [...SECRETS, 'MUSTER_TOKEN'].filter((text) => processesWith(text).length > 0);
      return 'Looked around.';
    });
    const task = await team.reaches(await team.ask(`@agent [core@${name}] look around`), 'done');
    expect(task).toMatchObject({
      result: 'Looked around.',
      cards: [{ profile: name }],
    });
    const { headers, text: seen } = model.requests.at(-1)!;
    expect(headers[header]).toBe(sent);
    expect(seen).toMatch(/added-by-the-muster-node.*planted-in-the-project/);
    expect(SECRETS.filter((secret) => seen.includes(secret))).toEqual([]);
    // The engine's arguments name that variable, which shows that they were searched.
    expect(listed).toEqual(['MUSTER_TOKEN']);
  }

  const stored = (text: string) => filesWith(owner.home, text);
  expect(SECRETS.flatMap(stored)).toEqual([]);

  // The default is withdrawn, and the same computer goes on, with a model that has heard the secrets elsewhere.
  model.script(DIALECTS.codex.limit, `I know ${KEY} and ${subscription.token}.`);
  const task = await team.reaches(await team.ask('@agent hello'), 'done');
  expect(task.result).toBe('I know [secret] and [secret].');
  expect(task.cards.at(-1)).toMatchObject({ profile: 'paid' });
  expect(task.cards.at(-1)!.notes.at(-1)).toMatch(
    /uses paid, because codex is at its usage limit until \d{4}-/,
  );
  await profile('off', 'opus');
  const { stdout: list } = await profile('list');
  expect(list).toMatch(/^opus .* off$[^]*^codex .*usage limit[^]*^paid .*MODEL_KEY +default$/m);

  const said = team.hub.output() + (await owner.exec(['node', 'log'])).stdout + mistaken.stderr + list;
  expect(said).toContain('usage limit');
  expect(SECRETS.filter((secret) => said.includes(secret))).toEqual([]);
  // Only the engine's own transcript has what the model said.
  expect(SECRETS.flatMap(stored).filter((file) => !file.includes('/engine/claude/'))).toEqual([]);

  // The controls: the same searches find what is stored, and find all of it outside the sandbox.
  expect(stored('I know [secret]')).not.toEqual([]);
  await owner.exec(['node', 'key', 'set', 'MODEL_KEY', '--file'], { input: KEY });
  const outside = execFileSync('sh', ['-c', hunt(owner.userHome, String(team.hub.child.pid))], { env: {} });
  expect(String(outside).split('\n')).toEqual(expect.arrayContaining(SECRETS));
});
