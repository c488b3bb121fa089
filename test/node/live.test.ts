import fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { createLiveStream } from '../../src/node/live.ts';

const SECRET = 'sk-secret-sk-value';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function shown(pieces, secrets) {
  let text = '';
  const live = createLiveStream(
    (activity) => (text += activity.map((piece) => piece.text).join('')),
    () => secrets,
  );
  for (const piece of pieces) {
    live.add({ kind: 'thinking', text: piece });
    vi.runAllTimers();
  }
  return text;
}

it('masks a secret however the engine cuts it up', () => {
  const whole = `The key sk- is ${SECRET}, twice: ${SECRET}.`;
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(whole.length), { maxLength: 12 }), (cuts) => {
      const edges = [0, ...cuts.toSorted((a, b) => a - b), whole.length];
      const pieces = edges.slice(1).map((end, index) => whole.slice(edges[index], end));
      expect(shown(pieces, [SECRET])).toBe('The key sk- is [secret], twice: [secret].');
      expect(shown(pieces, [])).toBe(whole);
    }),
    { seed: 1 },
  );
});

it('shows a bounded part of a flood', () => {
  const show = vi.fn();
  const live = createLiveStream(show, () => []);
  for (let count = 0; count < 10_000; count++) live.add({ kind: 'text', text: 'x'.repeat(1000) });
  vi.runAllTimers();
  expect(show).toHaveBeenCalledExactlyOnceWith([{ kind: 'text', text: 'x'.repeat(16_000) }]);
});
