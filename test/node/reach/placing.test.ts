// Paths that a session is told in prose or inside a variable, which a sandbox without mounts does not translate.

import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { placeAttachments } from '../../../src/node/attachments.ts';
import { createCaches } from '../../../src/node/reach/caches.ts';
import { openStores } from '../../../src/node/reach/stores.ts';
import { homeAt } from '../../../src/system/home.ts';
import { scratch } from '../../git/scratch.ts';

const MAC = { cannotMount: true } as const;

it("names Maven's downloads where the session finds them, also past a space", async () => {
  const top = scratch();
  async function envOf(placing: object, name: string) {
    const place = {
      workspace: { mounts: [] },
      folders: { repositories: [], plain: [], cwd: '/work' },
      jobDir: path.join(top, name),
    };
    const caches = createCaches(homeAt(top), () => 1);
    const stores = await openStores(
      caches,
      { channel: 'general', tag: 'core' },
      place as never,
      { placing } as never,
    );
    const { MAVEN_OPTS, JAVA_TOOL_OPTIONS } = stores.outfit.env('http://127.0.0.1:1');
    return [/repo\.local=(.*)/.exec(MAVEN_OPTS)?.[1], JAVA_TOOL_OPTIONS];
  }
  expect(await envOf({}, 'a b')).toEqual(['/muster/downloads/maven', undefined]);
  expect(await envOf(MAC, 'job')).toEqual([`${top}/job/stores/downloads/maven`, undefined]);
  expect(await envOf(MAC, 'a b')).toEqual([
    undefined,
    `'-Dmaven.repo.local=${top}/a b/stores/downloads/maven'`,
  ]);
});

it('names an attachment where the session finds it', async () => {
  async function pathOf(sandbox: object, workspace?: object) {
    const work = { shop: { sandbox }, workspace, file: { dir: scratch() }, hold: { grant: () => ({}) } };
    const enclosure = { name: 'log.txt', from: 'own', size: 4, mediaType: null, content: 'text' };
    return (await placeAttachments(work as never, 'task', [enclosure] as never)).files[0].path;
  }
  expect(readFileSync(await pathOf(MAC, {}), 'utf8')).toBe('text');
  // With no project, it is the node that reads it.
  expect([await pathOf({}, {}), await pathOf(MAC)]).toEqual(
    Array(2).fill('/muster/attachments/task/log.txt'),
  );
});
