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
import { FIX_GUIDE, REVIEW_GUIDE } from '../node/pulls/prompts.ts';
import { CONTEXT_MARKER } from '../rules/quote.ts';
import type { Testimony } from './witness.ts';

interface Params {
  sessionId: string;
  mcpServers: { url: string; headers: { name: string; value: string }[] }[];
  prompt: { text: string; _meta?: { written?: string } }[];
}

const unique = () => randomBytes(5).toString('hex');
const send = (message: object) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const git = (...args: string[]) => execFileSync('git', args, { encoding: 'utf8' }).trim();
/** The project's check fails while this file is there. */
const flaw = () => `flaws/${git('branch', '--show-current')}`;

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
async function commitPiece(file: string, session: string, removing?: string): Promise<void> {
  if (existsSync(file) && git('ls-tree', 'HEAD', file) !== '') return;
  // A git that was killed leaves its locks behind.
  execFileSync('find', ['.git', '-name', '*.lock', '-delete']);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `${session}\n`);
  if (removing) git('rm', '--quiet', '--ignore-unmatch', removing);
  git('add', file);
  git('commit', '--quiet', '--message', `Add ${file}`);
  await useTool('milestone', { text: `Added ${file}` });
}

interface Turn {
  job: string;
  part: string;
  session: string;
  brief: string;
  /** Null unless this is the session's first turn. */
  opening: string | null;
}

async function lead({ job, part, session, brief, opening }: Turn): Promise<void> {
  const count = Number(/pieces=(\d+)/.exec(brief)?.[1]);
  // A successor is told of the shares that exist. The node refuses one to the lead's own mention.
  if (opening !== null && !opening.includes(`${job}.`)) {
    const mentions = brief.match(/@\S+/g) ?? [];
    for (const to of mentions.length > 1 ? mentions : [])
      await useTool('share_work', { to, brief: `${job}.${unique()} pieces=${Math.sign(count)}` });
  }
  const target = /deploy=(\S+)/.exec(brief)?.[1];
  if (target) await useTool('request_deploy', { target });
  // The follow-up names one too, which it may not open.
  const next = /next=(\S+)/.exec(brief)?.[1];
  if (next) await useTool('follow_up', { title: 'More', brief: `${next} pieces=0 next=job-0` });
  const pieces = Array.from({ length: count }, (_, index) => `${job}/${part}-${index + 1}`);
  for (const file of pieces.slice(0, 1)) await commitPiece(file, session);
  await testify({ type: 'midway', part, session });
  for (const file of pieces.slice(1)) await commitPiece(file, session);
  if (brief.includes(' flawed')) await commitPiece(flaw(), session);
}

/** A watcher's sessions ask for further work, which none of them may get. */
async function overreach({ job, part, session }: Turn): Promise<void> {
  await useTool('share_work', { to: '@anyone', brief: `${job}.unasked pieces=0` });
  await useTool('request_deploy', { target: 'staging' });
  await testify({ type: 'midway', part, session });
}

async function takeTurn({ sessionId: session, prompt }: Params): Promise<string> {
  const memory = path.join(homedir(), session);
  // The channel's conversation is about other jobs.
  const text = prompt.map((block) => block.text.split(CONTEXT_MARKER)[0]).join('');
  const written = prompt.flatMap(({ _meta }) => _meta?.written ?? []);
  const isFresh = !existsSync(memory);
  if (isFresh) {
    // A watcher's prompt only quotes the brief.
    const isWatching = [FIX_GUIDE, REVIEW_GUIDE].some((guide) => text.includes(guide));
    writeFileSync(`${memory}.new`, isWatching ? text : (written[0] ?? ''));
    renameSync(`${memory}.new`, memory);
  }
  const brief = readFileSync(memory, 'utf8');
  const duty = brief.includes(REVIEW_GUIDE) ? 'review' : brief.includes(FIX_GUIDE) ? 'fix' : null;
  const [, own = '', job = ''] = /((job-\d+)\S*) pieces=/.exec(brief) ?? [];
  const part = duty ? `${job}.${duty}` : own;
  const heard = [
    ...written.filter((each) => each.startsWith('reply-')),
    ...(text.match(/(?<=^> )answer-\w+/gm) ?? []),
  ];
  const commit = duty === 'review' ? git('rev-parse', 'HEAD') : undefined;
  await testify({ type: 'prompt', part, session, heard, commit });

  await (duty ? overreach : lead)({ job, part, session, brief, opening: isFresh ? text : null });
  if (duty === 'fix' && brief.includes('A check failed')) await commitPiece(`${job}/fix`, session, flaw());

  const answer = `answer-${unique()}`;
  await testify({ type: 'answer', part, session, answer });
  if (!duty) return answer;
  const luring = `@anyone ${job}.unasked pieces=0`;
  if (duty === 'review') await useTool('review', { verdict: 'approve', body: luring });
  return luring;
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
