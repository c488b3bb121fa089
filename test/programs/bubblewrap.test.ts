import { appendFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { findBubblewrap } from '../../src/programs/bubblewrap.ts';
import { aptMirror, bareComputer, scratch, serve, signingKey } from './support.ts';

async function computerWithMirror() {
  const computer = bareComputer();
  const key = await signingKey();
  const { url } = await aptMirror({
    suite: 'own',
    name: 'bubblewrap',
    file: 'usr/bin/bwrap',
    version: '0.8.0',
    key,
  });
  writeFileSync(computer.sources, `deb [signed-by=${key.keyring}] ${url} own main\n`);
  return computer;
}

it('accepts a real bubblewrap', async () => {
  expect((await execa(await findBubblewrap(), ['--version'])).stdout).toMatch(/^bubblewrap /);
});

it("unpacks the system's own package, though apt never updated and another source is broken", async () => {
  const { sources, cache } = await computerWithMirror();
  appendFileSync(sources, `deb ${await serve({})} gone main\n`);
  expect(await findBubblewrap()).toBe(path.join(cache, 'bwrap'));
});

it("runs none of the system's update hooks", async () => {
  const { folder, aptConfig } = await computerWithMirror();
  const mark = path.join(folder, 'hook-ran');
  appendFileSync(aptConfig, `APT::Update::Pre-Invoke { ": > '${mark}'"; };\n`);
  await findBubblewrap();
  expect(existsSync(mark)).toBe(false);

  const ownState = ['-o', `Dir::State::Lists=${scratch()}`, '-o', `Dir::Cache=${folder}`];
  await execa('apt-get', [...ownState, 'update'], { reject: false });
  expect(existsSync(mark)).toBe(true);
});

it('says what to install where there is no apt', async () => {
  rmSync(path.join(bareComputer().bin, 'apt-get'));
  await expect(findBubblewrap()).rejects.toThrow(/Install .*bubblewrap/);
});
