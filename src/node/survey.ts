import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Home } from '../system/home.ts';
import { openComputer, type Survey } from './computer.ts';
import type { Settings } from './settings.ts';

/** Proves the sandbox and detects the engines, for a command that runs while the node does not. */
export async function surveyComputer(home: Home, settings: Settings): Promise<Survey> {
  const scratch = await mkdtemp(path.join(tmpdir(), 'muster-'));
  const computer = await openComputer(home, settings, { scratchDir: scratch });
  try {
    await computer.detect();
    return computer.survey(settings);
  } finally {
    await computer.close();
    await rm(scratch, { recursive: true, force: true });
  }
}
