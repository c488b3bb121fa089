import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { type AcpDefinition, acpEngine } from '../../../src/engines/acp/acp.ts';
import type { ApiName } from '../../../src/engines/model/apis.ts';
import { enginePaths } from '../../support/engine-paths.ts';
import { callTool, startMockModel, type Step, TOKENS } from '../../support/mock-model.ts';
import { failed, folder, HELD_COMMAND, idle, puppetPath, until, useSandbox } from '../harness.ts';

const sandbox = useSandbox();

const engineOf = (command: string, ...args: string[]) =>
  acpEngine({ name: 'agent', command, args }, { home: folder(), env: { PATH: process.env.PATH } });
const puppet = (capabilities?: object) =>
  engineOf(process.execPath, puppetPath, ...(capabilities ? [JSON.stringify(capabilities)] : []));

/** An agent that gives these answers by method, and tells each request back as a line of its message. */
const answering = (answers: object) =>
  engineOf(
    process.execPath,
    '-e',
    `const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
    let asked = '';
    console.log('A banner');
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      if (params.configId) asked += params.configId + '=' + params.value + ' ';
      const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: asked } };
      if (params.prompt) send({ method: 'session/update', params: { sessionId: 's', update } });
      const usual = { protocolVersion: 1, sessionId: 's', stopReason: 'end_turn' };
      const { error, ...result } = ${JSON.stringify(answers)}[method] ?? {};
      if (params.cwd && params.cwd !== process.cwd()) throw new Error('Not its own folder.');
      send(error ? { id, error } : { id, result: { ...usual, ...result } });
    });`,
  );

