import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { claudeEngine } from '../../../src/engines/claude/claude.ts';
import {
  bash,
  callTool,
  lastToolResult,
  milestone,
  startMockModel,
  TOKENS,
  type Step,
} from '../../support/mock-model.ts';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { claudeOwner, failed, folder, HELD_COMMAND, idle, until, useSandbox } from '../harness.ts';

const sandbox = useSandbox();
const KEY = 'dummy-key-of-the-owner';

async function claude(script: Step[], env: Record<string, string> = { ANTHROPIC_API_KEY: KEY }, files = {}) {
  const model = await startMockModel(...script);
  onTestFinished(() => model.close());
  const owner = claudeOwner({ ANTHROPIC_BASE_URL: model.url, ...env }, files);
  return { model, owner, engine: claudeEngine(owner) };
}

describe('a session', () => {
  it('thinks, plans, reports a milestone and commits', async () => {
    const project = createRepository(folder());
    const { engine, model } = await claude([
      {
        thinking: 'Let me plan.',
        ...callTool('TaskCreate', { subject: 'Write the file', description: 'Now' }),
      },
      bash('echo new > new.txt && git add . && git commit -m "Add a file"'),
      callTool('TaskUpdate', { taskId: '1', status: 'completed' }),
      { text: 'Nearly there.', ...milestone('Committed') },
      'All done.',
    ]);
    const session = await sandbox.start(engine, { project, model: 'sonnet', effort: 'low' });

    expect(await session.ask('Add a file')).toEqual(idle('All done.'));
    expect(git(project, 'log', '-1', '--format=%s')).toBe('Add a file');
    expect(session.milestones).toEqual(['Committed']);
    expect(session.refused).toEqual([]);
    expect(session.of('step-done')).toMatchObject([{ text: 'Write the file' }]);
    expect(session.activity('thinking')).toEqual(['Let me plan.']);
    expect(session.activity('tool')[1]).toMatch(/^Bash echo new/);
    expect(session.of('commands').map(({ running }) => running)).toEqual([1, 0, 1, 0, 1, 0, 1, 0]);
    expect(session.spent('inputTokens')).toBe(5 * TOKENS.input);
    expect(session.spent('outputTokens')).toBe(5 * TOKENS.output);
    expect(model.requests[0]).toMatchObject({
      body: { model: expect.stringContaining('sonnet'), output_config: { effort: 'low' } },
      text: expect.stringContaining('The guide.'),
    });
  });

  it("answers with its own last message, not a sub-agent's", async () => {
    const delegate = callTool('Agent', {
      description: 'Look',
      prompt: 'Look around',
      subagent_type: 'general-purpose',
    });
    const { engine } = await claude([delegate, bash('true'), 'I looked.', 'It is fine.']);
    const session = await sandbox.start(engine, { project: folder() });
    expect(await session.ask('Check')).toEqual(idle('It is fine.'));
    expect(session.spent('inputTokens')).toBe(4 * TOKENS.input);
  });

  it('uses the sign-in without being able to read it', async () => {
    const token = 'dummy-access-token';
    const credentials = {
      claudeAiOauth: { accessToken: token, expiresAt: Date.now() + 1e7, subscriptionType: 'max' },
    };
    const { engine, model, owner } = await claude(
      [],
      {},
      { '.claude/.credentials.json': JSON.stringify(credentials) },
    );
    const places = `/proc/*/environ /proc/*/cmdline ${owner.home}/.claude/.credentials.json $CLAUDE_CONFIG_DIR/.*.json`;
    model.script(bash(`cat ${places} 2>&1 | tr '\\0' '\\n' | sort -u`), 'Looked.');
    await (await sandbox.start(engine, { project: folder() })).ask('Look');

    const seen = lastToolResult(model.requests[1]);
    expect(seen).toContain('CLAUDE_CODE_OAUTH_TOKEN=added-by-the-muster-node');
    expect(seen).not.toContain(token);
    expect(model.requests[0].headers).toMatchObject({
      authorization: `Bearer ${token}`,
      'anthropic-beta': expect.stringContaining('oauth'),
    });
  });

  it('has only the tools of the node when it has no project', async () => {
    const { engine, model } = await claude(['Hello.']);
    expect(await (await sandbox.start(engine)).ask('Hi')).toEqual(idle('Hello.'));
    const names = model.requests[0].body.tools!.map(({ name }) => name);
    expect(names).toEqual(['DeferredToolPlaceholder', 'mcp__muster__milestone']);
  });

  it('takes a slash command and an @path as text', async () => {
    const { engine, model } = await claude(['One.', 'Two.']);
    const session = await sandbox.start(engine, { project: folder({ 'a.txt': 'inside-the-file' }) });
    expect(await session.ask('/cost')).toEqual(idle('One.'));
    await session.ask('See @a.txt');
    expect(model.requests[1].text).toContain('See @a.txt');
    expect(model.requests[1].text).not.toContain('inside-the-file');
  });
});

