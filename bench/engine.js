// The least that an ACP agent can be. Its answer is when its process started, and the CPU time it has used.
// Asked to "think N KiB" or to "write N KiB", it first does that.

// An import would also load all that these load lazily, and slow every start.
const { appendFileSync } = process.getBuiltinModule('node:fs');
const { createInterface } = process.getBuiltinModule('node:readline');

/** @param {object} message */
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

const sessionId = 'bench';

/** @param {string} sessionUpdate @param {string} text */
const say = (sessionUpdate, text) =>
  send({
    method: 'session/update',
    params: { sessionId, update: { sessionUpdate, content: { type: 'text', text } } },
  });

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
  if (method === 'session/new') send({ id, result: { sessionId } });
  if (method !== 'session/prompt') return;
  const [, chore, size = 0] = /(think|write) (\d+) KiB/.exec(params.prompt.at(-1)._meta.written) ?? [];
  const piece = `${performance.timeOrigin} `.padEnd(63, 'x').concat('\n').repeat(16);
  for (let left = Number(size); left > 0; left--) {
    if (chore === 'think') say('agent_thought_chunk', piece);
    else appendFileSync(`file-${left % 100}.txt`, piece);
  }
  const { user, system } = process.cpuUsage();
  const text = JSON.stringify({
    startedAt: performance.timeOrigin,
    cpu: (user + system) / 1000,
    kib: Number(size),
  });
  say('agent_message_chunk', text);
  send({ id, result: { stopReason: 'end_turn' } });
});
