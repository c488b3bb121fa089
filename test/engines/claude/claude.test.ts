// What only Claude Code does. The rest is in the contract of all engines.

import { readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { claude as cli } from '../../../src/engines/claude/claude.ts';
import { cliEngine } from '../../../src/engines/cli.ts';
import { bash, callTool, startMockModel, TOKENS, type Step } from '../../support/mock-model.ts';
import { writeFiles } from '../../support/repository.ts';
import { failed, folder, idle, ownerOf, useSandbox } from '../harness.ts';

const sandbox = useSandbox();
const KEY = 'dummy-key-of-the-owner';

async function claude(script: Step[]) {
  const model = await startMockModel(...script);
  onTestFinished(() => model.close());
  const owner = ownerOf('claude', { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: KEY });
  return { model, engine: cliEngine(cli, owner) };
}

describe('a session', () => {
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
});

describe("the repository's own files", () => {
  it('follows its instructions, wherever they are', async () => {
    const project = folder({
      'CLAUDE.md': 'said-in-parent @docs/shared.md',
      'docs/shared.md': 'said-in-parent-import',
      'app/CLAUDE.md': 'said-in-root @style.md',
      'app/style.md': 'said-in-import',
      'app/.claude/CLAUDE.md': 'said-in-dot-folder',
      'app/.claude/rules/tests.md': 'said-in-rule',
    });
    const { engine, model } = await claude(['Done.']);
    await (await sandbox.start(engine, { project, cwd: '/work/project/app' })).ask('Go');

    expect(model.requests[0].text.match(/said-in-[a-z-]+/g)).toEqual(
      ['parent', 'parent-import', 'root', 'import', 'dot-folder', 'rule'].map((place) => `said-in-${place}`),
    );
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

describe('resume', () => {
  it('counts the cost of each turn once', async () => {
    const { engine } = await claude(['One.', 'Two.', 'Three.']);
    const first = await sandbox.start(engine);
    await first.ask('first-request');
    const costOfOne = first.spent('costUsd');
    await first.ask('Again');
    await first.close();
    const second = await sandbox.start(engine, {
      stateDir: first.stateDir,
      resume: first.of('opened')[0].id,
    });

    expect(await second.ask('And again')).toEqual(idle('Three.'));
    expect(costOfOne).toBeGreaterThan(0);
    expect(first.spent('costUsd')).toBeCloseTo(2 * costOfOne, 8);
    expect(second.spent('costUsd')).toBeCloseTo(costOfOne, 8);
    expect(second.spent('inputTokens')).toBe(TOKENS.input);
  });

  it("tells a session that is corrupt or another's from a crash", async () => {
    const { engine } = await claude(['One.']);
    const first = await sandbox.start(engine);
    await first.ask('Go');
    await first.close();
    const { stateDir } = first;
    const [{ id }] = first.of('opened');
    const files = readdirSync(stateDir, { recursive: true, encoding: 'utf8' });
    writeFiles(stateDir, { [files.find((file) => file.endsWith(`${id}.jsonl`))!]: '{"torn' });

    for (const resume of [id, 'an-id-of-another-engine']) {
      const session = await sandbox.start(engine, { stateDir, resume });
      expect(await session.ask('Go on')).toMatchObject(failed('no-session'));
    }
  });
});

describe('failures', () => {
  it.each([
    [
      'a prompt that is too long',
      { status: 400, message: 'prompt is too long: 9 tokens > 8 maximum' },
      'crashed',
    ],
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
