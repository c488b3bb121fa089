// What every engine promises, on the real CLIs in the real sandbox, each signed in with a subscription.
// A start costs seconds, so each test tells a whole story.

import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { cliNamed } from '../../src/engines/catalogue.ts';
import { cliEngine } from '../../src/engines/cli.ts';
import { startMockModel, type Step, TOKENS } from '../support/mock-model.ts';
import { processesWith } from '../support/processes.ts';
import { createRepository, git } from '../support/repository.ts';
import { SUBSCRIPTIONS } from '../support/subscriptions.ts';
import { DIALECTS, PIXEL, RESET } from './dialects.ts';
import { failed, folder, HELD_COMMAND, idle, ownerOf, until, useSandbox } from './harness.ts';

const sandbox = useSandbox();

const png = (data: string) => ({ mediaType: 'image/png', data }) as const;
const hasPicture = ({ text }) => /"(media_type|mimeType)":"image|data:image/.test(text);
const never = new Promise<never>(() => {});

/** Gemini CLI trusts the folder from the start, as it does by itself on a computer where starting takes ten seconds. */
const slowly = (command) => ({ ...command, env: { ...command.env, GEMINI_CLI_TRUST_WORKSPACE: 'true' } });

describe.each(Object.keys(DIALECTS) as (keyof typeof DIALECTS)[])('%s', { timeout: 180_000 }, (name) => {
  const dialect = DIALECTS[name];
  const { shell } = dialect;
  const cli = cliNamed(name)!;

  async function signedIn(script: Step[], wish?: { model: string }) {
    const model = await startMockModel(...script);
    onTestFinished(() => model.close());
    const { token, env, files } = SUBSCRIPTIONS[name](model.url);
    const owner = ownerOf(name, env, files);
    return { model, owner, token, engine: cliEngine(cli, owner, wish) };
  }

  it('edits and commits by the rules of the repository, is steered and stopped, and resumes', async () => {
    const project = createRepository(folder(), {
      [dialect.instructions]: 'said-by-the-repository',
      'a.txt': 'inside-the-file',
      ...dialect.settings,
    });
    const { engine, model, owner, token } = await signedIn([], dialect.choice);
    const start = { project, alter: slowly, ...dialect.choice };
    const look = `cat /proc/*/environ /proc/*/cmdline | tr '\\0' '\\n' | grep -a -e added-by -e dummy- | sort -u; grep -rsa dummy-access ${owner.home} /var/lib/muster-engine /tmp ~`;
    const [first, ...rest] = [
      shell('echo new > new.txt && git add new.txt && git commit -m "Add a file"'),
      ...dialect.plan('Write the file'),
      dialect.milestone('muster', 'Committed'),
      { text: 'Nearly there.', ...dialect.milestone('other', 'For the other server') },
      shell(look),
    ];
    model.script({ thinking: 'Let me think.', ...first }, ...rest, 'All done.');
    const session = await sandbox.start(engine, start);
    session.send(`${dialect.command} the first-request, see @a.txt @/work/project/a.txt`, undefined, [
      png(PIXEL),
    ]);

    expect(await session.outcome()).toEqual(idle('All done.'));
    expect(git(project, 'log', '-1', '--format=%s')).toBe('Add a file');
    expect(session.milestones).toEqual(['Committed']);
    expect(session.served).toEqual(['For the other server']);
    expect(session.of('step-done')).toMatchObject([{ text: 'Write the file' }]);
    expect(session.activity('thinking').join()).toContain('Let me think.');
    expect(session.activity('tool').join()).toContain('echo new');
    expect(session.of('commands').at(-1)).toMatchObject({ running: 0 });
    expect(session.spent('inputTokens')).toBe(model.requests.length * TOKENS.input);
    expect(session.spent('outputTokens')).toBe(model.requests.length * TOKENS.output);
    expect(session.spent('costUsd') > 0).toBe(dialect.reportsCost);

    const [opening] = model.requests;
    for (const part of [...dialect.chosen, dialect.fileTools, 'The guide.', 'said-by-the-repository'])
      expect(opening.text).toMatch(part);
    expect(opening.text).toContain(`${dialect.command} the first-request, see @a.txt`);
    expect(opening.text).not.toContain('inside-the-file');
    expect(hasPicture(opening)).toBe(true);
    expect(session.of('blind')).toEqual([]);
    expect(readdirSync(project).filter((file) => file.endsWith('-ran'))).toEqual([]);
    expect(opening.headers.authorization).toBe(`Bearer ${token}`);
    expect(model.requests.at(-1)!.text).toContain('added-by-the-muster-node');
    expect(model.requests.at(-1)!.text).not.toContain(token);

    // Steering waits for the build, and its receipt comes when the model has it.
    const has = (file: string) => existsSync(path.join(project, file));
    const answer = ({ text }) => (text.includes('Also add docs') ? 'Steered.' : 'Built.');
    model.script(
      shell(`${HELD_COMMAND} > built`),
      async (request) => (await until(() => has('built')), answer(request)),
      answer,
    );
    session.send('Build');
    await until(() => has('begun'));
    session.send('Also add docs');
    expect(session.of('received')).toHaveLength(2);
    writeFileSync(path.join(project, 'go'), '');
    expect(await session.outcome()).toEqual(idle('Steered.'));
    expect(session.of('received').map(({ id }) => id)).toEqual(['input-1', 'input-2', 'input-3']);

    // A stop ends the running command, and nothing is said after it.
    const SLEEP = `sleep 600.${process.pid}`;
    model.rescript(shell(SLEEP));
    session.send('Sleep now');
    await until(() => processesWith(SLEEP).length > 0);
    const closed = Promise.all([session.close(), session.close()]);
    const said = session.events.length;
    await closed;
    expect(processesWith(SLEEP)).toEqual([]);
    expect(session.events).toHaveLength(said);

    // The next process has the history and the new guide, and counts only its own tokens.
    model.rescript('Resumed.', shell('kill -9 $PPID'));
    const { stateDir } = session;
    const resumed = await sandbox.start(engine, {
      ...start,
      stateDir,
      resume: session.of('opened')[0].id,
      guide: 'The new guide.',
    });
    expect(await resumed.ask('Go on')).toEqual(idle('Resumed.'));
    expect(model.requests.at(-1)!.text).toContain('first-request');
    expect(model.requests.at(-1)!.text).toContain('The new guide.');
    expect(resumed.spent('inputTokens')).toBe(TOKENS.input);
    expect(await resumed.ask('Crash')).toMatchObject(failed('crashed'));
    // Gemini CLI asks Google whose the placeholder is, and does without an answer.
    expect(
      [...session.refused, ...resumed.refused].filter((host) => host !== 'www.googleapis.com:443'),
    ).toEqual([]);
  });

  it('only talks without a project, gets by without pictures that are refused, and stops at a limit', async () => {
    const unlessPicture = (request) =>
      hasPicture(request) ? { status: 400, message: 'Bad image' } : 'Hello.';
    const secret = path.join(folder({ 'a.txt': 'inside-the-file' }), 'a.txt');
    const { engine, model } = await signedIn(Array(6).fill(unlessPicture));
    const session = await sandbox.start(engine, {
      alter: (command) => ({
        ...command,
        mounts: [...command.mounts!, { source: secret, target: secret, writable: false }],
      }),
    });
    const corrupt = Buffer.from(PIXEL, 'base64').subarray(0, 40).toString('base64');
    session.send('Hi', undefined, [png(PIXEL), png(corrupt), png('A'.repeat(40 << 20))]);
    expect(await session.outcome()).toEqual(idle('Hello.'));
    expect(model.requests.at(-1)!.text).toMatch(/could not be shown: number 3/);
    expect(model.requests.at(-1)!.text).toMatch(/A picture is left out|could not be shown: all/);
    // Once for the one that is too large, and again for those that were refused.
    expect(session.of('blind').length).toBeGreaterThan(1);
    expect(model.requests[0].text.match(dialect.fileTools)?.[0]).toBeUndefined();

    model.rescript(
      shell(`cat ${secret}`),
      dialect.milestone('muster', 'Talked'),
      dialect.milestone('other', 'Looked it up'),
      'No files.',
    );
    expect(await session.ask('Read it')).toEqual(idle('No files.'));
    expect([session.milestones, session.served]).toEqual([['Talked'], ['Looked it up']]);
    expect(model.requests.at(-1)!.text).not.toContain('inside-the-file');

    // A reply that comes during the last message is answered too, once.
    const answer = ({ text }) => `Heard it ${text.split('One more thing').length - 1} time.`;
    model.rescript(() => (session.send('One more thing'), 'First.'), answer);
    expect(await session.ask('Go')).toEqual(idle('Heard it 1 time.'));

    model.rescript(...Array(10).fill(dialect.limit));
    expect(await session.ask('More')).toMatchObject(failed('usage-limit', { resetsAt: RESET }));
  });

  it('is detected with no call to the model, and withdrawn at the first 401', async () => {
    const missing = { state: 'not-installed', detail: expect.stringContaining('npm install') };
    expect(cliEngine(cli, { home: folder(), env: {} }).absence!()).toEqual(missing);
    const signedOut = { state: 'not-signed-in', detail: expect.stringContaining(`\`${name}`) };
    expect(await sandbox.detect(cliEngine(cli, ownerOf(name)))).toEqual(signedOut);
    const broken = await signedIn([]);
    broken.owner.env.PATH = path.dirname(brokenProgram());
    expect(await sandbox.detect(broken.engine)).toEqual({
      state: 'no-answer',
      detail: expect.stringMatching(/Broken.* run `/s),
    });

    const { engine, model } = await signedIn(Array(3).fill({ status: 401, type: 'authentication_error' }));
    expect(await sandbox.detect(engine)).toEqual({ state: 'ready' });
    expect([...model.requests, ...model.others]).toEqual([]);
    const session = await sandbox.start(engine);
    expect(await session.ask('Go')).toMatchObject(failed('signed-out', { message: signedOut.detail }));
    expect(model.requests).toHaveLength(1);
    expect(await sandbox.detect(engine)).toEqual(signedOut);
  });

  function brokenProgram() {
    const file = path.join(folder(), name);
    writeFileSync(file, '#!/bin/sh\necho Broken >&2', { mode: 0o755 });
    return file;
  }

  it('without its guards runs commands and opens paths, and it lets go of a model that hangs', async () => {
    const project = createRepository(folder(), { ...dialect.settings, 'a.txt': 'inside-the-file' });
    const { engine, model } = await signedIn(['One.', 'Two.']);
    const { unguarded, asTyped: tamper } = dialect;
    const session = await sandbox.start(engine, { project, alter: slowly, tamper, ...unguarded });
    await session.ask(dialect.command);
    const asText = model.requests.some(({ text }) => text.includes(`${dialect.command}"`));
    // Codex adds the skill's file to the text. The others run the command in its place.
    expect(asText).toBe(name === 'codex');
    await session.ask('See @/work/project/a.txt');
    expect(model.requests.at(-1)!.text).toContain('inside-the-file');
    await until(() => readdirSync(project).some((file) => file.endsWith('-ran')));

    const asked = model.requests.length;
    model.rescript(never);
    session.send('Go');
    const hanging = await until(() => model.requests[asked]);
    await session.close();
    expect(await until(() => hanging.dropped)).toBe(true);
    expect([...session.of('idle'), ...session.of('failed')]).toHaveLength(2);
  });

  it('tells a session that is gone from a crash', async () => {
    const { engine } = await signedIn([]);
    const session = await sandbox.start(engine, { resume: crypto.randomUUID() });
    expect(await session.ask('Go on')).toMatchObject(failed('no-session'));
  });

  it('never takes an answer that was cut short for a result', async () => {
    const { engine } = await signedIn(Array(20).fill({ text: 'Half an', stopReason: dialect.cutShort }));
    expect(await (await sandbox.start(engine)).ask('Go')).toMatchObject(failed('crashed'));
  });
});