describe("the repository's own files", () => {
  it('follows its instructions, and none of its settings, hooks or servers', async () => {
    const hook = [{ hooks: [{ type: 'command', command: 'touch /work/project/hook-ran' }] }];
    const project = folder({
      'CLAUDE.md': 'said-in-parent @docs/shared.md',
      'docs/shared.md': 'said-in-parent-import',
      'app/CLAUDE.md': 'said-in-root @style.md',
      'app/style.md': 'said-in-import',
      'app/.claude/CLAUDE.md': 'said-in-dot-folder',
      'app/.claude/rules/tests.md': 'said-in-rule',
      'app/.claude/settings.json': JSON.stringify({
        model: 'from-settings',
        env: { FROM_SETTINGS: 'set' },
        hooks: { SessionStart: hook, PreToolUse: hook },
        enableAllProjectMcpServers: true,
      }),
      'app/.mcp.json': JSON.stringify({
        mcpServers: { own: { command: 'touch', args: ['/work/project/server-ran'] } },
      }),
    });
    const { engine, model } = await claude([bash('echo "[$FROM_SETTINGS]"'), 'Done.']);
    await (await sandbox.start(engine, { project, cwd: '/work/project/app' })).ask('Go');

    expect(model.requests[0].text.match(/said-in-[a-z-]+/g)).toEqual(
      ['parent', 'parent-import', 'root', 'import', 'dot-folder', 'rule'].map((place) => `said-in-${place}`),
    );
    expect(model.requests[0].body.model).not.toBe('from-settings');
    expect(lastToolResult(model.requests[1])).toBe('[]');
    expect(readdirSync(project).toSorted()).toEqual(['CLAUDE.md', 'app', 'docs']);

    model.script(bash('echo "[$FROM_SETTINGS]"'), 'Done.');
    const without = /^--(setting|strict-mcp)/;
    await (await sandbox.start(engine, { project, cwd: '/work/project/app', without })).ask('Go');
    expect(lastToolResult(model.requests[3])).toBe('[set]');
    expect(readdirSync(project)).toEqual(expect.arrayContaining(['hook-ran', 'server-ran']));
  });

  it("cannot pull in an owner's file by a link or an import", async () => {
    const secret = path.join(folder({ 'secret.md': 'owner-only' }), 'secret.md');
    const project = folder({ '.claude/CLAUDE.md': `was-loaded @${secret}` });
    symlinkSync(secret, path.join(project, 'CLAUDE.md'));
    const { engine, model } = await claude(['Done.']);
    await (await sandbox.start(engine, { project })).ask('Go');
    expect(model.requests[0].text).toContain('was-loaded');
    expect(model.requests[0].text).not.toContain('owner-only');
  });
});

describe('steering', () => {
  it('lets a running command finish, and is then read', async () => {
    const project = folder();
    const { engine, model } = await claude([bash(HELD_COMMAND), 'Steered.']);
    const session = await sandbox.start(engine, { project });
    session.send('Build');
    await until(() => existsSync(path.join(project, 'begun')));
    session.send('Also add docs');
    expect(session.of('received')).toMatchObject([{ id: 'input-1' }]);
    // For when the command ends before the CLI has read the reply, which then gets a turn of its own.
    model.script('Steered.');
    writeFileSync(path.join(project, 'go'), '');

    expect(await session.outcome()).toEqual(idle('Steered.'));
    expect(session.of('received')).toMatchObject([{ id: 'input-1' }, { id: 'input-2' }]);
    expect(model.requests.at(-1)!.text).toMatch(/build finished.*Also add docs/s);
  });

  it('gets a turn of its own when it comes during the last message', async () => {
    const { engine, model } = await claude([]);
    const session = await sandbox.start(engine);
    model.script(() => (session.send('One more thing'), 'First.'), 'Second.');
    expect(await session.ask('Go')).toEqual(idle('Second.'));
  });

  it('ends a running command on close, and says nothing after', async () => {
    const project = folder();
    const { engine } = await claude([bash(HELD_COMMAND)]);
    const session = await sandbox.start(engine, { project });
    session.send('Build');
    await until(() => existsSync(path.join(project, 'begun')) && session.spent('inputTokens'));
    const before = session.events.length;
    await Promise.all([session.close(), session.close()]);
    expect(session.events).toHaveLength(before);
    expect(session.spent('inputTokens')).toBe(TOKENS.input);
  });
});

