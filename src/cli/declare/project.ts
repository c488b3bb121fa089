import type { MusterCommand } from '../command.ts';
import { agentName, channelName, each, list, oneOf, plainName, projectTag } from '../values.ts';

const projects = () => import('../commands/project.ts');

const withFields = (command: MusterCommand) =>
  command
    .option('--here', 'take the folders from the current checkout, and grant it')
    .option('--dir <PATH>', 'a folder that sessions may change, repeatable', each(String))
    .option('--read-dir <PATH>', 'a folder that they may only read, repeatable', each(String))
    .option('--repo <URL>', 'an https or ssh URL; the folders are then relative to it')
    .option('--base <BRANCH>', 'the branch that work starts from')
    .option('--prefix <TEXT>', 'goes before the task in the brief')
    .option('--suffix <TEXT>', 'goes after the task in the brief')
    .option('--setup <COMMAND>', 'prepares a workspace')
    .option('--check <COMMAND>', 'tests a change')
    .option('--needs <TOOL>', 'a tool that an agent must have, repeatable', list(plainName))
    .option('--bot <LOGIN>', 'a review bot whose comments a watcher acts on, repeatable', list(String));

export function declareProject(program: MusterCommand): void {
  const project = program
    .command('project')
    .description("give a channel's agents folders to work in")
    .examples('muster project add --here', 'muster project list general');

  const about = (name: string, description: string) =>
    project
      .command(name)
      .description(description)
      .argument('<CHANNEL>', 'the channel', channelName)
      .argument('<TAG>', 'the project', projectTag);

  withFields(project.command('add'))
    .description('add a project, which a message names as [tag]')
    .argument('[CHANNEL]', 'with --here: your only channel, or general', channelName)
    .argument('[TAG]', "with --here: the folder's name", projectTag)
    .examples(
      'muster project add --here',
      'muster project add general core --dir ~/code/core --prefix "Use pnpm."',
      'muster project add web site --repo https://example.com/team/site.git --dir app --read-dir docs',
    )
    .runs(projects, 'add');

  withFields(about('set', 'change the given fields of a project; an empty value clears one'))
    .examples(
      'muster project set general core --check "npm test"',
      'muster project set general core --base ""',
    )
    .runs(projects, 'set');

  project
    .command('list')
    .description("list a channel's projects")
    .argument('[CHANNEL]', 'by default your only channel, or general', channelName)
    .examples('muster project list general')
    .runs(projects, 'list');

  about('remove', 'remove a project').examples('muster project remove general core').runs(projects, 'remove');

  about('test', "run a project's set-up and check in this computer's sandbox, and name what was denied")
    .examples('muster project test general core')
    .runs(() => import('../commands/project-test.ts'), 'test');

  about('role', "set an agent's role in a project")
    .argument('<AGENT>', 'an agent id, or account/name', agentName)
    .argument('<ROLE>', 'preferred, allowed or blocked', oneOf(['preferred', 'allowed', 'blocked']))
    .option('--deploy', 'it may deploy this project; without this it may not')
    .examples('muster project role general core build/laptop preferred')
    .runs(projects, 'role');
}
