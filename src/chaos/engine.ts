// The engine of a fault run: a program of its own, which speaks just enough ACP. It tells the witness, at
// the socket beside this file, all that it is told and all that it answers.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { homedir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { Testimony } from './witness.ts';

interface Params {
  sessionId: string;
  mcpServers: { url: string; headers: { name: string; value: string }[] }[];
  prompt: { text: string; _meta?: { written?: string } }[];
}

const unique = () => randomBytes(5).toString('hex');
const send = (message: object) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const git = (...args: string[]) => execFileSync('git', args, { encoding: 'utf8' });

let servers: Params['mcpServers'] = [];
let witness: Socket | undefined;

/** Settles when the witness lets this engine go on. */
async function testify(testimony: Testimony): Promise<void> {
  witness ??= connect(fileURLToPath(new URL('socket', import.meta.url)));
  witness.write(`${JSON.stringify(testimony)}\n`);
  await once(witness, 'data');
}

const useTool = (name: string, input: object) =>
  new Promise((resolve, reject) => {
    const [{ url, headers: given } = { url: '', headers: [] }] = servers;
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...Object.fromEntries(given.map((header) => [header.name, header.value])),
    };
    request(url, { method: 'POST', headers }, (response) => response.resume().on('end', resolve))
      .on('error', reject)
      .end(
        JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } }),
      );
  });

/** Commits a file, unless an earlier session has. */
async function commitPiece(file: string, session: string): Promise<void> {
  if (existsSync(file) && git('ls-tree', 'HEAD', file) !== '') return;
  // A git that was killed leaves its locks behind.
  execFileSync('find', ['.git', '-name', '*.lock', '-delete']);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `${session}\n`);
  git('add', file);
  git('commit', '--quiet', '--message', `Add ${file}`);
  await useTool('milestone', { text: `Added ${file}` });
}

async function takeTurn({ sessionId: session, prompt }: Params): Promise<string> {
  const memory = path.join(homedir(), session);
  const text = prompt.map((block) => block.text).join('');
  const written = prompt.flatMap(({ _meta }) => _meta?.written ?? []);
  const isFresh = !existsSync(memory);
  if (isFresh) {
    writeFileSync(`${memory}.new`, written[0] ?? '');
    renameSync(`${memory}.new`, memory);
  }
  const brief = readFileSync(memory, 'utf8');
  const [, part = '', job = '', count] = /((job-\d+)\S*) pieces=(\d+)/.exec(brief) ?? [];
  const heard = [
    ...written.filter((each) => each.startsWith('reply-')),
    ...(text.match(/(?<=^> )answer-\w+/gm) ?? []),
  ];
  await testify({ type: 'prompt', part, session, heard });

  // A successor is told of the shares that exist. The node refuses one to the lead's own mention.
  if (isFresh && !text.includes(`${job}.`)) {
    const mentions = brief.match(/@\S+/g) ?? [];
    for (const to of mentions.length > 1 ? mentions : [])
      await useTool('share_work', { to, brief: `${job}.${unique()} pieces=${Math.sign(Number(count))}` });
  }
  const pieces = Array.from({ length: Number(count) }, (_, index) => `${job}/${part}-${index + 1}`);
  for (const file of pieces.slice(0, 1)) await commitPiece(file, session);
  await testify({ type: 'midway', part, session });
  for (const file of pieces.slice(1)) await commitPiece(file, session);

  const answer = `answer-${unique()}`;
  await testify({ type: 'answer', part, session, answer });
  return answer;
}

const methods: Record<string, (params: Params) => object | Promise<object>> = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { mcpCapabilities: { http: true }, sessionCapabilities: { resume: {} } },
  }),
  'session/new'({ mcpServers }) {
    servers = mcpServers;
    return { sessionId: unique() };
  },
  'session/resume'({ mcpServers, sessionId }) {
    if (!existsSync(path.join(homedir(), sessionId))) throw new Error('No such session');
    servers = mcpServers;
    return {};
  },
  async 'session/prompt'(params) {
    const content = { type: 'text', text: await takeTurn(params) };
    const update = { sessionUpdate: 'agent_message_chunk', content };
    send({ method: 'session/update', params: { sessionId: params.sessionId, update } });
    return { stopReason: 'end_turn' };
  },
};

async function answerCall(line: string): Promise<void> {
  const { id, method, params } = JSON.parse(line) as { id?: number; method: string; params: Params };
  if (id === undefined) return;
  try {
    const run = methods[method];
    send(
      run ? { id, result: await run(params) } : { id, error: { code: -32601, message: 'No such method' } },
    );
  } catch (error) {
    send({ id, error: { code: -32603, message: (error as Error).message } });
  }
}

createInterface({ input: process.stdin }).on('line', (line) => void answerCall(line));