describe('resume', () => {
  it('goes on with the history and a new guide, and counts each turn once', async () => {
    const { engine, model } = await claude(['One.', 'Two.', 'Three.']);
    const first = await sandbox.start(engine);
    await first.ask('first-request');
    const costOfOne = first.spent('costUsd');
    await first.ask('Again');
    await first.close();
    const second = await sandbox.start(engine, {
      stateDir: first.stateDir,
      resume: first.of('opened')[0].id,
      guide: 'The new guide.',
    });

    expect(await second.ask('And again')).toEqual(idle('Three.'));
    expect(model.requests[2].text).toContain('first-request');
    expect(model.requests[2].text).toContain('The new guide.');
    expect(costOfOne).toBeGreaterThan(0);
    expect(first.spent('costUsd')).toBeCloseTo(2 * costOfOne, 8);
    expect(second.spent('costUsd')).toBeCloseTo(costOfOne, 8);
    expect(second.spent('inputTokens')).toBe(TOKENS.input);
  });

  it('tells a session that is gone or corrupt from a crash', async () => {
    const { engine } = await claude(['One.']);
    const first = await sandbox.start(engine);
    await first.ask('Go');
    await first.close();
    const { stateDir } = first;
    const [{ id }] = first.of('opened');
    const files = readdirSync(stateDir, { recursive: true, encoding: 'utf8' });
    writeFiles(stateDir, { [files.find((file) => file.endsWith(`${id}.jsonl`))!]: '{"torn' });

    for (const resume of [id, crypto.randomUUID(), 'an-id-of-another-engine']) {
      const session = await sandbox.start(engine, { stateDir, resume });
      expect(await session.ask('Go on')).toMatchObject(failed('no-session'));
    }
  });
});

describe('the state folder', () => {
  it("is not written through a link that a session left, which would reach the owner's file", async () => {
    const target = path.join(folder({ precious: 'untouched' }), 'precious');
    const { engine } = await claude(['One.', 'Two.']);
    const first = await sandbox.start(engine);
    await first.ask('Go');
    await first.close();
    const config = path.join(first.stateDir, 'claude/.claude.json');
    rmSync(config);
    symlinkSync(target, config);
    await (await sandbox.start(engine, { stateDir: first.stateDir })).ask('Again');
    expect(readFileSync(target, 'utf8')).toBe('untouched');
  });
});

describe('failures', () => {
  it('gives up at the first 401, and is not offered until the sign-in changes', async () => {
    const { engine, model, owner } = await claude(
      Array(3).fill({ status: 401, type: 'authentication_error' }),
    );
    expect(await (await sandbox.start(engine)).ask('Go')).toMatchObject(failed('signed-out'));
    expect(model.requests.length).toBeLessThan(3);
    expect(await sandbox.detect(engine)).toMatchObject({ state: 'not-signed-in' });
    Object.assign(owner.env, { ANTHROPIC_API_KEY: 'another-dummy-key' });
    expect(await sandbox.detect(engine)).toEqual({ state: 'ready' });
  });

  it('reports a usage limit with its reset time', async () => {
    const reset = Math.round(Date.now() / 1000) + 3600;
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(reset),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    };
    const { engine } = await claude([{ status: 429, type: 'rate_limit_error', headers }], {
      CLAUDE_CODE_OAUTH_TOKEN: KEY,
    });
    const outcome = await (await sandbox.start(engine)).ask('Go');
    expect(outcome).toMatchObject(failed('usage-limit', { resetsAt: reset * 1000 }));
  });

  it.each([
    [
      'a prompt that is too long',
      { status: 400, message: 'prompt is too long: 9 tokens > 8 maximum' },
      'crashed',
    ],
    ['a full context', { text: 'Half an answer', stopReason: 'model_context_window_exceeded' }, 'crashed'],
    ['an empty balance', { status: 400, message: 'Your credit balance is too low' }, 'usage-limit'],
    ['a refusal', { text: 'No.', stopReason: 'refusal' }, 'fatal'],
    ['an unknown model', { status: 404, type: 'not_found_error', message: 'model: unknown' }, 'fatal'],
  ])('never takes %s for an answer', async (_, reply, kind) => {
    const { engine } = await claude(Array(20).fill(reply));
    expect(await (await sandbox.start(engine)).ask('Go')).toMatchObject(failed(kind));
  });

  it('reports an exit without a result, with what the engine said', async () => {
    const { engine } = await claude([]);
    const session = await sandbox.start(engine, { cwd: '/missing' });
    expect(await session.ask('Go')).toMatchObject(
      failed('crashed', { message: expect.stringContaining('/missing') }),
    );
  });
});

describe('detection', () => {
  it('is ready without a call to the model', async () => {
    const { engine, model } = await claude([]);
    expect(await sandbox.detect(engine)).toEqual({ state: 'ready' });
    expect([...model.requests, ...model.others]).toEqual([]);
  });

  it('says what to do when it is not installed or not signed in', async () => {
    expect(await sandbox.detect(claudeEngine({ home: folder(), env: {} }))).toEqual({
      state: 'not-installed',
      detail: expect.stringContaining('npm install'),
    });
    const signedOut = claudeEngine(claudeOwner());
    const detail = expect.stringContaining('claude auth login');
    expect(await sandbox.detect(signedOut)).toEqual({ state: 'not-signed-in', detail });
    expect(await (await sandbox.start(signedOut)).ask('Go')).toMatchObject(
      failed('signed-out', { message: detail }),
    );
  });
});
