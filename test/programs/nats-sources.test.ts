import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { beforeEach, describe, expect, it } from 'vitest';
import { debianPackage, makersRelease } from '../../src/programs/nats-sources.ts';
import { aptMirror, bareComputer, putProgram, scratch, serve, sha256, signingKey } from './support.ts';

beforeEach(() => {
  bareComputer();
});

describe("the makers' release", () => {
  const build = `nats-server-v2.15.1-${process.platform}-${process.arch.replace('x64', 'amd64')}`;
  const archiveAt = `v2.15.1/${build}.tar.gz`;
  let files;
  let source;

  async function archiveOf(version) {
    const cwd = scratch();
    putProgram(path.join(cwd, build, 'nats-server'), version);
    return (await execa('tar', ['-czf', '-', build], { cwd, encoding: 'buffer', stripFinalNewline: false }))
      .stdout;
  }

  beforeEach(async () => {
    const archive = await archiveOf('2.15.1');
    const sums = `${sha256('other')}  ${build}.tar.gz.sbom\n${sha256(archive)}  ${build}.tar.gz\n`;
    files = { 'v2.15.1/SHA256SUMS': sums, [archiveAt]: archive };
    source = makersRelease(await serve(files));
  });

  it('is unpacked when it matches its published sum', async () => {
    expect(readFileSync(await source.fetch(scratch()), 'utf8')).toContain('2.15.1');
  });

  it('is not even unpacked when it does not', async () => {
    files[archiveAt] = await archiveOf('6.6.6');
    const work = scratch();
    await expect(source.fetch(work)).rejects.toThrow('does not match its published checksum');
    expect(readdirSync(work)).toEqual([]);
  });

  it('is refused when no sum is published for this kind of computer', async () => {
    files['v2.15.1/SHA256SUMS'] = `${sha256('other')}  another.zip\n`;
    await expect(source.fetch(scratch())).rejects.toThrow(`it has no ${build}.tar.gz`);
  });

  it('names the address that failed', async () => {
    delete files[archiveAt];
    await expect(source.fetch(scratch())).rejects.toThrow(`${archiveAt} answered 404`);
  });
});

describe("Debian's package", () => {
  let key;
  let mirror;
  const fetchTrusting = ({ keyring }) =>
    debianPackage({ mirror: mirror.url, name: 'newer', keyring }).fetch(scratch());

  beforeEach(async () => {
    key = await signingKey();
    mirror = await aptMirror({
      suite: 'newer',
      name: 'nats-server',
      file: 'usr/sbin/nats-server',
      version: '2.15.1',
      key,
    });
  });

  it('comes from a suite that the system does not use', async () => {
    expect(readFileSync(await fetchTrusting(key), 'utf8')).toContain('2.15.1');
  });

  it('is refused when another key signed the suite', async () => {
    await expect(fetchTrusting(await signingKey())).rejects.toThrow('is not signed');
  });

  it('is refused when it was changed after signing', async () => {
    mirror.files['package.deb'] = Buffer.alloc(mirror.files['package.deb'].length);
    await expect(fetchTrusting(key)).rejects.toThrow('Hash Sum mismatch');
  });
});
