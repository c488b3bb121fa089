import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { z } from 'zod';
import { LIMITS } from '../protocol/limits.ts';
import { TOOL_NAMES } from '../protocol/tools.ts';
import { isSameSecret } from '../system/secret.ts';

/** A session is offered the tools that have a handler. What a handler throws, the engine is told. */
export interface ToolHandlers {
  milestone(text: string): void | Promise<void>;
  ask?(question: string): void;
  follow_up?(title: string, brief: string): Promise<unknown>;
  need_tool?(tool: string): void;
  read_attachment?(path: string, offset: number): Promise<string>;
  share_work?(to: string, brief: string): Promise<unknown>;
  open_pull_request?(title: string, body: string): void;
  discard_changes?(): void;
  review?(approves: boolean, body: string): void;
  request_deploy?(target: string): void;
  read_forge?(reference: string): Promise<string>;
}

const MAX_BODY_BYTES = 1024 * 1024;

interface Tool {
  description: string;
  input: z.ZodObject;
  run(given: unknown, handlers: ToolHandlers): Promise<string>;
}

function tool<Input extends z.ZodObject>(
  description: string,
  input: Input,
  run: (input: z.output<Input>, handlers: ToolHandlers) => Promise<string>,
) {
  return {
    description,
    input,
    run: (given: unknown, handlers: ToolHandlers) => run(input.parse(given), handlers),
  };
}

const TOOLS: Record<keyof ToolHandlers, Tool> = {
  milestone: tool(
    'Puts one short line on the card that the team watches. Call it when you have found or finished something.',
    z.object({ text: z.string().trim().min(1, 'A milestone needs text: say what was found or done.') }),
    async ({ text }, handlers) => {
      await handlers.milestone(text);
      return 'The milestone is on the card.';
    },
  ),
  ask: tool(
    'Asks the team a question that you cannot go on without. Their reply is your next message.',
    z.object({ question: z.string().trim().min(1, 'A question needs text.') }),
    async ({ question }, handlers) => {
      handlers.ask?.(question);
      return 'End your turn now, and the question is put to them.';
    },
  ),
  follow_up: tool(
    'Names adjacent work that you noticed and did not do. It is listed under your card, and may become a task of its own.',
    z.object({
      title: z.string().trim().min(1, 'A follow-up needs a title: say what should change.'),
      brief: z.string().trim().min(1, 'A follow-up needs a brief: say all that an agent has to know.'),
    }),
    async ({ title, brief }, handlers) => {
      await handlers.follow_up?.(title, brief);
      return `It is listed under the card. Only the first ${LIMITS.followUps} of a task can be opened.`;
    },
  ),
  need_tool: tool(
    'Says that you cannot go on without a tool that this computer lacks. The task then moves to one that has it.',
    z.object({ tool: z.string().describe(`One of ${TOOL_NAMES.join(', ')}`) }),
    async ({ tool: name }, handlers) => {
      handlers.need_tool?.(name);
      return 'End your turn now. Your files and milestones go along.';
    },
  ),
  read_attachment: tool(
    'Reads a page of an attachment that is text.',
    z.object({
      path: z.string(),
      offset: z.int().nonnegative().default(0).describe('As the page before has said'),
    }),
    async ({ path, offset }, handlers) => (await handlers.read_attachment?.(path, offset)) ?? '',
  ),
  share_work: tool(
    'Gives part of this task to another agent that was mentioned. Its result reaches you after you end your turn.',
    z.object({
      to: z.string().describe('A mention of the task other than your own, such as @build or @build/laptop'),
      brief: z.string().trim().min(1, 'A share needs a brief: say all that the agent has to know.'),
    }),
    async ({ to, brief }, handlers) => {
      await handlers.share_work?.(to, brief);
      return 'The share is given. Do your own part, then end your turn to get its result.';
    },
  ),
  open_pull_request: tool(
    'Words the pull request that Muster opens for your commits when you have finished.',
    z.object({ title: z.string().trim().min(1, 'A pull request needs a title.'), body: z.string() }),
    async ({ title, body }, handlers) => {
      handlers.open_pull_request?.(title, body);
      return 'It is opened once you have finished.';
    },
  ),
  discard_changes: tool(
    'Says that the work was only an inquiry: whatever you changed in the repository is dropped, and no pull request is opened.',
    z.object({}),
    async (_, handlers) => {
      handlers.discard_changes?.();
      return 'Your changes are dropped once you have finished.';
    },
  ),
  review: tool(
    'Gives your verdict on the pull request.',
    z.object({
      verdict: z.enum(['approve', 'request-changes']),
      body: z.string().describe('Why, and what has to change'),
    }),
    async ({ verdict, body }, handlers) => {
      handlers.review?.(verdict === 'approve', body);
      return 'The verdict is taken. End your turn.';
    },
  ),
  request_deploy: tool(
    'Asks for a deploy, which runs after your work is merged. Call it only if the task asks for one.',
    z.object({ target: z.string() }),
    async ({ target }, handlers) => {
      handlers.request_deploy?.(target);
      return 'The deploy is asked for.';
    },
  ),
  read_forge: tool(
    "Reads an issue, a pull request or a check's log of this project's repository.",
    z.object({ reference: z.string().trim().min(1).max(500).describe('Such as #123, or a URL') }),
    async ({ reference }, handlers) => (await handlers.read_forge?.(reference)) ?? '',
  ),
};

const offered = (handlers: ToolHandlers) => Object.entries(TOOLS).filter(([name]) => name in handlers);

export const toolNames = (handlers: ToolHandlers): string[] => offered(handlers).map(([name]) => name);

/** The MCP server `muster`, for the one session that holds `token`. */
export function serveTools(token: string, handlers: ToolHandlers): RequestListener {
  return (request, response) => {
    if (!isSameSecret(request.headers.authorization ?? '', `Bearer ${token}`)) {
      response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    } else if (request.method !== 'POST') {
      response.writeHead(405, { allow: 'POST' }).end();
    } else {
      answer(request, response, handlers).catch(() => response.destroy());
    }
  };
}

async function loadSdk() {
  const [{ McpServer }, { StreamableHTTPServerTransport }, { AjvJsonSchemaValidator }] = await Promise.all([
    import('@modelcontextprotocol/sdk/server/mcp.js'),
    import('@modelcontextprotocol/sdk/server/streamableHttp.js'),
    import('@modelcontextprotocol/sdk/validation/ajv'),
  ]);
  // Each server would otherwise build a validator of its own, which costs more than the request.
  return { McpServer, StreamableHTTPServerTransport, jsonSchemaValidator: new AjvJsonSchemaValidator() };
}
let sdk: ReturnType<typeof loadSdk> | undefined;

// Without MCP sessions, the SDK wants a new server and transport for each request.
async function answer(request: IncomingMessage, response: ServerResponse, handlers: ToolHandlers) {
  const { McpServer, StreamableHTTPServerTransport, jsonSchemaValidator } = await (sdk ??= loadSdk());
  const server = new McpServer({ name: 'muster', version: '1' }, { jsonSchemaValidator });
  for (const [name, { description, input, run }] of offered(handlers)) {
    server.registerTool(name, { description, inputSchema: input }, async (given) => ({
      content: [{ type: 'text', text: await run(given, handlers) }],
    }));
  }
  const transport = new StreamableHTTPServerTransport({
    enableJsonResponse: true,
    maxRequestBodySize: MAX_BODY_BYTES,
  });
  response.once('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}
