#!/usr/bin/env node
// Speaks the least of Claude Code's protocol, which unlike ACP takes input in mid-turn. It notes when each numbered
// reply arrives, and after the last it answers with those times.
const { createInterface } = process.getBuiltinModule('node:readline');

/** @param {object} message */
const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

/** @type {number[]} */
const arrivals = [];

createInterface({ input: process.stdin }).on('line', (line) => {
  const at = performance.timeOrigin + performance.now();
  const { type, uuid } = JSON.parse(line);
  if (type === 'control_request') send({ type: 'control_response' });
  if (type !== 'user') return;
  if (arrivals.push(at) === 1) send({ type: 'system', subtype: 'init', session_id: uuid });
  send({ type: 'command_lifecycle', command_uuid: uuid, state: 'started' });
  if (line.includes(`Reply ${arrivals.length - 1} of ${arrivals.length - 1}.`))
    send({ type: 'result', is_error: false, result: JSON.stringify(arrivals.slice(1)) });
});
