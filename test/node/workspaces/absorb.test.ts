import { describe, expect, it } from 'vitest';
import { commitFiles, git } from '../../support/repository.ts';
import { BRANCH } from './computer.ts';
import { bundleOf, changed, history, team, VIEWS } from './team.ts';

const MERGED = { merged: true, branch: BRANCH, conflicts: [] };

describe.each(VIEWS)('in a $view view, remote: $remote', (setting) => {
  it("a share's work comes in once, and the lead's own goes on as the lead changed it", async () => {
    const { laptop, join } = team(setting);
    const lead = await laptop.lead();
    await lead.sh('c plan; sed -i s/1/draft/ text; echo x >dropped');
    const share = await join().share(await bundleOf(lead));
    expect(await share.sh('git status -s; head -1 text')).toBe('draft');
    await share.sh('c a; sed -i s/9/nine/ text');
    expect((await share.collect('nine')).commits).toEqual(['a', 'nine']);
    const result = await bundleOf(share);
    await expect(share.remove()).rejects.toThrow('nowhere else');
    await share.markSent();
    await share.remove();

    await lead.sh('sed -i s/draft/final/ text; rm dropped');
    expect(await lead.absorb(result, 's1')).toEqual(MERGED);
    expect(await lead.absorb(result, 's1')).toEqual(MERGED);
    await lead.sh('c a changed');

    const server = join('build/server');
    const successor = await server.lead(await bundleOf(lead));
    expect(await successor.absorb(result, 's1')).toEqual(MERGED);
    expect(await successor.sh('cat a; sed -n "1p;9p" text')).toBe('changed\nfinal\nnine');
    await successor.collect('');
    await successor.land();
    expect(changed(server.landsIn)).toBe('lib/a lib/plan lib/text');
    expect(history(server.landsIn)).toEqual([
      'plan by build/laptop',
      'Commit the remaining changes by build/laptop',
      'a by build/desktop',
      'nine by build/desktop',
      'a by build/laptop',
    ]);
  });
});

describe.each(VIEWS.filter(({ remote, view }) => remote && view !== 'guarded'))(
  'in a $view view',
  (setting) => {
    async function inConflict() {
      const { laptop, join, origin } = team(setting);
      const lead = await laptop.lead();
      await lead.sh('echo draft >notes');
      const share = await join().share(await bundleOf(lead));
      await share.sh('c a theirs; c b');
      await lead.sh('echo final >notes; echo ours >a');
      const result = await bundleOf(share);
      const outcome = { merged: false, branch: `${BRANCH}-s1`, conflicts: ['lib/a'] };
      expect(await lead.absorb(result, 's1')).toEqual(outcome);
      expect(await lead.absorb(result, 's1')).toEqual(outcome);
      expect(await lead.sh('git status -s; cat a')).toBe('ours');
      return { laptop, lead, origin, result };
    }

    it('a conflict is left for the session to merge', async () => {
      const { lead, origin, result } = await inConflict();
      await lead.sh(`git merge ${BRANCH}-s1 || :; echo both >a; git commit -qam Merge`);
      expect(await lead.absorb(result, 's1')).toEqual(MERGED);
      expect((await lead.collect('')).notes).toEqual([]);
      await lead.land();
      expect(git(origin, 'show', `${BRANCH}:lib/notes`, `${BRANCH}:lib/a`)).toBe('final\nboth');
      expect(history(origin)).toContain('b by build/desktop');
    });

    it('work that the session did not merge is kept, and the card says where', async () => {
      const { laptop, lead } = await inConflict();
      await lead.sh(`git branch -D ${BRANCH}-s1`);
      expect((await lead.collect('')).notes?.join()).toContain(`${BRANCH}-s1 in ${laptop.app}`);
      await lead.land();
      await lead.remove();
      expect(git(laptop.app, 'show', `${BRANCH}-s1:lib/a`, `${BRANCH}-s1:outside`)).toBe('theirs\noutside');
    });

    it('a share that returns to a computer which kept its commits still brings them all', async () => {
      const { laptop, join } = team(setting);
      const lead = await laptop.lead();
      await lead.sh('echo plan >plan');
      const desktop = join();
      const first = await desktop.share(await bundleOf(lead));
      await first.sh('c a');
      await first.collect('');
      await first.keep();
      await first.sh('echo b >b');
      const bundle = await bundleOf(first);
      await first.remove();
      expect(await lead.absorb(await bundleOf(await desktop.share(bundle)), 's1')).toEqual(MERGED);
      expect(await lead.sh('cat plan a b')).toBe('plan\na\nb');
    });

    it('a share that began on a newer base, changed hands and was cut short brings only its own work', async () => {
      const { laptop, join, origin } = team(setting);
      const lead = await laptop.lead();
      const desktop = join();
      commitFiles(desktop.app, { 'lib/later': 'later' });
      git(desktop.app, 'push', '-q', 'origin', 'main');
      const first = await desktop.share();
      await first.sh('c a; echo b >b');
      const second = await join('build/server').share(await bundleOf(first));
      expect(await second.sh('git status -s')).toBe('?? b');
      expect(await lead.absorb(await bundleOf(second), 's1')).toEqual(MERGED);
      await lead.collect('');
      await lead.land();
      expect(changed(origin)).toBe('lib/a lib/b');
      expect(history(origin)).toEqual(['a by build/desktop', 'Commit the remaining changes by build/server']);
    });
  },
);

it('merges a share of which only a passing step conflicts', async () => {
  const { laptop, join } = team();
  const lead = await laptop.lead();
  const share = await join().share();
  await share.sh('c old tried; c old old; c a');
  await lead.sh('c old ours');
  expect(await lead.absorb(await bundleOf(share), 's1')).toEqual(MERGED);
  expect(await lead.sh('cat old a; git status -s')).toBe('ours\na');
});

it("takes only what lies in the lead's writable folders, and refuses what is no checkpoint", async () => {
  const { laptop, join, origin } = team({ view: 'partial', remote: true });
  const lead = await laptop.lead();
  const share = await join('build/desktop', 'whole').share();
  await share.sh('c ../outside changed; c a');
  await expect(lead.absorb(Buffer.from('text'), 's1')).rejects.toThrow('The work of s1 is damaged');
  await lead.absorb(await bundleOf(share), 's1');
  await lead.collect('');
  await lead.land();
  expect(changed(origin)).toBe('lib/a');
});

it('says when a half-done merge had to be committed first', async () => {
  const { laptop, join } = team();
  const lead = await laptop.lead();
  const share = await join().share();
  await share.sh('c b');
  await lead.sh('git switch -qc side; c a side; git switch -q -; c a ours; git merge side || :');
  await lead.absorb(await bundleOf(share), 's1');
  expect((await lead.collect('')).notes?.join()).toContain('conflict markers');
});

it('keeps a checkpoint that conflicts with the branch of an earlier holder', async () => {
  const { laptop, join } = team();
  const first = await laptop.lead();
  const second = await join().lead();
  await first.sh('c a kept');
  await first.collect('');
  await first.keep();
  await first.remove();
  await second.sh('echo loose >a');
  const third = await laptop.lead(await bundleOf(second));
  expect(third.notes.join()).toContain('conflicts with those commits in lib/a');
  await third.remove();
  expect(git(laptop.app, 'show', `${BRANCH}:lib/a`, `${BRANCH}-the-checkpoint:lib/a`)).toBe('kept\nloose');
});
