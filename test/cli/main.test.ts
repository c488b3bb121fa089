import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { createScratch } from '../support/processes.ts';
import { writeFiles } from '../support/repository.ts';
import { failure, printed, settingsOf } from './support.ts';

const scratch = createScratch();
afterAll(() => scratch.close());

describe('with no hub', () => {
  const computer = scratch.installation('alone');

  it('prints help and the version, and makes no home for it', async () => {
    expect(await printed(computer, '--help')).toContain('Examples:\n  muster up');
    expect(await printed(computer, 'node', 'set', '--help')).toContain('max-tasks');
    expect(await printed(computer, '--version')).toMatch(/^\d+\.\d+\.\d+\n$/);
    expect(existsSync(computer.home)).toBe(false);
  });

  it.each([
    [[], 'Usage: muster'],
    [['doctr'], 'Did you mean doctor?'],
    [['say', 'general'], 'See `muster say --help`.'],
    [['say', 'general', 'hello', '--wiat'], 'Did you mean --wait?'],
    [['up', '--port', '70000'], "--port cannot be '70000'. Use a whole number, from 0 to 65535."],
    [['node', 'set', 'colour', 'red'], "KEY cannot be 'colour'. Use one of: enabled, "],
    [['node', 'set', 'enabled', 'maybe'], 'Use on or off.'],
    [['node', 'set', 'name', ' '], 'A display name cannot be empty.'],
    [['node', 'engine', 'add', 'claude', '--', 'agent'], 'built-in profile'],
    [['project', 'add', 'general'], 'Give a channel and a tag'],
  ])('takes %j as wrong usage', async (args, message) => {
    expect(await computer.exec(args)).toMatchObject({ ...failure(2, message), stdout: '' });
  });

  it('says how to sign in, and with --json gives that as the one value', async () => {
    const { code, stdout, stderr } = await computer.exec(['say', 'general', 'hello', '--json']);
    expect({ code, stderr }).toEqual(failure(1, '`muster join LINK`'));
    expect(JSON.parse(stdout)).toEqual({ error: stderr.trim() });
  });

  it('takes --home and --json before or after the command, but not after --', async () => {
    const computer = scratch.installation('elsewhere');
    const other = path.join(computer.userHome, 'other');
    await printed(computer, '--home', other, 'node', 'set', 'MAX_TASKS', '7');
    const engine = ['node', 'engine', 'add', 'mine', '--json', '--home', other, '--', 'agent', '--json'];
    expect(JSON.parse(await printed(computer, ...engine)).engines[0].args).toEqual(['--json']);
    expect(settingsOf({ home: other }).maxTasks).toBe(7);
    expect(existsSync(computer.home)).toBe(false);
  });

  it('names a settings file that is broken, and leaves it as it is', async () => {
    const broken = scratch.installation('broken');
    writeFiles(broken.home, { 'node/settings.json': '{' });
    expect(await broken.exec(['node', 'set', 'enabled', 'off'])).toMatchObject(failure(1, 'settings.json'));
    expect(readFileSync(path.join(broken.home, 'node/settings.json'), 'utf8')).toBe('{');
  });

  it('has a doctor that starts from the sign-in', async () => {
    const { code, stdout } = await computer.exec(['doctor', '--json']);
    expect(code).toBe(1);
    expect(JSON.parse(stdout).findings[0]).toMatchObject({ step: 'sign-in', state: 'problem' });
  });
});

it('loads neither the database nor the schemas for help or a message', async () => {
  const hub = createServer((_, response) => response.end('{"message":"m1"}'));
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void hub.close());

  async function heavyParts(name: string, ...args: string[]): Promise<string[]> {
    const coverage = path.join(scratch.dir, `${name}-coverage`);
    const computer = scratch.installation(name, { NODE_V8_COVERAGE: coverage });
    const signIn = {
      url: `http://127.0.0.1:${hub.address().port}`,
      person: { account: 'owner', token: 'none' },
    };
    writeFiles(computer.home, { 'sign-in.json': JSON.stringify(signIn) });
    await printed(computer, ...args);
    const code = readdirSync(coverage)
      .flatMap((file) => JSON.parse(readFileSync(path.join(coverage, file), 'utf8')).result)
      .filter(({ url }) => url.startsWith('file:'))
      .map(({ url }) => readFileSync(fileURLToPath(url), 'utf8'))
      .join('');
    return ['@libsql/', 'ZodError'].filter((mark) => code.includes(mark));
  }
  expect(await heavyParts('setting', 'node', 'set', 'enabled', 'on')).toEqual(['@libsql/', 'ZodError']);
  expect(await heavyParts('helping', '--help')).toEqual([]);
  expect(await heavyParts('saying', 'say', 'general', 'hello')).toEqual([]);
});
