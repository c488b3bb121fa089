import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { commitFiles, git, writeFiles } from '../../support/repository.ts';
import { BRANCH, computer } from './computer.ts';
import { bundleOf, changed, history, team, VIEWS } from './team.ts';

const impossible = (words: string) => ({ type: 'impossible', reason: expect.stringContaining(words) });

describe.each(VIEWS)('in a $view view, remote: $remote', (setting) => {
  it('a successor goes on from a checkpoint, though its base has moved on', async () => {
    const { laptop, join } = team(setting);
    const first = await laptop.lead();
    expect(await first.checkpoint(null)).toEqual({ type: 'unchanged' });
    await first.sh('c a; echo 10 >>text; rm old; echo new >new; echo log >x.log');
    const bundle = await bundleOf(first);
    const desktop = join();
    commitFiles(desktop.app, { 'lib/later': 'later' });
    if (setting.remote) git(desktop.app, 'push', '-q', 'origin', 'main');

    const second = await desktop.lead(bundle);
    expect(await second.sh('git log -1 --format="%s %an"; git status -s --ignored')).toBe(
      'a owner\n D old\n M text\n?? new',
    );
    await second.collect('Rest');
    expect(await second.land()).toMatchObject({ branch: BRANCH, note: null });
    expect(history(desktop.landsIn)).toEqual(['a by build/laptop', 'Rest by build/desktop']);
    expect(changed(desktop.landsIn)).toBe('lib/a lib/new lib/old lib/text');
    await second.remove();
  });
});

describe.each(VIEWS.filter(({ remote, view }) => remote && view !== 'guarded'))(
  'in a $view view',
  (setting) => {
    it('a push that came after the checkpoint counts, and nothing is doubled', async () => {
      const { laptop, join, origin } = team(setting);
      const first = await laptop.lead();
      await first.sh('c a; echo draft >b');
      const bundle = await bundleOf(first);
      await first.sh('echo final >b');
      await first.collect('b');
      await first.land();
      const second = await join().lead(bundle);
      expect(await second.sh('git status -s; cat b; c c')).toBe('final');
      expect((await second.collect('Rest')).notes).toEqual([]);
      await second.land();
      expect(history(origin)).toEqual(['a by build/laptop', 'b by build/laptop', 'c by build/desktop']);
    });

    it('a push that comes after the successor began is built on', async () => {
      const { laptop, join, origin } = team(setting);
      const first = await laptop.lead();
      await first.sh('c a');
      const second = await join().lead(await bundleOf(first));
      await first.collect('');
      await first.land();
      await second.sh('c b');
      await second.collect('');
      expect(await second.land()).toMatchObject({ place: 'remote' });
      expect(history(origin)).toEqual(['a by build/laptop', 'b by build/desktop']);
    });

    it('a branch that an earlier holder kept here is joined with the checkpoint', async () => {
      const { laptop, join, origin } = team(setting);
      const first = await laptop.lead();
      await first.sh('c a');
      const second = await join().lead(await bundleOf(first));
      await first.sh('c kept');
      await first.collect('');
      await first.keep();
      await first.remove();
      await second.sh('c b; echo loose >loose');
      const third = await laptop.lead(await bundleOf(second));
      expect(await third.sh('git status -s')).toBe('?? loose');
      await third.collect('Rest');
      expect(await third.land()).toMatchObject({ place: 'remote' });
      expect(history(origin)).toEqual([
        'a by build/laptop',
        'kept by build/laptop',
        'b by build/desktop',
        'Rest by build/laptop',
      ]);
    });
  },
);

