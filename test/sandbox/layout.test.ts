import fs from 'node:fs';
import { expect, it } from 'vitest';
import { folderWith, provenSandbox, shell } from './tools.ts';

it('nests mounts either way round, in whatever order they are given', async () => {
  const folder = folderWith({ 'top/locked/open/file': '' });
  const cell = await (
    await provenSandbox()
  ).open({
    cwd: '/home/session/top',
    mounts: [
      { source: `${folder}/top/locked/open`, target: '/home/session/top/locked/open', writable: true },
      { source: `${folder}/top/locked`, target: '/home/session/top/locked/', writable: false },
      { source: `${folder}/top`, target: '/home/session/top', writable: true },
    ],
  });
  const { stdout } = await shell(cell, 'for f in . locked locked/open; do touch $f/new && echo $f; done');
  expect(stdout).toBe('.\nlocked/open');
  expect(fs.existsSync(`${folder}/top/locked/open/new`)).toBe(true);
});

it('shows nothing beside a mount, through links neither', async () => {
  const folder = folderWith({ 'project/file': 'mine', secret: 'theirs' });
  fs.symlinkSync(`${folder}/secret`, `${folder}/project/link`);
  const cell = await (await provenSandbox()).open({ mounts: [] });
  const read = (source: string) =>
    shell(cell, `cd ${folder}/project; cat file link ../secret`, {
      mounts: [{ source, target: source, writable: true }],
    });
  expect((await read(`${folder}/project`)).stdout).toBe('mine');
  expect((await read(folder)).stdout).toBe('minetheirstheirs');
});

it.each(['source', 'target'])(
  'refuses a mount whose %s leads through a link that a session left',
  async (side) => {
    const folder = folderWith({ 'project/sub/docs/file': '', 'owner/docs/secret': '' });
    const cell = await (
      await provenSandbox()
    ).open({
      mounts: [{ source: `${folder}/project`, target: '/project', writable: true }],
    });
    const mount = { source: `${folder}/owner/docs`, target: '/docs', writable: false };
    const mounts = [{ ...mount, [side]: `${side === 'source' ? folder : ''}/project/sub/docs` }];
    expect(await shell(cell, 'true', { mounts })).toMatchObject({ code: 0 });
    await shell(cell, `rm -r /project/sub && ln -s ${folder}/owner /project/sub`);
    expect(await shell(cell, 'true', { mounts })).toMatchObject({
      code: null,
      stderr: expect.stringContaining('is a link'),
    });
  },
);

it('mounts from inside a hidden folder, but nothing that holds one', async () => {
  const folder = folderWith({ 'data/workspace/file': '' });
  const cell = await (await provenSandbox({ hidden: [`${folder}/data`] })).open({ mounts: [] });
  const mount = (source: string) =>
    shell(cell, 'true', { mounts: [{ source, target: '/x', writable: false }] });
  expect(await mount(`${folder}/data/workspace`)).toMatchObject({ code: 0 });
  expect(await mount(folder)).toMatchObject({
    code: null,
    stderr: expect.stringContaining('no session may see'),
  });
});
