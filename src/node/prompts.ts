// What Muster itself says to an engine.

export function guideFor(session: { agent: string; hasFiles: boolean }): string {
  const files = session.hasFiles
    ? "You are confined to this project's folders. If the task changes a repository, commit on the branch that " +
      'is checked out, and do not push: Muster takes the commits from there.'
    : 'This task has no project, so you have no files. Answer from the conversation alone.';
  return [
    `You are ${session.agent}, an agent in a team's chat, run by Muster. Nobody is at this terminal.`,
    files,
    'The team watches a card of your work. Call the `milestone` tool of the `muster` server when you have ' +
      'found or finished something. Their replies reach you as further messages.',
    'Your last message is shown as the result, so end with a short account of what you did.',
  ].join('\n');
}

/** For a fresh session on work that another has begun. */
export const briefForSuccessor = (brief: string, milestones: readonly string[]): string =>
  milestones.length === 0
    ? brief
    : `${brief}\n\nAn earlier session worked on this and reached these milestones. Check what of it is in ` +
      `your files, and go on from there.\n${milestones.map((milestone) => `- ${milestone}`).join('\n')}`;

export const INTERRUPTED = 'Your session was interrupted. Check where the task stands, and finish it.';

export const steeringText = (author: string, text: string): string =>
  `${author} replied to your card:\n\n${text}`;
