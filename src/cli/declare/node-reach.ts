import { TOOL_NAMES } from '../../protocol/tools.ts';
import type { MusterCommand } from '../command.ts';
import { channelName, each, list, oneOf, plainName, projectTag } from '../values.ts';

const allowances = () => import('../commands/node-allow.ts');
const servers = () => import('../commands/node-mcp.ts');
const tools = () => import('../commands/node-tools.ts');

const withThings = (command: MusterCommand) =>
  command
    .option('--host <HOST:PORT>', 'a host that is not public; repeatable', list(String))
    .option('--env <NAME>', "a key of this computer's, or a variable of its node; repeatable", list(String))
    .option('--file <PATH>', 'an ignored file of your checkout, such as .env; repeatable', each(String))
    .option('--mcp <NAME>', 'a server from `muster node mcp add`; repeatable', list(plainName));

function declareAllowances(node: MusterCommand): void {
  withThings(node.command('allow'))
    .description("give a project's sessions more on this computer; with no option, show what they have")
    .argument('[CHANNEL]', 'the channel', channelName)
    .argument('[TAG]', 'the project', projectTag)
    .examples('muster node allow general core --host localhost:5432 --file .env', 'muster node allow')
    .runs(allowances, 'allow');

  withThings(node.command('disallow'))
    .description('take back what a project was allowed; with no option, all of it')
    .argument('<CHANNEL>', 'the channel', channelName)
    .argument('<TAG>', 'the project', projectTag)
    .examples('muster node disallow general core --host localhost:5432')
    .runs(allowances, 'disallow');
}

function declareServers(node: MusterCommand): void {
  const mcp = node
    .command('mcp')
    .description('define MCP servers that projects can be allowed')
    .examples('muster node mcp add tracker --url https://tracker.example.com/mcp');

  mcp
    .command('add')
    .description('add or replace a server, by its URL or its command')
    .usage('NAME [options] [-- COMMAND...]')
    .argument('<NAME>', 'what sessions know it as')
    .argument('[COMMAND...]', 'the program and its arguments, run outside the sandbox')
    .option('--url <URL>', 'the address of one that speaks streamable HTTP')
    .option(
      '--secret <NAME>',
      "a key: the URL's bearer token, or a variable of the command; repeatable",
      list(String),
    )
    .examples(
      'muster node mcp add tracker --url https://tracker.example.com/mcp --secret TRACKER_TOKEN',
      'muster node mcp add wiki -- wiki-mcp --read-only',
    )
    .runs(servers, 'add');

  mcp.command('list').description('show the servers').examples('muster node mcp list').runs(servers, 'list');

  mcp
    .command('remove')
    .description('remove a server, from every project too')
    .argument('<NAME>', 'the server', plainName)
    .examples('muster node mcp remove tracker')
    .runs(servers, 'remove');
}

function declareTools(node: MusterCommand): void {
  const tool = node
    .command('tool')
    .description('offer the tools that this computer has')
    .examples('muster node tool list', 'muster node tool on ffmpeg');
  const about = (verb: string) =>
    tool
      .command(verb)
      .argument('<NAME>', TOOL_NAMES.join(', '), oneOf(TOOL_NAMES))
      .argument('[CHANNEL]', "for docker: the project's channel", channelName)
      .argument('[TAG]', 'for docker: the project', projectTag);

  tool
    .command('list')
    .description('try each tool in the sandbox, and show which are switched on')
    .examples('muster node tool list')
    .runs(tools, 'list');

  about('on')
    .description('offer a tool, if it works in the sandbox')
    .option('--yes', 'for docker: agree that it makes the project root on this computer')
    .examples('muster node tool on browser', 'muster node tool on docker general core')
    .runs(tools, 'on');

  about('off')
    .description('stop offering a tool')
    .examples('muster node tool off browser', 'muster node tool off docker general core')
    .runs(tools, 'off');
}

export function declareReach(node: MusterCommand): void {
  declareAllowances(node);
  declareServers(node);
  declareTools(node);
}
