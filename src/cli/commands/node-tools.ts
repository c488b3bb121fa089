import type { ProjectName } from '../../node/reach-settings.ts';
import { proveTool, surveyTools } from '../../node/reach/tool-survey.ts';
import { checkSwitch, DOCKER_WARNING, withSwitch } from '../../node/reach/tool-switches.ts';
import { readSettings } from '../../node/settings.ts';
import { ChannelName, ProjectTag } from '../../protocol/ids.ts';
import type { KnownTool } from '../../protocol/tools.ts';
import type { Answer, Context } from '../command.ts';
import { changeComputer } from '../computer.ts';
import { confirm } from '../input.ts';
import { findProjectIfOnline, showProject } from '../project-lookup.ts';
import { table, tell } from '../terminal.ts';
import { showSwitch, valid, wrongUsage } from '../values.ts';

type Typed = string | undefined;

function projectFor(name: KnownTool, isOn: boolean, channel: Typed, tag: Typed): ProjectName | null {
  if (channel && !tag) wrongUsage("Give the project's tag after its channel.");
  const project = tag ? { channel: valid(ChannelName, channel), tag: valid(ProjectTag, tag) } : null;
  try {
    checkSwitch(name, isOn, project);
  } catch (error) {
    wrongUsage((error as Error).message);
  }
  return project;
}

const scopeOf = (project: ProjectName | null) => (project ? ` for ${showProject(project)}` : '');

export async function list({ home }: Context): Promise<Answer> {
  const settings = readSettings(home);
  const tools = await surveyTools(home, settings);
  const rows = tools.map((tool) => [
    tool.name,
    tool.found ? 'found' : 'not found',
    tool.name === 'docker' && tool.on
      ? `on for ${settings.docker.map(showProject).join(', ')}`
      : showSwitch(tool.on),
    tool.detail,
  ]);
  const value = tools.map((tool) => (tool.name === 'docker' ? { ...tool, projects: settings.docker } : tool));
  return { value, lines: table(rows) };
}

export async function on(
  { home }: Context,
  name: KnownTool,
  channel: Typed,
  tag: Typed,
  { yes = false }: { yes?: boolean },
): Promise<Answer> {
  const project = projectFor(name, true, channel, tag);
  if (project) {
    tell(DOCKER_WARNING);
    await findProjectIfOnline(home, project);
    if (!yes && !(await confirm(`Switch it on${scopeOf(project)}?`)))
      throw new Error('Nothing was changed. To agree, give --yes.');
  }
  const detail = await proveTool(home, readSettings(home), name, project);
  await changeComputer(home, (current) => withSwitch(current, name, true, project));
  return { value: { name, on: true, detail }, lines: [`${name} is on${scopeOf(project)}: ${detail}`] };
}

export async function off({ home }: Context, name: KnownTool, channel: Typed, tag: Typed): Promise<Answer> {
  const project = projectFor(name, false, channel, tag);
  await changeComputer(home, (current) => withSwitch(current, name, false, project));
  return { value: { name, on: false }, lines: [`${name} is off${scopeOf(project)}.`] };
}
