import { appendFile } from 'node:fs/promises';
import { describeSample, fixSample, isFaulty, isSample, leadSample, runTests } from './sample-work.ts';
import { commit, type Stage } from './stage.ts';
import { mend, review } from './watching.ts';

interface Turn {
  /** What a person, or the lead, asked of this session. */
  request: string;
  /** All that Muster says in this turn. It can hold instructions that not every member may read. */
  prompt: string;
  /** The tools on offer, which tell what kind of session this is. */
  tools: string[];
  hasFiles: boolean;
  /** The answer of the session's first turn, and whether a person has replied since. */
  earlier?: { answer: string; replied: boolean };
}

const DISCLAIMER = '_This is the scripted agent: it follows a fixed script and uses no model._';
const NOTE = 'MUSTER-NOTE.md';

/** Plays one turn and gives its answer. */
export async function play(stage: Stage, turn: Turn): Promise<string> {
  const { earlier, prompt } = turn;
  if (earlier?.replied) {
    await stage.think('A reply came in. A script cannot act on it, but it can say that it arrived.');
    await stage.milestone('Read your reply');
    return `I got your reply. A real engine would act on it.\n\n${earlier.answer}`;
  }
  if (earlier) {
    if (prompt.includes('Its commits are merged')) await stage.milestone("Took in the share's commits");
    return earlier.answer;
  }
  if (turn.tools.includes('review')) return review(stage, DISCLAIMER);
  if (/\bslowly\b/i.test(turn.request)) await dawdle(stage);
  return `${await act(stage, turn)}\n\n${DISCLAIMER}`;
}

async function act(stage: Stage, { request, prompt, tools, hasFiles }: Turn): Promise<string> {
  if (!hasFiles) return talk(stage);
  if (tools.includes('read_forge') && !tools.includes('discard_changes')) return mend(stage, prompt);
  if (!(await isSample())) return leaveNote(stage, request);
  if (/\brun the tests\b/i.test(request))
    return `The tests ${(await runTests(stage)).failed ? 'fail' : 'pass'}. I changed nothing.`;
  if (request.startsWith('Add an example')) return describeSample(stage);
  if (tools.includes('share_work') && prompt.includes('These shares have been given'))
    return (await isFaulty()) ? fixSample(stage) : 'An earlier session has committed the fix.';
  return (await isFaulty()) ? leadSample(stage, request, prompt) : leaveNote(stage, request);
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

const quote = (text: string) => text.trim().replaceAll(/^/gm, '> ');