const command = (name: string, value: object) => `!${name} ${JSON.stringify(value)}`;
const say = (text: string) =>
  command('update', { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const cost = (amount: number) =>
  command('update', { sessionUpdate: 'usage_update', used: 1, size: 2, cost: { amount, currency: 'USD' } });
const plan = (...statuses: string[]) =>
  command('update', {
    sessionUpdate: 'plan',
    entries: statuses.map((status, index) => ({ content: `Step ${index + 1}`, priority: 'medium', status })),
  });

describe('a session', () => {
  it('streams its work, and its result is only the last message', async () => {
    const session = await sandbox.start(puppet(), { project: folder({ 'a.txt': 'content' }) });
    const lines = [
      '!think Hmm',
      say('Let me look.'),
      '@build !sh cat a.txt',
      '!milestone Read it',
      say('Found: '),
    ];
    expect(await session.ask(lines.join('\n'))).toEqual(idle('Found: puppet: content'));
    expect(session.milestones).toEqual(['Read it']);
    expect(session.activity('thinking')).toEqual(['Hmm']);
    expect(session.activity('tool')).toEqual(['cat a.txt', 'milestone']);
    expect(session.of('commands').map(({ running }) => running)).toEqual([1, 0, 1, 0]);
    expect(session.of('usage')).toMatchObject([
      { usage: { inputTokens: 10, outputTokens: 5, costUsd: null } },
    ]);
  });

  it('starts its process before `start` returns', () => {
    const spawn = vi.fn(() => {
      throw new Error('No room.');
    });
    const onEvent = vi.fn();
    puppet().start({ spawn, onEvent, stateDir: folder() } as never);
    expect(spawn).toHaveBeenCalledOnce();
    expect(onEvent).not.toHaveBeenCalled();
  });

  it('reports each step of its plan once', async () => {
    const session = await sandbox.start(puppet());
    await session.ask(
      [plan('completed', 'pending'), plan('completed', 'in_progress'), plan('completed', 'completed')].join(
        '\n',
      ),
    );
    expect(session.of('step-done').map(({ text }) => text)).toEqual(['Step 1', 'Step 2']);
  });

  it("never starts a prompt with a person's text, and gives the guide once", async () => {
    const session = await sandbox.start(puppet());
    expect(await session.ask('/about !echo')).toEqual(
      idle('puppet: From Muster:\n\nThe guide.\n\n/about !echo'),
    );
    expect(await session.ask('/quit !echo')).toEqual(idle('puppet: From Muster:\n\n/quit !echo'));
  });

  it('tells the agent and the node of a picture that the agent does not take', async () => {
    const outcomes = [];
    for (const image of [true, false]) {
      const session = await sandbox.start(puppet({ promptCapabilities: { image } }));
      session.send('!echo', undefined, [{ mediaType: 'image/png', data: 'AAAA' }]);
      const { result } = await session.outcome();
      outcomes.push([result.includes('could not be shown: all'), session.of('blind').length]);
    }
    expect(outcomes).toEqual([
      [false, 0],
      [true, 1],
    ]);
  });

  it('is given permission by kind', async () => {
    const ask = (...kinds: string[]) =>
      command(
        'ask',
        kinds.map((kind, id) => ({ kind, name: kind, optionId: `${id}` })),
      );
    const session = await sandbox.start(puppet());
    const asked = [ask('reject_once', 'allow_always', 'allow_once'), ask('allow_always'), ask('reject_once')];
    expect(await session.ask(asked.join('\n'))).toEqual(idle('puppet: 2\n0\ncancelled'));
  });

  it('keeps steering pending until the running command and its turn have ended', async () => {
    const project = folder();
    const session = await sandbox.start(puppet(), { project });
    session.send(`!sh ${HELD_COMMAND} > built`);
    await until(() => existsSync(path.join(project, 'begun')));
    session.send('!sh cat built');
    session.send('!sh echo second');
    expect(session.of('received')).toHaveLength(1);
    writeFileSync(path.join(project, 'go'), '');
    expect(await session.outcome()).toEqual(idle('puppet: build finished\nsecond'));
    expect(session.of('received').map(({ id }) => id)).toEqual(['input-1', 'input-2', 'input-3']);
  });

  it('gets the model and effort that were asked for, or fails', async () => {
    const option = (id: string, category: string) => ({
      id,
      category,
      name: id,
      type: 'select',
      currentValue: '',
      options: [],
    });
    const offer = { configOptions: [option('m', 'model'), option('e', 'thought_level')] };
    const choosy = answering({ 'session/new': offer, 'session/set_config_option': offer });
    const wish = { model: 'large', effort: 'high' };
    expect(await (await sandbox.start(choosy, wish)).ask('Go')).toEqual(idle('m=large e=high'));
    expect(await (await sandbox.start(puppet(), wish)).ask('Go')).toMatchObject(failed('fatal'));
  });
});

describe("a profile's key", () => {
  const KEY = 'dummy-key-of-the-owner';

  async function keyed(agent: AcpDefinition, api: ApiName, ...script: Step[]) {
    const model = await startMockModel(...script);
    onTestFinished(() => model.close());
    const owner = { home: folder(), env: { PATH: path.dirname(process.execPath) } };
    const options = { endpoint: { api, url: model.url }, key: { name: 'KEY', read: async () => KEY } };
    return { model, engine: acpEngine(agent, owner, options) };
  }

  it('serves a real agent for which there is no code, and stays hidden from it', async () => {
    const agent = { name: 'agent', command: enginePaths.gemini, args: ['--acp', '--model=gemini-2.5-flash'] };
    const look = callTool('run_shell_command', {
      command: 'cat /proc/*/environ | tr "\\0" "\\n" | grep API_KEY',
    });
    const { model, engine } = await keyed(agent, 'google', look, 'Looked.', { status: 401 });
    expect(await sandbox.detect(engine)).toEqual({ state: 'ready' });

    const session = await sandbox.start(engine, { project: folder() });
    expect(await session.ask('Look')).toEqual(idle('Looked.'));
    expect(model.requests[1].headers['x-goog-api-key']).toBe(KEY);
    expect(model.requests[1].text).toContain('GEMINI_API_KEY=added-by-the-muster-node');
    expect(model.requests[1].text).not.toContain(KEY);
    expect(session.spent('inputTokens')).toBe(2 * TOKENS.input);
    const message = expect.stringContaining('muster node key set KEY');
    expect(await session.ask('Again')).toMatchObject(failed('signed-out', { message }));
  });

  it.each([
    ['anthropic', 'ANTHROPIC', '/v1/messages', { 'x-api-key': KEY }],
    ['openai', 'OPENAI', '/chat/completions', { authorization: `Bearer ${KEY}` }],
  ] as const)('reaches the API of %s by its usual variables', async (api, maker, route, headers) => {
    const agent = { name: 'agent', command: process.execPath, args: [puppetPath] };
    const { model, engine } = await keyed(agent, api, 'Hello.');
    const call = `fetch('$${maker}_BASE_URL${route}', { method: 'POST', body: '{}' })`;
    const said = await (await sandbox.start(engine)).ask(`!sh node -e "${call}"; echo $${maker}_API_KEY`);
    expect(said).toEqual(idle('puppet: added-by-the-muster-node'));
    expect(model.requests).toMatchObject([{ headers }]);
  });
});

describe('resume', () => {
  it.each([{ sessionCapabilities: { resume: {} } }, { loadSession: true }])(
    'works with %j',
    async (capabilities) => {
      const engine = puppet(capabilities);
      const first = await sandbox.start(engine);
      await first.ask(`remember-this\n${cost(1)}\n${cost(3)}`);
      await first.close();
      const second = await sandbox.start(engine, {
        stateDir: first.stateDir,
        resume: first.of('opened')[0].id,
      });
      expect(await second.ask(`!history\n${cost(7)}`)).toEqual(
        idle(expect.stringMatching(/^puppet: .*remember-this/s)),
      );
      expect([first.spent('costUsd'), second.spent('costUsd')]).toEqual([3, 4]);
    },
  );

  it.each([undefined, {}])('has no session to go on with, with the capabilities %j', async (capabilities) => {
    const session = await sandbox.start(puppet(capabilities), { resume: 'gone' });
    expect(await session.ask('Go')).toMatchObject(failed('no-session'));
  });
});

describe('failures', () => {
  it.each([
    [{ result: { stopReason: 'max_tokens' } }, 'crashed'],
    [{ result: { stopReason: 'cancelled' } }, 'crashed'],
    [{ result: {} }, 'crashed'],
    [{ result: { stopReason: 'refusal' } }, 'fatal'],
    [{ error: { code: -32603, message: 'Internal error' } }, 'crashed'],
    [{ error: { code: -32000, message: 'Authentication required' } }, 'signed-out'],
    [{ error: { code: 429, message: 'Quota' } }, 'usage-limit'],
  ])('takes %j for %s', async (reply, kind) => {
    const session = await sandbox.start(puppet());
    expect(await session.ask(`${say('Looks fine')}\n${command('reply', reply)}`)).toMatchObject(failed(kind));
  });

  it('reports a crash with what the agent said', async () => {
    const message = 'The engine exited with code 1. The puppet was told to crash.';
    expect(await (await sandbox.start(puppet())).ask('!crash')).toMatchObject(failed('crashed', { message }));
  });

  it('notices a death between turns', async () => {
    const project = folder();
    const session = await sandbox.start(puppet(), { project });
    await session.ask(`!sh (${HELD_COMMAND}; kill $PPID) >/dev/null 2>&1 &`);
    writeFileSync(path.join(project, 'go'), '');
    expect(await session.outcome()).toMatchObject(failed('crashed'));
  });

  it('stops an agent that hangs, and says nothing after', async () => {
    const session = await sandbox.start(puppet());
    session.send('!hang');
    await until(() => session.of('received')[0]);
    await session.close();
    expect(session.events.map(({ type }) => type)).toEqual(['opened', 'received']);
  });

  it('ends an agent that writes one endless line', async () => {
    const session = await sandbox.start(engineOf('cat', '/dev/zero'));
    expect(await session.ask('Go')).toMatchObject(
      failed('crashed', { message: expect.stringContaining('32 MiB') }),
    );
  });
});

describe('detection', () => {
  it('tells the states apart', async () => {
    const signedOut = answering({ 'session/new': { error: { code: -32000, message: 'Set a key' } } });
    const detail = (part: string) => expect.stringContaining(part);
    expect(await sandbox.detect(puppet())).toEqual({ state: 'ready' });
    expect(await sandbox.detect(engineOf('missing-agent'))).toEqual({
      state: 'not-installed',
      detail: detail('missing-agent'),
    });
    expect(await sandbox.detect(signedOut)).toEqual({
      state: 'not-signed-in',
      detail: expect.stringMatching(/Set a key.*profile add NAME agent --api/),
    });
    expect(await sandbox.detect(engineOf('sh', '-c', 'echo Broken >&2'))).toEqual({
      state: 'no-answer',
      detail: detail('Broken'),
    });
    const future = answering({ initialize: { protocolVersion: 9 } });
    expect(await sandbox.detect(future)).toEqual({ state: 'no-answer', detail: detail('version 9') });
  });
});
