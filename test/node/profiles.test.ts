import { mkdirSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import * as changes from '../../src/node/engine-changes.ts';
import { EngineSettings } from '../../src/node/engine-settings.ts';
import { createEngineShelf } from '../../src/node/engine-shelf.ts';
import { listProfiles } from '../../src/node/profiles.ts';
import { homeAt } from '../../src/system/home.ts';
import { folder, ownerOf, useSandbox } from '../engines/harness.ts';

const after = (...steps: ((settings: EngineSettings) => object)[]) =>
  steps.reduce(
    (settings, step) => EngineSettings.parse({ ...settings, ...step(settings) }),
    EngineSettings.parse({}),
  );
const add = (wish: object) => changes.addProfile({ name: 'mine', engine: 'claude', ...wish }, ['KEY']);
const agent = changes.addEngine({ name: 'agent', command: 'agent', args: [] });
const offered = (settings: EngineSettings) =>
  listProfiles(settings).flatMap(({ name, on }) => (on ? name : []));

it('has the same built-in profiles everywhere, then those of the owner, and one default', () => {
  const builtIn = ['claude', 'opus', 'opus-max', 'codex', 'gemini', 'opencode'];
  expect(offered(after())).toEqual(builtIn);
  const chosen = [add({ name: ' Mine ', effort: 'HIGH' }), changes.chooseDefault('mine')];
  expect(listProfiles(after(...chosen))[0]).toEqual({
    name: 'mine',
    engine: 'claude',
    effort: 'high',
    on: true,
  });
  for (const undo of [changes.removeProfile('mine'), changes.switchProfile('mine', false)]) {
    expect(offered(after(...chosen, undo))).toEqual(builtIn);
    expect(after(...chosen, undo).defaultProfile).toBeNull();
  }
  expect(offered(after(changes.switchProfile('codex', false), changes.chooseDefault('codex')))[0]).toBe(
    'codex',
  );
  expect(after(add({}), add({ model: 'haiku' })).profiles).toMatchObject([{ model: 'haiku' }]);
});

it.each([
  [[add({ name: 'opus' })], /built-in/],
  [[agent, add({ name: 'agent' })], /taken/],
  [[add({ name: 'agent' }), agent], /taken/],
  [[add({ engine: 'other' })], /no engine named other.*claude, codex, gemini, opencode/],
  [[add({ effort: 'huge' })], /low, medium, high/],
  [[add({ model: '--resume=other' })], /one word/],
  [[add({ engine: 'opencode', model: 'gpt' })], /provider\/model/],
  [[add({ engine: 'opencode', key: 'KEY' })], /which API/],
  [[add({ engine: 'opencode', url: 'http://localhost:1' })], /Name the model/],
  [[add({ api: 'openai', key: 'KEY' })], /only this API: anthropic/],
  [[add({ api: 'anthropic' })], /a key or an address/],
  [[add({ url: 'localhost:11434' })], /http:\/\//],
  [[add({ url: 'https://me:hidden@example.com' })], /^(?!.*hidden).*no password/],
  [[add({ key: 'AIzaPasted' })], /^(?!.*AIza).*muster node key set/],
  [[agent, add({ engine: 'agent', key: 'KEY' })], /which API agent speaks/],
  [[agent, add({ engine: 'agent' }), changes.removeEngine('agent')], /use it first: mine/],
  [[changes.removeProfile('opus')], /profile off opus/],
  [[changes.switchProfile('other', true)], /no profile named other/],
  [[changes.exposeSignIn('other', true)], /one of: claude/],
  [Array.from({ length: 44 }, (_, index) => add({ name: `p${index}` })), /at most 50/],
])('refuses change %# with its cause', (steps, cause) => {
  expect(() => after(...steps)).toThrow(cause);
});

describe('the shelf', () => {
  const sandbox = useSandbox();

  it('opens no sandbox for what is not installed, and withdraws a key apart from its engine', async () => {
    const home = homeAt(folder());
    mkdirSync(`${home.root}/node`, { recursive: true });
    let key: string | null = null;
    const [open, onLost] = [vi.fn(sandbox.open), vi.fn()];
    const owner = ownerOf('claude', { ANTHROPIC_API_KEY: 'dummy-key' });
    const shelf = createEngineShelf({
      home,
      owner,
      sandbox: { open },
      keys: { get: async () => key },
      onLost,
    } as never);
    const settings = after(add({ key: 'KEY' }), changes.switchProfile('opus-max', false));
    const usable = async () => (
      shelf.stock(settings),
      await shelf.detect(),
      shelf.profiles().map(({ name }) => name)
    );
    const engineOf = (name: string) => shelf.profiles().find((each) => each.name === name)!.engine;

    expect(await usable()).toEqual(['claude', 'opus']);
    expect(open).toHaveBeenCalledTimes(2);
    expect(shelf.engines()[1]).toMatchObject({
      name: 'mine',
      detail: expect.stringContaining('key set KEY'),
    });
    key = 'first-key';
    expect(await usable()).toEqual(['claude', 'opus', 'mine']);
    await shelf.withdraw(engineOf('mine'), 'signed-out', {} as never);
    expect(await usable()).toEqual(['claude', 'opus']);
    await shelf.withdraw(engineOf('opus'), 'usage-limit', {} as never);
    key = 'second-key';
    expect(await usable()).toEqual(['mine']);

    expect(onLost).not.toHaveBeenCalled();
    key = null;
    expect([await usable(), await usable()]).toEqual([[], []]);
    expect(onLost.mock.calls).toEqual([['mine', expect.objectContaining({ state: 'not-signed-in' })]]);
  });
});
