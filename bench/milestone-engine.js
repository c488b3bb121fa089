// An ACP agent that reports as many milestones as it is asked for. Each says when it was sent.

import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const PAUSE = 300;

/** @param {object} message */
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

/** @param {{ url: string, headers: { name: string, value: string }[] }} tools */
async function report({ url, headers: given }) {
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...Object.fromEntries(given.map(({ name, value }) => [name, value])),
  };
  const params = { name: 'milestone', arguments: { text: `Sent at ${Date.now()}.` } };
  const call = request(url, { method: 'POST', headers });
  call.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }));
  const [response] = await once(call, 'response');
  await response.toArray();
}

let tools;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize')
    send({ id, result: { protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } } });
  if (method === 'session/new') {
    [tools] = params.mcpServers;
    send({ id, result: { sessionId: 'bench' } });
  }
  if (method !== 'session/prompt') continue;
  for (let left = Number(/(\d+) milestones/.exec(line)?.[1]); left > 0; left--) {
    await sleep(PAUSE);
    await report(tools);
  }
  send({ id, result: { stopReason: 'end_turn' } });
}
