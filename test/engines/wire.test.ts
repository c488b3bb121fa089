import { PassThrough, Readable } from 'node:stream';
import { expect, it, onTestFinished, vi } from 'vitest';
import { connect } from '../../src/engines/acp/connection.ts';
import { openWire, probe } from '../../src/engines/wire.ts';
import { until } from './harness.ts';

const processWith = (stdout: Readable, stderr = '') => ({
  stdin: new PassThrough(),
  stdout,
  stderr: Readable.from([stderr], { objectMode: false }),
  exited: Promise.resolve({ code: 3 }),
  kill: vi.fn(),
});

it('joins lines that arrive in pieces, skips other output, and keeps only the end of stderr', async () => {
  const bytes = [...Buffer.from('banner\n{"a":"æ"}\r\n{torn\n{"b":1}\n')].map((byte) => Buffer.of(byte));
  const { messages } = openWire(processWith(Readable.from(bytes), `${'x'.repeat(1e6)}the end`));
  expect((await messages.next()).value).toEqual({ a: 'æ' });
  expect((await messages.next()).value).toEqual({ b: 1 });
  await expect(messages.next()).rejects.toThrow(/^The engine exited with code 3\. x{1993}the end$/);
});

it('gives up on an engine that does not read', async () => {
  const wire = openWire(processWith(new PassThrough()));
  const next = wire.messages.next();
  for (let count = 0; count < 40; count++) wire.write('x'.repeat(1 << 20));
  await expect(next).rejects.toThrow('unread');
});

it('reads a flooding agent no faster than its updates are handled', async () => {
  const update = { sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'x'.repeat(1000) } };
  const line = Buffer.from(
    `${JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: 's', update } })}\n`,
  );
  let [written, handled] = [0, 0];
  const flood = new Readable({ read: () => void flood.push(++written < 100_000 ? line : null) });
  const wire = openWire(processWith(flood));
  connect(wire, () => handled++).catch(() => {});
  await until(() => handled > 500);
  expect(written - handled).toBeLessThan(200);
  await wire.close();
});

it('ends a handshake that gets no answer after 15 s', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const silent = processWith(new PassThrough());
  const outcome = probe(silent, () => new Promise(() => {})).catch((error: Error) => error.message);
  await vi.advanceTimersByTimeAsync(15_000);
  expect(await outcome).toContain('did not answer within 15 s');
  expect(silent.kill).toHaveBeenCalled();
});
