// Tries tools for a command or a settings page, whether or not the node runs.

import type { KnownTool } from '../../protocol/tools.ts';
import type { Home } from '../../system/home.ts';
import type { ProjectName } from '../reach-settings.ts';
import type { Settings } from '../settings.ts';
import { withComputer } from '../survey.ts';
import type { ToolState } from './tool-shelf.ts';
import { withSwitch } from './tool-switches.ts';

export const surveyTools = (
  home: Home,
  settings: Settings,
  names?: readonly KnownTool[],
): Promise<ToolState[]> =>
  withComputer(home, settings, async ({ toolShelf }) => {
    await toolShelf.detectAll(names);
    return toolShelf.tried();
  });

/** Gives the version of a tool that is about to be switched on, and throws if it would not work then. */
export async function proveTool(
  home: Home,
  settings: Settings,
  name: KnownTool,
  project: ProjectName | null,
) {
  const [tool] = await surveyTools(home, { ...settings, ...withSwitch(settings, name, true, project) }, [
    name,
  ]);
  if (!tool?.found)
    throw new Error(`The tool ${name} was not found, so nothing was changed. ${tool?.detail}`);
  return tool.detail;
}
