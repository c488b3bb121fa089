import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import which from 'which';
import { cacheFolder } from '../../../src/programs/cache.ts';
import { writeFiles } from '../../support/repository.ts';
import { computerWith, CORE, plant } from './computer.ts';

const PAGE = `require('http').createServer((_, response) => response.end('<!doctype html><body bgcolor=lime>'))
  .listen(8000, () => console.log('up'))`;

it('takes a screenshot of a dev server with Chromium, and converts it with FFmpeg', async () => {
  const { owner, computer, change, settings, session } = await computerWith();
  const bin = owner.env.PATH;
  mkdirSync(bin);
  symlinkSync(process.env.MUSTER_TEST_CHROMIUM, path.join(bin, 'chromium'));
  symlinkSync(which.sync('ffmpeg'), path.join(bin, 'ffmpeg'));
  // Where the tests could not install them, they are unpacked there.
  const unpacked = existsSync(cacheFolder()) ? [{ path: cacheFolder(), channels: [], readOnly: true }] : [];
  change({ tools: ['browser', 'ffmpeg'], roots: [...settings().roots, ...unpacked] });
  await computer.toolShelf.detect();
  expect(computer.survey(settings()).warnings).toEqual([]);
  expect(computer.tools()).toEqual(['browser', 'ffmpeg']);

  const cell = await session();
  expect(cell.guide).toEqual([expect.stringContaining('chromium'), expect.stringContaining('ffmpeg')]);
  await once(cell.spawn({ command: 'node', args: ['-e', PAGE] }).stdout, 'data');
  const pixel = await cell.sh(`
    chromium --no-proxy-server --screenshot=shot.png http://localhost:8000 >&2
    ffmpeg -v error -i shot.png -vf crop=1:1:20:20 -f rawvideo -pix_fmt rgb24 - | od -An -tx1`);
  expect(pixel).toBe('00 ff 00');
});

it('offers a tool only while it is switched on and works', async () => {
  const { owner, computer, change, settings, talk } = await computerWith();
  const open = vi.spyOn(computer.sandbox, 'open');
  const look = async () => {
    await computer.toolShelf.detectAll(['blender']);
    const { tools, warnings } = computer.survey(settings());
    return [computer.tools(), tools, warnings.join()];
  };
  expect(await look()).toEqual([[], [], '']);
  expect(open).not.toHaveBeenCalled();

  const install = path.join(owner.home, 'apps/blender');
  const VERSION = '[ "$1" != --version ] || exec cat "$(dirname "$0")/version"';
  plant(install, { blender: `${VERSION}; echo no library >&2; exit 1`, 'blender-launcher': '' });
  writeFiles(install, { version: 'Blender 4\n', '../notes': '' });
  mkdirSync(owner.env.PATH);
  symlinkSync(path.join(install, 'blender'), path.join(owner.env.PATH, 'blender'));
  const found = { name: 'blender', on: false, detail: 'Blender 4' };
  expect(await look()).toEqual([[], [found], '']);
  await look();
  expect(open).toHaveBeenCalledOnce();

  change({ tools: ['blender'] });
  expect(computer.tools()).toEqual([]);
  expect(await look()).toEqual([[], [], expect.stringContaining('does not work in the sandbox: no library')]);
  plant(install, { blender: `${VERSION}; echo scene >a.blend` });
  expect(await look()).toEqual([['blender'], [{ ...found, on: true }], '']);
  expect(await (await talk()).sh(`blender --background; cat a.blend; ls ${install}/..`)).toBe(
    'scene\nblender',
  );

  rmSync(install, { recursive: true });
  await expect((await talk()).sh(`ls ${install}`)).rejects.toThrow('No such file');
  expect(await look()).toEqual([[], [], expect.stringContaining('not installed')]);
});

const DOCKER = `[ "$1" != --version ] || exec echo Docker
exec node -e 'http.get({ socketPath: process.env.DOCKER_HOST.slice(7) }, (reply) => reply.pipe(process.stdout))'`;

it("gives Docker's socket only to the projects that it is switched on for", async () => {
  const { owner, computer, change, session, talk } = await computerWith();
  const heard = vi.fn<http.RequestListener>((_request, response) => response.end('engine'));
  const socket = path.join(owner.home, 'docker.sock');
  const engine = http.createServer(heard).listen(socket);
  onTestFinished(() => void engine.close());
  await once(engine, 'listening');
  Object.assign(owner.env, { DOCKER_HOST: `unix://${socket}` });
  plant(owner.home, { 'bin/docker': DOCKER });
  await computer.toolShelf.detectAll(['docker']);
  expect(computer.toolShelf.tried()).toMatchObject([{ name: 'docker', found: true, on: false }]);
  expect(heard).not.toHaveBeenCalled();

  change({ docker: [CORE] });
  await computer.toolShelf.detect();
  expect(computer.tools()).toEqual(['docker']);
  const SOCKETS = `for file in /muster/* ${socket}; do [ ! -S $file ] || echo $file; done`;
  expect(await (await session()).sh(`${SOCKETS}; docker ps`)).toBe('/muster/docker.sock\nengine');
  for (const other of [await session({ project: { ...CORE, channel: 'other' } }), await talk()])
    expect(await other.sh(SOCKETS)).toBe('');

  await new Promise((resolve) => engine.close(resolve));
  await computer.toolShelf.detect();
  expect(computer.tools()).toEqual([]);
});
