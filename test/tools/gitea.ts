// Gitea as conda-forge builds it: one file, which needs only git and the C library.

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { cacheFolder, inWorkFolder } from '../../src/programs/cache.ts';

const VERSION = '1.25.5';
const BUILD = `gitea-${VERSION}-h6950dcc_0`;
const ADDRESS = `https://conda.anaconda.org/conda-forge/linux-64/${BUILD}.conda`;
const SHA256 = 'cc3c56f4561c7ca362adb860708c3b686ff3ecaa31d70242cd59a77dd6c820ec';

export const giteaPath = () => process.env.MUSTER_TEST_GITEA || path.join(cacheFolder(), `gitea-${VERSION}`);

export async function fetchGitea(onProgress: (line: string) => void): Promise<void> {
  if (existsSync(giteaPath()) || process.env.MUSTER_TEST_GITEA) return;
  onProgress(`Fetching Gitea ${VERSION} from conda-forge for the tests…`);
  await inWorkFolder(async (work) => {
    const prefix = path.join(work, 'prefix');
    await (which.sync('micromamba', { nothrow: true }) ? withMicromamba : byHand)(work, prefix);
    await rename(path.join(prefix, 'bin/gitea'), giteaPath());
  });
}

async function withMicromamba(work: string, prefix: string) {
  const only = ['--override-channels', '--channel', 'conda-forge', '--no-deps', `gitea=${VERSION}`];
  await execa('micromamba', ['create', '--quiet', '--yes', '--always-copy', '--prefix', prefix, ...only], {
    env: { MAMBA_ROOT_PREFIX: path.join(work, 'mamba') },
  });
}

async function byHand(work: string, prefix: string) {
  if (process.platform !== 'linux' || process.arch !== 'x64') throw new Error('this system needs micromamba');
  const response = await fetch(ADDRESS);
  if (!response.ok) throw new Error(`${ADDRESS} answered ${response.status}`);
  const archive = new Uint8Array(await response.arrayBuffer());
  if (createHash('sha256').update(archive).digest('hex') !== SHA256) {
    throw new Error(`${ADDRESS} does not match its checksum`);
  }
  // A package is a zip that holds a tar under zstd, and a new machine has a program for neither.
  const [{ unzipSync }, { decompress }] = await Promise.all([import('fflate'), import('fzstd')]);
  await writeFile(path.join(work, 'files.tar'), decompress(unzipSync(archive)[`pkg-${BUILD}.tar.zst`]));
  await mkdir(prefix);
  await execa('tar', ['--no-same-owner', '-xf', '../files.tar', 'bin/gitea'], { cwd: prefix });
}
