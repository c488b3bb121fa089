import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'rolldown';
import { onTestFinished } from 'vitest';
import { findBubblewrap } from '../../src/programs/bubblewrap.ts';
import { proveSandbox, type SandboxOptions } from '../../src/sandbox/prove.ts';
import type { Cell, Sandbox } from '../../src/sandbox/sandbox.ts';
import type { ConfinedCommand, ConfinedProcess } from '../../src/system/confined.ts';

export const bubblewrap = await findBubblewrap();

/** A folder for this test, holding `files`. */
export function folderWith(files: Record<string, string> = {}): string {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'muster-sandbox-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** The real bubblewrap, behind a bash script that runs first and may change its arguments. */
export function bubblewrapAfter(script: string): string {
  const file = `${folderWith({ bwrap: `#!/bin/bash\n${script}\nexec '${bubblewrap}' "$@"\n` })}/bwrap`;
  fs.chmodSync(file, 0o755);
  return file;
}

export async function provenSandbox(options: Partial<SandboxOptions> = {}): Promise<Sandbox> {
  const proof = await proveSandbox({ bubblewrap, scratchDir: folderWith(), ...options });
  if (!proof.holds) throw new Error(`${proof.cause}\n${proof.mend}`);
  onTestFinished(() => proof.sandbox.close());
  return proof.sandbox;
}

export async function outcome(child: ConfinedProcess) {
  const [stdout, stderr, { code }] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    child.exited,
  ]);
  return { stdout: stdout.trim(), stderr: stderr.trim(), code };
}

export const shell = (cell: Cell, script: string, more: Partial<ConfinedCommand> = {}) =>
  outcome(cell.spawn({ command: 'sh', args: ['-c', script], ...more }));

export async function loopbackServer(listener: http.RequestListener) {
  const server = http.createServer(listener).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  return { server, port, url: `http://127.0.0.1:${port}` };
}

/** The ids of the living processes whose command line holds `mark`. */
export const processesWith = (mark: string): number[] =>
  fs
    .readdirSync('/proc')
    .map(Number)
    .filter((pid) => {
      try {
        return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(mark);
      } catch {
        return false;
      }
    });

/** The arguments that make Node run `lone-node.ts` with a shell script. */
export async function loneNode(program = bubblewrap): Promise<(script: string) => string[]> {
  const file = path.join(folderWith(), 'lone-node.mjs');
  await build({
    input: path.join(import.meta.dirname, 'lone-node.ts'),
    platform: 'node',
    output: { file, codeSplitting: false },
  });
  return (script) => [file, program, folderWith(), script];
}
