// The scripted agent: a program of its own, which speaks ACP on its standard input and output.

import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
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
import { play } from './script.ts';
import type { Stage } from './stage.ts';
import { CannotJudge } from './watching.ts';

const BEAT_MS = 400;
const WORD_MS = 40;

/** What a session has to remember when another process resumes it, as a lead's is after its shares. */
interface Memory {
  request?: string;
  answer?: string;
}

const memoryOf = (sessionId: string) => path.join(homedir(), `scripted-${sessionId}.json`);
const remember = (sessionId: string, memory: Memory) =>
  writeFileSync(memoryOf(sessionId), JSON.stringify(memory));

const sessions = new Map<string, McpServer[]>();

function stageOf(update: (update: SessionUpdate) => Promise<void>, muster: Client): Stage {
  async function useTool<Outcome>(title: string, kind: ToolKind, use: () => Promise<Outcome>) {
    const toolCallId = randomUUID();
    await update({ sessionUpdate: 'tool_call', toolCallId, title, kind, status: 'in_progress' });
    const [outcome] = await Promise.all([use(), sleep(BEAT_MS)]);
    await update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' });
    return outcome;
  }
  async function call(name: string, input: Record<string, string>) {
    const { isError, content } = await muster.callTool({ name, arguments: input });
    if (isError) throw new Error((content as { text: string }[])[0]?.text);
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
    milestone: (text) => useTool(`milestone ${text}`, 'other', () => call('milestone', { text })),
    call: (name, input) => useTool(name, 'other', () => call(name, input)),
    pause: (milliseconds) => sleep(milliseconds),
    edit: (title, change) => useTool(title, 'edit', change),
    run: (command, ...args) =>
      useTool([path.basename(command), ...args].join(' '), 'execute', async () => {
        const { failed, all } = await execa(command, args, { all: true, reject: false, stdin: 'ignore' });
        return { failed, output: all };
      }),
  };
}

async function connectTo(servers: McpServer[]): Promise<Client> {
  const server = servers.find(({ name }) => name === 'muster');
  if (!server || !('url' in server)) throw new Error('The scripted agent runs only under Muster.');
  const headers = Object.fromEntries(server.headers.map(({ name, value }) => [name, value]));
  const client = new Client({ name: 'scripted', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } }));
  return client;
}

agent({ name: 'scripted' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentCapabilities: { mcpCapabilities: { http: true }, sessionCapabilities: { resume: {} } },
  }))
  .onRequest('session/new', ({ params }) => {
    const sessionId = randomUUID();
    sessions.set(sessionId, params.mcpServers);
    remember(sessionId, {});
    return { sessionId };
  })
  .onRequest('session/resume', ({ params: { sessionId, mcpServers = [] } }) => {
    if (!existsSync(memoryOf(sessionId))) throw RequestError.resourceNotFound(sessionId);
    sessions.set(sessionId, mcpServers);
    return {};
  })
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const servers = sessions.get(sessionId);
    if (!servers) throw RequestError.resourceNotFound(sessionId);
    const update = (news: SessionUpdate) => client.notify('session/update', { sessionId, update: news });
    const written = prompt.map((block) => block._meta?.written).filter((part) => typeof part === 'string');
    const { request = written.join('\n\n') || '(The text was not passed on.)', answer } = JSON.parse(
      readFileSync(memoryOf(sessionId), 'utf8'),
    ) as Memory;
    remember(sessionId, { request, answer });

    const muster = await connectTo(servers);
    try {
      const text = await play(stageOf(update, muster), {
        request,
        prompt: prompt.map((block) => ('text' in block ? block.text : '')).join(''),
        tools: (await muster.listTools()).tools.map(({ name }) => name),
        hasFiles: process.env.MUSTER_HAS_FILES === 'true',
        earlier: answer === undefined ? undefined : { answer, replied: written.length > 0 },
      });
      remember(sessionId, { request, answer: answer ?? text });
      await update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
      return { stopReason: 'end_turn' };
    } catch (error) {
      if (!(error instanceof CannotJudge)) throw error;
      return { stopReason: 'refusal' };
    } finally {
      await muster.close();
    }
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
