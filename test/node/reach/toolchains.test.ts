import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { toolchainOutfit } from '../../../src/node/reach/toolchains.ts';
import { scratch } from '../../git/scratch.ts';
import { shell } from '../../sandbox/tools.ts';
import { writeFiles } from '../../support/repository.ts';
import { computerWith, plant } from './computer.ts';

it("gives a project the owner's toolchains, read-only and without the credentials beside them", async () => {
  const { owner, app, session, talk, change, settings } = await computerWith();
  const { home } = owner;
  plant(home, {
    '.cargo/bin/cargo': 'exec "$RUSTUP_HOME/toolchains/stable/bin/cargo"',
    '.rustup/toolchains/stable/bin/cargo': 'echo cargo',
    '.nvm/versions/node/v9.1.0/bin/which-node': 'echo 9',
    '.nvm/versions/node/v18.2.0/bin/which-node': 'echo 18',
    '.nvm/versions/node/v22.3.0/bin/which-node': 'echo 22',
    '.sdkman/candidates/maven/3.9/bin/mvn': 'cat "$(dirname "$0")/../conf/logging"',
    'elsewhere/pyenv/shims/python': 'cat "$PYENV_ROOT/version"',
    '.local/share/pipx/venvs/black/bin/black': 'echo black',
    '.local/bin/backup': 'echo planted-secret',
    'sdk/bin/granted': 'echo granted',
  });
  const credentials = [
    '.cargo/credentials.toml',
    '.npmrc',
    '.m2/settings.xml',
    '.nvm/versions/node/v18.2.0/etc/npmrc',
    '.sdkman/candidates/maven/3.9/conf/settings.xml',
    '.local/share/uv/credentials/credentials.toml',
  ];
  writeFiles(home, {
    ...Object.fromEntries(credentials.map((name) => [name, 'planted-secret'])),
    '.tool-versions': 'ruby 3\n',
    '.config/mise/config.toml':
      '[env]\nA = "planted-secret"\n[tools]\nnode = "22"\nown = { url = "planted-secret" }\n',
    '.nvm/alias/default': 'lts/hydrogen\n',
    '.nvm/alias/lts/hydrogen': 'v18.2.0\n',
    '.sdkman/candidates/maven/3.9/conf/logging': 'maven\n',
    '.local/share/uv/python/cpython/LICENSE': 'planted-text',
    'elsewhere/pyenv/pyenv.d/exec/pip-rehash.bash': 'planted-hook',
    'elsewhere/pyenv/version': '3.12\n',
  });
  symlinkSync('3.9', path.join(home, '.sdkman/candidates/maven/current'));
  symlinkSync('../share/pipx/venvs/black/bin/black', path.join(home, '.local/bin/black'));
  Object.assign(owner.env, { PYENV_ROOT: path.join(home, 'elsewhere/pyenv'), GOPATH: home });
  plant(home, { 'bin/own-script': 'echo planted-secret' });
  change({ roots: [...settings().roots, { path: path.join(home, 'sdk'), channels: [], readOnly: true }] });

  const { sh } = await session();
  expect((await sh('cargo; which-node; mvn; python; black; granted')).split('\n')).toEqual([
    'cargo',
    '18',
    'maven',
    '3.12',
    'black',
    'granted',
  ]);
  expect(await sh('cat ../../.tool-versions $MISE_GLOBAL_CONFIG_FILE')).toBe('ruby 3\n[tools]\nnode = "22"');
  expect(await sh(`grep -Rh planted- ${home} /muster/given`)).toBe('planted-text');
  await expect(sh(`echo >${home}/.cargo/bin/cargo`)).rejects.toThrow('Read-only');
  await expect((await talk()).sh(`ls ${home}`)).rejects.toThrow('No such file');

  // The node's PATH chooses among versions, and the project's own wish goes before that.
  owner.env.PATH = path.join(home, '.nvm/versions/node/v22.3.0/bin');
  expect(await (await session()).sh('which-node')).toBe('22');
  writeFiles(app, { '.nvmrc': '9\r\n' });
  expect(await (await session()).sh('which-node')).toBe('9');
});

it('does not follow a part of a toolchain to where keys are', () => {
  const home = writeFiles(scratch(), { '.ssh/id': 'key', 'tools/go': '' });
  const places = { ownerHome: home, musterHome: path.join(home, '.muster') };
  for (const [toolchain, target] of [
    ['.bun', '../.ssh'],
    ['.deno', '../tools'],
  ])
    symlinkSync(target, path.join(writeFiles(path.join(home, toolchain), {}), 'bin'));
  const { programs } = toolchainOutfit({ home, env: {} }, { roots: [] }, places);
  const sources = programs.map(({ source }) => source).filter((source) => source.startsWith(home));
  expect(new Set(sources)).toEqual(new Set([path.join(home, 'tools')]));
});

it('starts an engine whose interpreter is a link inside a toolchain', async () => {
  const { owner, session } = await computerWith();
  plant(owner.home, { '.pyenv/versions/3/bin/python': 'echo started' });
  const source = path.join(owner.home, '.pyenv/versions/3/bin/python');
  const target = path.join(
    writeFiles(path.join(owner.home, '.local/share/pipx/venvs/agent/bin'), {}),
    'python',
  );
  symlinkSync(source, target);
  const mounts = [{ source, target, writable: false }];
  expect(await shell(await session(), target, { mounts })).toMatchObject({ stdout: 'started' });
});
