import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, it } from 'vitest';
import { KEPT, openState } from '../../../src/bridges/slack/state.ts';

it('forgets what is old, and never what still waits for the hub', ({ onTestFinished }) => {
  const dir = mkdtempSync(path.join(tmpdir(), 'muster-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const state = openState(path.join(dir, 'state.db'));
  const [done, waiting] = ['C1', 'C2'].map((channel) => ({ channel, ts: '1.0' }));
  const pair = { id: 'm1', place: 'C1' };
  state.hear(done);
  state.hear(waiting);
  state.finish(done);
  state.want(pair, 'general', 1);
  const after = (time) => {
    state.prune(Date.now() + time);
    state.hear(done);
    return [state.waiting().map(({ said }) => said.channel), state.pair(pair)?.id];
  };
  expect(after(KEPT.missed)).toEqual([['C2'], 'm1']);
  expect(after(KEPT.pair + 1)).toEqual([expect.arrayContaining(['C1', 'C2']), undefined]);
});
