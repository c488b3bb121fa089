import { briefOf } from '../../rules/brief.ts';

export const NO_SECRET = 'Put no secret here: a model can repeat what it was told.';

/** No instruction can hold this character. */
const TASK = '\0';

export function Brief(pieces: { instruction: string; prefix: string; suffix: string }) {
  const [before, after] = briefOf({ ...pieces, text: TASK }).split(TASK);
  return (
    <pre className="panel-text manage-brief">
      {before}
      <mark>The task, as it was written</mark>
      {after}
    </pre>
  );
}
