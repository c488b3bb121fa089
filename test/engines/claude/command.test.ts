import { chmodSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { locateClaude } from '../../../src/engines/claude/command.ts';
import { claudePath } from '../../support/programs.ts';
import { folder } from '../harness.ts';

const PACKAGE = 'lib/node_modules/@anthropic-ai/claude-code';
const BINARY = `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`;

it.each([
  ["the native installer's link", '.local/share/claude/versions/2', '.local/share/claude/versions/2'],
  ["npm's launcher", `${PACKAGE}/cli-wrapper.cjs`, `${PACKAGE}/node_modules/${BINARY}`],
  ["npm's stub", `${PACKAGE}/bin/claude.exe`, `lib/node_modules/${BINARY}`],
])('mounts only the binary behind %s', (_, linked, binary) => {
  const home = folder({ [linked]: '#!/usr/bin/env node', [binary]: 'binary' });
  chmodSync(path.join(home, linked), 0o755);
  mkdirSync(path.join(home, '.local/bin'), { recursive: true });
  symlinkSync(path.join(home, linked), path.join(home, '.local/bin/claude'));
  const command = path.join(home, binary);
  expect(locateClaude({ home, env: {} })).toEqual({
    command,
    args: [],
    mounts: [{ source: command, target: command, writable: false }],
  });
});

it('finds a real npm install on the PATH', () => {
  const modules = realpathSync(path.join(claudePath, '../../../..'));
  const { command } = locateClaude({ home: folder(), env: { PATH: path.join(modules, '.bin') } });
  expect(command).toBe(path.join(modules, BINARY));
});
