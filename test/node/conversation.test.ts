import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { converse } from '../../src/node/conversation.ts';
import { Settings } from '../../src/node/settings.ts';
import { HOUR, MINUTE } from '../../src/protocol/limits.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** With the default settings, one reply waiting, and an engine that says only what the test has it say. */
async function talk(steeringFrom: number | null) {
  const engine = { sent: [] as string[], emit: (_event) => {}, close: vi.fn(async () => {}) };
  const start = ({ onEvent }) => {
    engine.emit = onEvent;
    return { send: ({ text }) => engine.sent.push(text), close: engine.close };
  };
  const work = {
    shop: { settings: () => Settings.parse({}), computer: { ledger: { meter: () => () => {} } } },
    hold: { grant: () => ({ steering: [{}] }), nextChange: () => new Promise(() => {}) },
    state: { session: null, result: null },
    reporter: { add() {}, show() {} },
    signal: new AbortController().signal,
  };
  const ending = converse(
    work as never,
    {
      profile: { name: 'any', engine: { start } },
      steeringFrom,
      opening: async () => ({ text: 'The brief' }),
      steering: async () => ({ text: 'A reply' }),
    } as never,
  );
  await vi.advanceTimersByTimeAsync(0);
  return { engine, ending };
}

it.each([
  [0, ['The brief', 'A reply']],
  [null, ['The brief']],
])('with steering from %j gives the engine %j', async (from, sent) => {
  expect((await talk(from)).engine.sent).toEqual(sent);
});

it.each([
  [0, 10 * MINUTE, /nothing for 10 minutes/],
  [1, 4 * HOUR, /more than 4 hours/],
])('ends an engine that has %i commands running after %i ms', async (running, time, message) => {
  const { engine, ending } = await talk(0);
  engine.emit({ type: 'commands', running });
  await vi.advanceTimersByTimeAsync(time - 1);
  expect(engine.close).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(await ending).toEqual({ failure: { kind: 'crashed', message: expect.stringMatching(message) } });
  expect(engine.close).toHaveBeenCalled();
});
