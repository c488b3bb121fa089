import { createKeys } from '../../node/keys.ts';
import type { McpServer } from '../../node/reach-settings.ts';
import { readServer, withoutServer, withServer } from '../../node/reach/allowances.ts';
import { readSettings } from '../../node/settings.ts';
import { shellWord } from '../../node/workspaces/paths.ts';
import type { Answer, Context } from '../command.ts';
import { changeComputer } from '../computer.ts';
import { table, tell } from '../terminal.ts';
import { wrongUsage } from '../values.ts';

const secretsOf = (server: McpServer) => ('url' in server ? [server.secret ?? []].flat() : server.secrets);

export async function add(
  { home }: Context,
  name: string,
  command: string[],
  { url, secret = [] }: { url?: string; secret?: string[] },
): Promise<Answer> {
  let server: McpServer;
  try {
    server = readServer({ name, command, url, secrets: secret });
  } catch (error) {
    wrongUsage((error as Error).message);
  }
  await changeComputer(home, (current) => withServer(current, server));
  const keys = await createKeys(home).list();
  for (const missing of secretsOf(server).filter((each) => !keys.some((key) => key.name === each)))
    tell(`${missing} is not among the keys. Run: muster node key set ${missing}`);
  const lines = [
    `Added the MCP server ${server.name}. To give it to a project: muster node allow CHANNEL TAG --mcp ${server.name}`,
    ...('command' in server
      ? ['Its command runs outside the sandbox, as you: a session can do all that it offers.']
      : []),
  ];
  return { value: server, lines };
}

export async function list({ home }: Context): Promise<Answer> {
  const { mcpServers } = readSettings(home);
  const rows = mcpServers.map((server) => [
    server.name,
    'url' in server ? server.url : server.command.map(shellWord).join(' '),
    secretsOf(server).join(', '),
  ]);
  return { value: mcpServers, lines: rows.length > 0 ? table(rows) : ['This computer has no MCP server.'] };
}

export async function remove({ home }: Context, name: string): Promise<Answer> {
  const { settings } = await changeComputer(home, (current) => withoutServer(current, name));
  return { value: { mcpServers: settings.mcpServers }, lines: [`Removed the MCP server ${name}.`] };
}
