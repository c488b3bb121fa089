import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { findFaults } from '../../src/sandbox/canary.ts';
import type { Sandbox } from '../../src/sandbox/sandbox.ts';
import { folderWith, loopbackServer } from './tools.ts';

it('finds every leak of a sandbox that confines nothing', async () => {
  const unconfined: Sandbox = {
    open: async ({ serve }) => ({
      origin: (await loopbackServer(serve!)).url,
      home: '/',
      spawn({ command, args }) {
        const child = spawn(command, args);
        return Object.assign(child, { exited: once(child, 'exit').then(([code]) => ({ code })) });
      },
      async close() {},
    }),
    async close() {},
  };
  expect(await findFaults(unconfined, folderWith())).toEqual([
    'read a file outside its folders',
    'wrote outside its folders',
    'wrote to a read-only folder',
    'reached a server on this computer',
    'was not refused by the proxy',
  ]);
});
