// The scripted agent: a program of its own, which speaks ACP on its standard input and output.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  agent,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type McpServer,
  type SessionUpdate,
  type ToolKind,
} from '@agentclientprotocol/sdk';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { execa } from 'execa';
import { play, type Stage } from './script.ts';

const BEAT_MS = 400;
const WORD_MS = 40;

const sessions = new Map<string, { servers: McpServer[]; earlier?: string }>();

function stageOf(update: (update: SessionUpdate) => Promise<void>, servers: McpServer[]): Stage {
  async function useTool<Outcome>(title: string, kind: ToolKind, use: () => Promise<Outcome>) {
    const toolCallId = randomUUID();
    await update({ sessionUpdate: 'tool_call', toolCallId, title, kind, status: 'in_progress' });
    const [outcome] = await Promise.all([use(), sleep(BEAT_MS)]);
    await update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' });
    return outcome;
  }
  return {
    async think(thought) {
      for (const text of `${thought}\n`.split(/(?<= )/)) {
        await update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text } });
        await sleep(WORD_MS);
      }
    },
    plan: (steps, done) =>
      update({
        sessionUpdate: 'plan',
        entries: steps.map((content, index) => ({
          content,
          priority: 'medium',
          status: index < done ? 'completed' : 'pending',
        })),
      }),
    milestone: (text) => useTool(`milestone ${text}`, 'other', () => callMilestone(servers, text)),
    pause: (milliseconds) => sleep(milliseconds),
    edit: (title, change) => useTool(title, 'edit', change),
    run: (command, ...args) =>
      useTool([path.basename(command), ...args].join(' '), 'execute', async () => {
        const { failed, all } = await execa(command, args, { all: true, reject: false, stdin: 'ignore' });
        return { failed, output: all };
      }),
  };
}

async function callMilestone(servers: McpServer[], text: string) {
  const server = servers.find(({ name }) => name === 'muster');
  if (!server || !('url' in server)) return;
  const headers = Object.fromEntries(server.headers.map(({ name, value }) => [name, value]));
  const client = new Client({ name: 'scripted', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } }));
  await client.callTool({ name: 'milestone', arguments: { text } }).finally(() => client.close());
}

agent({ name: 'scripted' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentCapabilities: { mcpCapabilities: { http: true } },
  }))
  .onRequest('session/new', ({ params }) => {
    const sessionId = randomUUID();
    sessions.set(sessionId, { servers: params.mcpServers });
    return { sessionId };
  })
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const session = sessions.get(sessionId);
    if (!session) throw RequestError.resourceNotFound(sessionId);
    const update = (news: SessionUpdate) => client.notify('session/update', { sessionId, update: news });
    // The prompt itself holds the channel's instructions, which not every member may read.
    const written = prompt.map((block) => block._meta?.written).filter((part) => typeof part === 'string');
    const request = written.join('\n\n') || '(The text was not passed on.)';
    const turn = { request, hasFiles: process.env.MUSTER_HAS_FILES === 'true', earlier: session.earlier };
    const text = await play(stageOf(update, session.servers), turn);
    session.earlier ??= text;
    await update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
