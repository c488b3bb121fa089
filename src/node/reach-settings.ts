import { z } from 'zod';
import { ChannelName, ProjectTag } from '../protocol/ids.ts';
import { TOOL_NAMES } from '../protocol/tools.ts';

const ProjectName = z.strictObject({ channel: ChannelName, tag: ProjectTag });
export type ProjectName = z.infer<typeof ProjectName>;

export const sameProject = (one: ProjectName, other: ProjectName): boolean =>
  one.channel === other.channel && one.tag === other.tag;

const few = <Item extends z.ZodType>(item: Item, what: string) =>
  z.array(item).max(100, `A project can be allowed at most 100 ${what}.`).default([]);

/** What more one project's sessions get on this computer. */
const Allowance = ProjectName.extend({
  hosts: few(
    z.strictObject({ host: z.string().regex(/^[\w.:-]+$/), port: z.int().min(1).max(65_535) }),
    'hosts',
  ),
  /** Names of variables. The values stay in the keychain or the node's environment. */
  env: few(z.string(), 'variables'),
  /** Real paths of ignored files in the owner's checkout. */
  files: few(z.string(), 'files'),
  /** Names from `mcpServers`. */
  mcp: few(z.string(), 'MCP servers'),
});
export type Allowance = z.infer<typeof Allowance>;

export const ServerName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z][a-z\d-]{0,31}$/,
    "An MCP server's name is 1 to 32 letters, digits or dashes, such as tracker.",
  )
  .refine((name) => name !== 'muster', "The name muster is that of the node's own MCP server.");

/** `secrets` are the command's variables, and `secret` is sent as a bearer token. Both are only names. */
const McpServer = z.union([
  z.strictObject({ name: ServerName, command: z.array(z.string()).min(1), secrets: z.array(z.string()) }),
  z.strictObject({ name: ServerName, url: z.url({ protocol: /^https?$/ }), secret: z.string().nullable() }),
]);
export type McpServer = z.infer<typeof McpServer>;

/** What the owner lets sessions reach. */
export const ReachSettings = z.object({
  roots: z
    .array(z.strictObject({ path: z.string(), channels: z.array(ChannelName), readOnly: z.boolean() }))
    .default([]),
  maps: z.array(z.strictObject({ from: z.string(), to: z.string() })).default([]),
  clones: z.array(z.string()).default([]),
  allowances: z.array(Allowance).default([]),
  mcpServers: z.array(McpServer).default([]),
  /** The tools that are switched on for every project. */
  tools: z.array(z.enum(TOOL_NAMES).exclude(['docker'])).default([]),
  /** The projects that Docker is switched on for. */
  docker: z.array(ProjectName).default([]),
});