describe('a checkpoint', () => {
  it('leaves the repository as it is, locks included, and knows when nothing has changed', async () => {
    const task = await team().laptop.lead();
    await task.sh('c a; echo b >b; git add b; echo c >c; touch ../.git/index.lock');
    const state = () => task.sh('find .. -printf "%p %s %T@\\n" | sort');
    const before = await state();
    const taken = await task.checkpoint(null);
    if (taken.type !== 'taken') throw new Error(JSON.stringify(taken));
    expect(await state()).toBe(before);
    await task.sh('echo log >x.log');
    expect(await task.checkpoint(taken.mark)).toEqual({ type: 'unchanged' });
    await task.sh('echo d >c');
    expect((await task.checkpoint(taken.mark)).type).toBe('taken');
    await task.sh('rm ../.git/index.lock c; git reset -q --hard main');
    expect((await task.checkpoint(taken.mark)).type).toBe('taken');
    expect(await task.checkpoint(null)).toEqual({ type: 'unchanged' });
  });

  it('is whole while the session commits and deletes', async () => {
    const { laptop } = team();
    const task = await laptop.lead();
    await task.sh('c a');
    const busy = task.sh(
      'i=0; until [ -f stop ]; do i=$((i + 1)); c f $i; echo $i >gone; rm gone; sleep 0.2; done',
    );
    const taken = [await task.checkpoint(null), await task.checkpoint(null), await task.checkpoint(null)];
    await task.sh('touch stop');
    await busy;
    const file = path.join(laptop.owner.top, 'bundle');
    for (const checkpoint of [...taken, await task.checkpoint(null)].filter((one) => one.type === 'taken')) {
      writeFileSync(file, checkpoint.bundle);
      git(laptop.app, 'fetch', '-q', file, '+refs/muster/snapshot:refs/heads/seen');
    }
    expect(git(laptop.app, 'show', 'seen:lib/a')).toBe('a');
  });

  const CONFLICT = 'git switch -qc side; c a side; git switch -q -; c a ours; c b;';
  it.each([
    ['looks at the base', 'c a; git switch -q main; echo n >n', 'a\n?? n', ''],
    ['works on a second branch', 'c a; git switch -qc other main; c n', 'a\n?? n', ''],
    ['is in a rebase', `${CONFLICT} git rebase side || :; echo n >n`, 'b\na\n?? n', 'rebase'],
    [
      'is in a merge',
      `${CONFLICT} git merge side || :`,
      'Merge, as far as it had come\nb\na',
      'conflict markers',
    ],
    [
      'has made a repository inside',
      'git init -q inner; cd inner; echo log >x.log; echo n >n',
      '?? inner/n',
      '',
    ],
  ])('holds the work of a session that %s', async (_, script, expected, note) => {
    const { laptop, join } = team();
    const first = await laptop.lead();
    await first.sh(script);
    const second = await join().lead(await bundleOf(first));
    expect(await second.sh('git log --first-parent --format=%s main..; git status -s -uall --ignored')).toBe(
      expected,
    );
    expect(second.notes.join()).toContain(note || 'checkpoint');
  });

  it('is refused while it would hold a secret, also in an earlier commit', async () => {
    const { laptop } = team();
    const task = await laptop.lead();
    await task.sh('echo token-123456 >a');
    expect((await task.checkpoint(null)).type).toBe('taken');
    laptop.owner.secrets.push('token-123456');
    expect(await task.checkpoint(null)).toEqual(impossible('keys or tokens'));
    await task.sh('c a token-123456; c a clean');
    expect(await task.checkpoint(null)).toEqual(impossible('keys or tokens'));
  });

  it('is refused past the limit, and without a repository', async () => {
    const task = await team().laptop.lead();
    await task.sh('truncate -s 5G huge');
    expect(await task.checkpoint(null)).toEqual(impossible('100 MiB'));
    await task.sh('rm huge; git config core.compression 0; head -c 101M /dev/urandom >big');
    expect(await task.checkpoint(null)).toEqual(impossible('100 MiB'));
    await task.sh('rm -rf big ../.git');
    expect(await task.checkpoint(null)).toEqual(impossible('could not be copied'));
  });

  it('carries the content of large files to a share, back to its lead, and on to a successor', async () => {
    const { laptop, join, origin } = team(undefined, { '.gitattributes': '*.bin filter=lfs -text\n' });
    const lead = await laptop.lead();
    await lead.sh('c committed.bin one; echo two >loose.bin');
    const share = await join('build/other', 'partial').share(await bundleOf(lead));
    expect(await share.sh('cat *.bin; c shared.bin three')).toBe('one\ntwo');
    await lead.absorb(await bundleOf(share), 's1');

    const desktop = join();
    const successor = await desktop.lead(await bundleOf(lead));
    expect(await successor.sh('cat *.bin')).toBe('one\ntwo\nthree');
    await successor.collect('Finish');
    expect(await successor.land()).toMatchObject({ place: 'remote', note: null });
    expect(git(origin, 'show', `${BRANCH}:lib/shared.bin`)).toContain('oid sha256:');
    expect(await (await join('build/last').lead()).sh('cat *.bin')).toBe('one\ntwo\nthree');

    laptop.owner.secrets.push('dummy-key-0123456789');
    await lead.sh('echo dummy-key-0123456789 >secret.bin');
    expect(await lead.checkpoint(null)).toEqual(impossible('keys or tokens'));
  });

  it('is unchanged in a folder without git', async () => {
    const owner = computer();
    const task = await owner.open({ dirs: [writeFiles(path.join(owner.code, 'plain'), { a: 'a' })] });
    await task.sh('echo b >b');
    expect(await task.checkpoint(null)).toEqual({ type: 'unchanged' });
  });

  it('works in a repository without commits', async () => {
    const owner = computer();
    git(owner.code, 'init', '-q', '-b', 'main', 'empty');
    const project = { dirs: [path.join(owner.code, 'empty')] };
    const first = await owner.open(project);
    expect(await first.checkpoint(null)).toEqual({ type: 'unchanged' });
    await first.sh('echo a >a');
    const second = await owner.open(project, 'two', undefined, { checkpoint: () => bundleOf(first) });
    expect(await second.sh('git status -s')).toBe('?? a');
    const share = await owner.open(project, 's1', undefined, { uncommitted: 'commit' });
    await share.sh('echo b >b');
    expect((await second.absorb(await bundleOf(share), 's1')).merged).toBe(true);
    expect(await second.sh('git ls-files')).toBe('a\nb');
  });
});

describe('a successor', () => {
  it('takes only what lies in its writable folders', async () => {
    const { laptop, join, origin } = team();
    const first = await laptop.lead();
    await first.sh('c ../outside changed; c a; echo x >../stray');
    const second = await join('build/desktop', 'partial').lead(await bundleOf(first));
    await second.collect('Rest');
    await second.land();
    expect(changed(origin)).toBe('lib/a');
  });

  it('starts without a checkpoint that is damaged, or stands on commits that it lacks', async () => {
    const { laptop, join } = team({ view: 'whole', remote: false });
    const behind = join();
    commitFiles(laptop.app, { newer: 'newer' });
    const first = await laptop.lead();
    await first.sh('c a');
    const bundle = await bundleOf(first);
    for (const second of [await behind.lead(bundle), await join().lead(bundle.subarray(0, -30))]) {
      expect(second.notes.join()).toContain('without the checkpoint');
      expect(await second.sh('git log main..; git status -s')).toBe('');
    }
  });

  it('is as it was after a restart', async () => {
    const { laptop } = team();
    const first = await laptop.lead();
    await first.sh('echo old >a');
    const bundle = await bundleOf(first);
    await first.sh('echo new >a');
    laptop.owner.restart();
    expect(await (await laptop.lead(bundle)).sh('cat a')).toBe('new');
  });
});
