import { existsSync } from 'node:fs';
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { SAMPLE } from './sample-files.ts';

/** What the script can do. Each act takes a moment, so that a person can follow it. */
export interface Stage {
  think(text: string): Promise<void>;
  /** Shows the plan, with its first `done` steps completed. */
  plan(steps: readonly string[], done: number): Promise<void>;
  milestone(text: string): Promise<void>;
  pause(milliseconds: number): Promise<void>;
  edit(title: string, change: () => Promise<void>): Promise<void>;
  run(command: string, ...args: string[]): Promise<{ failed: boolean; output: string }>;
}

const DISCLAIMER = '_This is the scripted agent: it follows a fixed script and uses no model._';
const NOTE = 'MUSTER-NOTE.md';

/** Plays one turn and gives its answer. `earlier` is the answer of the session's first turn. */
export async function play(stage: Stage, turn: { request: string; hasFiles: boolean; earlier?: string }) {
  if (turn.earlier) {
    await stage.think('A reply came in. A script cannot act on it, but it can say that it arrived.');
    await stage.milestone('Read your reply');
    return `I got your reply. A real engine would act on it.\n\n${turn.earlier}`;
  }
  if (/\bslowly\b/i.test(turn.request)) await dawdle(stage);
  const act = !turn.hasFiles ? talk : (await isFaultySample()) ? fixSample : leaveNote;
  return `${await act(stage, turn.request)}\n\n${DISCLAIMER}`;
}

/** Long enough to cut this agent off, and to see its lease run out. */
async function dawdle(stage: Stage) {
  for (const left of [60, 45, 30, 15]) {
    await stage.milestone(`Taking my time: ${left} seconds to go`);
    await stage.pause(15_000);
  }
}

async function talk(stage: Stage) {
  await stage.think('This task names no project, so there are no files and I can only answer.');
  return 'I got your message. Add a project tag in square brackets, and I will make a commit in that project.';
}

async function fixSample(stage: Stage) {
  const steps = ['Run the tests', `Fix ${SAMPLE.file}`, 'Run the tests again', 'Commit the fix'];
  const runTests = () => stage.run(process.execPath, '--test');
  await stage.think('I am scripted, and I know this repository. First I want to see the test fail.');
  await stage.plan(steps, 0);
  const before = await runTests();
  await stage.plan(steps, 1);
  if (!before.failed) return 'The tests pass already, so I changed nothing.';

  await stage.think('The total adds each price once, whatever the quantity. It has to multiply.');
  await stage.milestone('Found the cause: the total ignores quantities');
  await stage.edit(`Edit ${SAMPLE.file}`, async () => {
    await writeFile(SAMPLE.file, (await readFile(SAMPLE.file, 'utf8')).replace(SAMPLE.fault, SAMPLE.fix));
  });
  await stage.plan(steps, 2);
  succeed(await runTests(), 'The tests still fail after the scripted fix');
  await stage.plan(steps, 3);
  await commit(stage, SAMPLE.file, 'Count quantities in the basket total');
  await stage.plan(steps, 4);
  return `Fixed the failing test: \`${SAMPLE.file}\` now multiplies each price by its quantity. The tests pass, and the fix is committed.`;
}

async function leaveNote(stage: Stage, request: string) {
  const inGit = !(await stage.run('git', 'rev-parse', '--git-dir')).failed;
  const steps = ['Write the request into a note', ...(inGit ? ['Commit the note'] : [])];
  await stage.think(
    'I am scripted and cannot do what was asked here. I will record the request, and touch no code.',
  );
  await stage.plan(steps, 0);
  await stage.milestone('Leaving the code as it is, and writing a note');
  const note = `## A request to Muster's scripted agent\n\n${new Date().toISOString()}. It was not carried out. This file can be deleted.\n\n${quote(request)}\n\n`;
  await stage.edit(`Write ${NOTE}`, () => appendFile(NOTE, note));
  await stage.plan(steps, 1);
  if (inGit) await commit(stage, NOTE, 'Record a request to the scripted agent');
  await stage.plan(steps, 2);
  return `I cannot do this work, so I ${inGit ? 'committed' : 'wrote'} \`${NOTE}\`, which records the request. Install and sign in to an engine such as Claude Code for the real thing.`;
}

async function commit(stage: Stage, file: string, subject: string) {
  // An ignore rule must not leave the commit empty.
  succeed(await stage.run('git', 'add', '--force', file), `Could not add ${file}`);
  succeed(await stage.run('git', 'commit', '-m', subject, file), 'Could not commit');
}

function succeed({ failed, output }: { failed: boolean; output: string }, problem: string) {
  if (failed) throw new Error(`${problem}: ${output.slice(-1000)}`);
}

async function isFaultySample() {
  if (!existsSync('package.json') || !existsSync(SAMPLE.file)) return false;
  const [manifest, code] = await Promise.all([
    readFile('package.json', 'utf8'),
    readFile(SAMPLE.file, 'utf8'),
  ]);
  return manifest.includes(`"${SAMPLE.name}"`) && code.includes(SAMPLE.fault) && !code.includes(SAMPLE.fix);
}

const quote = (text: string) => text.trim().replaceAll(/^/gm, '> ');
