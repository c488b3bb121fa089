import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Home } from '../system/home.ts';
import { type Computer, type ComputerOptions, openComputer, type Survey } from './computer.ts';
import type { Settings } from './settings.ts';

/** Lends a command this computer with a sandbox of its own, whether or not the node runs. */
export async function withComputer<Value>(
  home: Home,
  settings: Settings,
  use: (computer: Computer) => Promise<Value>,
  options: Omit<ComputerOptions, 'scratchDir'> = {},
): Promise<Value> {
  const scratchDir = await mkdtemp(path.join(tmpdir(), 'muster-'));
  const computer = await openComputer(home, settings, { ...options, scratchDir });
  try {
    return await use(computer);
  } finally {
    await computer.close();
    await rm(scratchDir, { recursive: true, force: true });
  }
}

/**
 * Proves the sandbox and detects engines and tools, for a command that runs while the node does not.
 * Tools that are switched off are tried only with `allTools`.
 */
export const surveyComputer = (home: Home, settings: Settings, allTools: boolean): Promise<Survey> =>
  withComputer(home, settings, async (computer) => {
    await Promise.all([computer.detect(), allTools && computer.toolShelf.detectAll()]);
    return computer.survey(settings);
  });
