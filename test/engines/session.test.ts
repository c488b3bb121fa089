import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { runSession } from '../../src/engines/session.ts';
import { notStarted } from '../../src/sandbox/launch.ts';
import { folder } from './harness.ts';

it("never writes through a link that a session left, which would reach the owner's own settings", () => {
  const owners = folder({ 'settings.json': 'untouched', 'first.json': 'untouched' });
  const stateDir = folder();
  const start = () =>
    runSession({ stateDir, spawn: () => notStarted(''), onEvent() {} } as never, () => ({
      kind: 'engine',
      firstState: { 'first.json': 'written' },
      settings: { 'settings.json': 'written', 'config/settings.json': 'written' },
      command: { command: 'true', args: [] },
      converse: () => ({ send() {}, running: new Promise(() => {}) }),
    }));
  const inState = (file: string) => path.join(stateDir, 'engine', file);
  start();
  for (const file of ['first.json', 'settings.json', 'config']) {
    rmSync(inState(file), { recursive: true });
    symlinkSync(file === 'config' ? owners : path.join(owners, file), inState(file));
  }
  const read = (...files: string[]) => files.map((file) => readFileSync(file, 'utf8'));
  expect(read(inState('settings.json'), inState('config/settings.json'))).toEqual(['untouched', 'untouched']);

  start();
  expect(read(inState('settings.json'), inState('config/settings.json'))).toEqual(['written', 'written']);
  expect(read(`${owners}/settings.json`, `${owners}/first.json`)).toEqual(['untouched', 'untouched']);
});
