import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that is deleted when the test ends. */
export function scratch(): string {
  const dir = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'muster-git-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
