// The least that an ACP agent can be. Its answer is when its process started, and the CPU time it has used.
import { createInterface } from 'node:readline';

/** @param {object} message */
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

const sessionId = 'bench';

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
  if (method === 'session/new') send({ id, result: { sessionId } });
  if (method !== 'session/prompt') return;
  const { user, system } = process.cpuUsage();
  const text = JSON.stringify({ startedAt: performance.timeOrigin, cpu: (user + system) / 1000 });
  const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } };
  send({ method: 'session/update', params: { sessionId, update } });
  send({ id, result: { stopReason: 'end_turn' } });
});
