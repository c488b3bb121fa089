import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { checkGit } from '../../src/git/version.ts';
import { scratch } from './scratch.ts';

it('accepts the real git, and names one that is too old', async () => {
  await checkGit({ PATH: process.env.PATH });
  const dir = scratch();
  writeFileSync(path.join(dir, 'git'), '#!/bin/sh\necho git version 2.9.5\n', { mode: 0o755 });
  await expect(checkGit({ PATH: dir })).rejects.toThrow('has git 2.9, and Muster needs 2.32 or later');
});
