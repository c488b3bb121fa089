import type { Dialect } from './dialect.ts';
import type { Feedback } from './forge.ts';
import type { Comment } from './replies.ts';
import { beginning, isMarked } from './text.ts';

const REMARK_BYTES = 16 * 1024;
const ASKS_FOR_CHANGES = ['CHANGES_REQUESTED', 'REQUEST_CHANGES'];

const remark = (kind: string, { id, user, body, created_at }: Comment, place: string | null = null) => ({
  at: Date.parse(created_at),
  feedback: { id: `${kind}-${id}`, author: user, text: beginning(body, REMARK_BYTES), place },
});

/** What anybody has said on an issue or a pull request, oldest first. */
export async function remarksOn(dialect: Dialect, number: number, isPull: boolean): Promise<Feedback[]> {
  const comments = await dialect.comments(number);
  const reviews = isPull ? await dialect.reviews(number) : [];
  const onCode = isPull ? await dialect.codeComments(number, reviews) : [];
  // A login is shown the review that it is still writing.
  const unsent = new Set(reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));
  const standing = reviews.filter(
    ({ id, state, dismissed }) => !unsent.has(id) && !dismissed && state !== 'DISMISSED',
  );
  return [
    ...comments.map((comment) => remark('comment', comment)),
    ...standing.map(({ state, body, submitted_at, ...review }) => {
      const text = body.trim() || (ASKS_FOR_CHANGES.includes(state) ? 'Changes are requested.' : '');
      return remark('review', { ...review, body: text, created_at: submitted_at });
    }),
    ...onCode
      .filter((comment) => !unsent.has(comment.pull_request_review_id ?? -1))
      .map((comment) =>
        remark('code', comment, comment.line ? `${comment.path}:${comment.line}` : comment.path),
      ),
  ]
    .toSorted((a, b) => a.at - b.at)
    .map(({ feedback }) => feedback)
    .filter(({ text }) => text.trim());
}

export async function feedbackOn(dialect: Dialect, number: number, bots: readonly string[]) {
  const names = bots.map((bot) => bot.trim().replace(/^@/, '').toLowerCase());
  const named = new Set(names.flatMap((name) => [name, `${name}[bot]`]));
  const writes = dialect.writers();
  const heard: Feedback[] = [];
  for (const feedback of await remarksOn(dialect, number, true)) {
    const { author, text } = feedback;
    if (!author || isMarked(text)) continue;
    if (named.has(author.toLowerCase()) || (await writes(author))) heard.push(feedback);
  }
  return heard;
}

/** Asks once about each login. */
export function remembering(writes: (login: string) => Promise<boolean>) {
  const answers = new Map([['', false]]);
  return async (login: string): Promise<boolean> => {
    const answer = answers.get(login) ?? (await writes(login));
    answers.set(login, answer);
    return answer;
  };
}
