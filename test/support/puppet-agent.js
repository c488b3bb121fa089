// An ACP agent that does what the lines of its prompt say, in order. A command starts a line or follows a space.
//   !sh COMMAND      runs it as a tool call, and puts its output into the final message
//   !milestone TEXT  calls the node's tool
//   !share TO BRIEF  gives a share. In the brief, ¡ stands for ! and \n for a line end
//   !first !COMMAND  skips the command when the prompt says that an earlier session did part of the work
//   !tool NAME JSON  calls any of the node's tools, and puts its answer into the final message
//   !onfix !COMMAND, !onreview !COMMAND  only for a watcher's sessions. All else that is quoted is skipped.
//                    A review that gives no verdict in this way approves
//   !think TEXT      streams a thought
//   !echo            puts the whole prompt into the final message
//   !crash, !hang    exits with code 1, after `!crash always` also when resumed; never answers
//   !history         puts the session's earlier prompts into the final message
//   !update JSON     sends this session update
//   !ask JSON        asks for permission with these options, and puts the outcome into the final message
//   !reply JSON      ends the turn with this `result` or `error`
// Its one optional argument is JSON that replaces its capabilities.

import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const COMMAND =
  /(?<!\S)!(sh|milestone|share|tool|think|echo|crash|hang|history|update|ask|reply)(?!\S)[ \t]*/;
/** A share's title quotes its brief. */
const QUOTED = /^(>|(- )?Share \d+[, ])/;
const CAPABILITIES = { mcpCapabilities: { http: true }, sessionCapabilities: { resume: {} } };

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (news) =>
  send({ method: 'session/update', params: { sessionId: session.sessionId, update: news } });
const chunk = (sessionUpdate, text) => update({ sessionUpdate, content: { type: 'text', text } });
const transcript = () => `${process.env.HOME}/puppet-${session.sessionId}`;

let session;
let onAnswer;
let calls = 0;

async function tool(title, use) {
  const toolCallId = `call-${++calls}`;
  update({ sessionUpdate: 'tool_call', toolCallId, title, status: 'in_progress' });
  const output = await use();
  update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' });
  return output;
}

const shell = (command) =>
  new Promise((resolve) => {
    const child = spawn('sh', ['-c', command], { cwd: session.cwd, stdio: ['ignore', 'pipe', 'pipe'] });
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    child.on('close', () => resolve(output.trimEnd()));
  });

async function callNode(name, input, answered = false) {
  const { request } = await import('node:http');
  const [{ url, headers: given }] = session.mcpServers;
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  for (const { name, value } of given) headers[name] = value;
  const call = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, arguments: input },
  };
  const response = await new Promise((resolve, reject) => {
    request(url, { method: 'POST', headers }, resolve).on('error', reject).end(JSON.stringify(call));
  });
  const { result } = JSON.parse(Buffer.concat(await response.toArray()));
  return result?.isError || answered ? result.content[0].text : undefined;
}

const commands = {
  sh: (command) => tool(command, () => shell(command)),
  milestone: (text) => tool('milestone', () => callNode('milestone', { text })),
  tool(text) {
    const [, name, json] = /^(\S+) ?(.*)/.exec(text);
    return tool(name, () => callNode(name, JSON.parse(json || '{}'), true));
  },
  share(text) {
    const [, to, brief] = /^(\S+) (.*)/.exec(text);
    return tool('share_work', () =>
      callNode('share_work', { to, brief: brief.replaceAll('¡', '!').replaceAll('\\n', '\n') }),
    );
  },
  think: (text) => void chunk('agent_thought_chunk', text),
  echo: (_, prompt) => prompt,
  history: () => readFileSync(transcript(), 'utf8'),
  update: (json) => void update(JSON.parse(json)),
  hang: () => new Promise(() => {}),
  crash(when) {
    if (when === 'always') appendFileSync(transcript(), 'Crash again.\n');
    console.error('The puppet was told to crash.');
    process.exit(1);
  },
  ask(json) {
    const params = {
      sessionId: session.sessionId,
      toolCall: { toolCallId: 'asked' },
      options: JSON.parse(json),
    };
    send({ id: 'ask', method: 'session/request_permission', params });
    return new Promise(
      (resolve) => (onAnswer = ({ outcome }) => resolve(outcome.optionId ?? outcome.outcome)),
    );
  },
};

function reopen(params) {
  session = params;
  if (!existsSync(transcript())) return { error: { code: -32002, message: 'No such session' } };
  chunk('agent_message_chunk', 'replayed history');
  return { result: {} };
}

const methods = {
  initialize: () => ({
    result: {
      protocolVersion: 1,
      agentCapabilities: process.argv[2] ? JSON.parse(process.argv[2]) : CAPABILITIES,
    },
  }),
  'session/new'(params) {
    session = { ...params, sessionId: Math.random().toString(36).slice(2) };
    appendFileSync(transcript(), '');
    return { result: { sessionId: session.sessionId } };
  },
  'session/resume': reopen,
  'session/load': reopen,
  async 'session/prompt'(params) {
    const prompt = params.prompt.map((block) => block.text ?? '').join('');
    const said = [];
    if (readFileSync(transcript(), 'utf8').includes('Crash again.')) commands.crash();
    const duty = /^Review the pull request/m.test(prompt)
      ? 'review'
      : /^The pull request was made/m.test(prompt)
        ? 'fix'
        : null;
    if (duty === 'review') await callNode('review', { verdict: 'approve', body: 'It does what was asked.' });
    for (const line of prompt.split(/\r?\n/)) {
      const only = /!on(fix|review) /.exec(line)?.[1];
      if (only ? only !== duty || /^> [-+ ]/.test(line) : QUOTED.test(line)) continue;
      const match = COMMAND.exec(line);
      if (!match || (line.includes('!first ') && /^(An earlier session|These shares have)/m.test(prompt)))
        continue;
      const rest = line.slice(match.index + match[0].length);
      if (match[1] === 'reply') return JSON.parse(rest);
      said.push(await commands[match[1]](rest, prompt));
    }
    appendFileSync(transcript(), `${prompt}\n`);
    chunk('agent_message_chunk', `puppet: ${said.filter(Boolean).join('\n') || 'done'}`);
    return {
      result: { stopReason: 'end_turn', usage: { inputTokens: 10, outputTokens: 5, totalTokens: 15 } },
    };
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) onAnswer(result);
  else if (methods[method]) send({ id, ...(await methods[method](params)) });
  else if (id !== undefined) send({ id, error: { code: -32601, message: 'Method not found' } });
});
