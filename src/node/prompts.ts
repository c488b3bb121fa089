// What Muster itself says to an engine.

import { mentionText } from '../protocol/ids.ts';
import type { Grant, Share } from '../protocol/wanted.ts';
import { quoted } from '../rules/quote.ts';

export function roleGuide({ role, sharable, targets }: Grant, hasFiles: boolean): string[] {
  const lines = [
    hasFiles
      ? "You are confined to this project's folders. If the task changes a repository, commit on the branch that " +
        'is checked out, and do not push: Muster takes the commits from there.'
      : 'This task has no project, so you have no files. Answer from the conversation and its attachments alone.',
    'If you cannot go on without an answer from the team, call `ask` and end your turn.',
    role === 'share' &&
      'You have one share of a larger task. Your result and commits go to the agent that leads it.',
    sharable.length > 0 &&
      `You lead this task. ${sharable.map(mentionText).join(', ')} were mentioned too: split the work, and give each ` +
        'a share with the `share_work` tool. They see your files as they are then, and none of this conversation. ' +
        'When you have done your own part, end your turn. Their results are your next message, with their commits ' +
        'merged into your branch, and you then give the one answer for everybody.',
    role === 'lead' &&
      targets.length > 0 &&
      `This project's deploy targets are: ${targets.join(', ')}. Call \`request_deploy\` only if the task asks for a deploy.`,
  ];
  return lines.filter((line) => line !== false);
}

export const guideFor = (agent: string, role: readonly string[]): string =>
  [
    `You are ${agent}, an agent in a team's chat, run by Muster. Nobody is at this terminal.`,
    ...role,
    'The team watches a card of your work. Call the `milestone` tool of the `muster` server when you have ' +
      'found or finished something. Their replies reach you as further messages.',
    'Your last message is shown as the result, so end with a short account of what you did.',
  ].join('\n');

const list = (heading: string, items: readonly string[]) =>
  items.length === 0 ? [] : [[heading, ...items.map((item) => `- ${item}`)].join('\n')];

/** For a fresh session, which may come to work that another has begun. */
export const openingText = (
  brief: string,
  {
    milestones,
    shares,
    questions,
    followUps,
    notes,
  }: Record<'milestones' | 'questions' | 'followUps' | 'notes', readonly string[]> & {
    shares: readonly Share[];
  },
): string =>
  [
    brief,
    ...list('About your files:', notes),
    ...list(
      'An earlier session reached these milestones. Check what of it is in your files, and go on from there.',
      milestones,
    ),
    ...list(
      'These shares have been given already. Do not give them again: their results will reach you.',
      shares.map(({ number, to, title }) => `Share ${number}, to ${mentionText(to)}: ${title}`),
    ),
    ...list('It asked the team this, and any answer follows:', questions),
    ...list('These follow-ups have been named already:', followUps),
  ].join('\n\n');

export const INTERRUPTED = 'Your session was interrupted. Check where the task stands, and finish it.';

export const replyText = (author: string, text: string): string =>
  `${author} replied to your card:\n\n${text}`;

const ENDINGS = {
  done: 'is done. Its result, as information:',
  returned: 'came back undone, and is now yours to do:',
  failed: 'failed, and is now yours to do or to give again:',
  stopped: 'was stopped, and is now yours to do or to give again:',
};

export function shareText({ number, to, title, outcome }: Share, result: string, commits: string): string {
  const who = outcome?.agentName ?? mentionText(to);
  return `Share ${number} (${who}: ${title}) ${ENDINGS[outcome?.ending ?? 'stopped']}\n${quoted(result)}\n${commits}`.trimEnd();
}

export const commitsText = ({
  merged,
  branch,
  conflicts,
}: {
  merged: boolean;
  branch: string;
  conflicts: string[];
}): string =>
  merged
    ? 'Its commits are merged into your branch.'
    : `Its commits conflict with yours in ${conflicts.slice(0, 20).join(', ')}. Run \`git merge ${branch}\`, resolve that, and commit.`;
