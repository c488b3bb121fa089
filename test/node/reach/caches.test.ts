import { existsSync, readdirSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { commitFiles } from '../../support/repository.ts';
import { computerWith, CORE } from './computer.ts';

const leave = (what: string) => `mkdir -p $npm_config_cache; touch $npm_config_cache/${what}`;
const LEFT = 'ls $npm_config_cache 2>/dev/null || :';

it("shares downloads among a project's tasks, and with no other project and no pull request", async () => {
  const { session, home } = await computerWith();
  const [first, beside] = await Promise.all([session(), session()]);
  await first.sh(
    `${leave('from-task')}; mkdir $npm_config_prefix/bin; cp /bin/true $npm_config_prefix/bin/global`,
  );
  expect(await beside.sh(LEFT)).toBe('from-task');
  await (await first.nextTurn()).sh('global');
  await expect(beside.sh('global')).rejects.toThrow('not found');

  for (const other of [
    { project: { ...CORE, tag: 'site' } },
    { project: { ...CORE, channel: 'other' } },
    { isTask: false },
  ]) {
    const { sh } = await session(other);
    expect(await sh(`find /muster ${home.root} -name from-task 2>/dev/null || :`)).toBe('');
    await sh(leave('from-other'));
  }
  expect(await (await session()).sh(`find /muster -name 'from-*'`)).toBe('/muster/downloads/npm/from-task');
});

const SETUP = `[ -e node_modules ] || { mkdir node_modules; cp deps.lock node_modules/installed; }; ${leave('from-setup')}`;
const FILES = { '.gitignore': 'node_modules\n', 'deps.lock': 'one' };

it('keeps only what a set-up left on the untouched base', async () => {
  const { session, app } = await computerWith(FILES);
  async function start(more = {}, command = SETUP) {
    const started = await session({ hasSetup: true, ...more });
    return { ...started, ...(await started.setUp(command)) };
  }
  const SEEN = `cat node_modules/installed; echo; ${LEFT}`;
  const POISON = `echo poison >node_modules/installed; ${leave('poison')}`;

  expect((await start({ isTask: false, mayBeBase: false })).reused).toBe(false);
  const first = await start();
  expect(first.reused).toBe(false);
  await first.sh(POISON);
  expect((await (await first.nextTurn()).setUp(SETUP)).reused).toBe(false);
  const [second, review] = await Promise.all([start(), start({ isTask: false, mayBeBase: false })]);
  for (const { reused, sh } of [second, review]) {
    expect([reused, await sh(SEEN)]).toEqual([true, 'one\nfrom-setup']);
    await sh(POISON);
  }

  // A workspace that goes on from a task's own commits is not the base.
  await second.sh('printf two >deps.lock');
  await second.workspace.collect('Change the lock file');
  const { branch } = await second.workspace.keep();
  const resumed = await start({ branch });
  expect([resumed.reused, await resumed.sh(SEEN)]).toEqual([false, 'two\nfrom-setup']);
  const third = await start();
  expect([third.reused, await third.sh(SEEN)]).toEqual([true, 'one\nfrom-setup']);

  commitFiles(app, { 'deps.lock': 'three' });
  expect((await start()).reused).toBe(false);
  expect((await start({ project: { ...CORE, tag: 'site' } })).reused).toBe(false);
});

it('sets up from nothing when the restored dependencies do not work', async () => {
  const { session } = await computerWith(FILES);
  const once = 'mkdir node_modules && touch node_modules/a';
  for (let round = 0; round < 2; round++)
    expect(await (await session({ hasSetup: true })).setUp(once)).toMatchObject({
      passed: true,
      reused: false,
    });
});

it('counts caches toward the quota, and holds them to a quarter of it', async () => {
  const { session, home, computer, workspaces, change } = await computerWith();
  const caches = path.join(home.node.workspaces, 'caches');
  async function fill(tag) {
    const cell = await session({ project: { ...CORE, tag } });
    await cell.sh(`${leave(tag)}; head -c 1000000 /dev/urandom >$npm_config_cache/${tag}`);
    return cell;
  }
  const left = () =>
    ['old', 'busy', 'new'].filter((tag) =>
      readdirSync(caches).some((dir) => existsSync(path.join(caches, dir, 'shared/npm', tag))),
    );
  await (await fill('old')).close();
  const busy = await fill('busy');
  await (await fill('new')).close();
  await computer.trimCaches();
  expect(left()).toEqual(['old', 'busy', 'new']);
  const usage = await workspaces.diskUsage();

  change({ diskQuotaGib: 6 / 1024 });
  await computer.trimCaches();
  expect(left()).toEqual(['busy', 'new']);
  expect(usage - (await workspaces.diskUsage())).toBeGreaterThan(1_000_000);
  await busy.close();
  await computer.trimCaches();
  expect(left()).toEqual(['new']);
  utimesSync(path.join(caches, readdirSync(caches)[0]), 0, 0);
  await computer.trimCaches();
  expect(left()).toEqual([]);
});
