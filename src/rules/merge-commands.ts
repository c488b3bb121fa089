import type { Pull } from '../protocol/pull.ts';

/** A node chose the branch's name, and a person is going to paste it into a shell. */
const word = (text: string) => (/^\w[\w./-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** How a person merges exactly this head in a checkout of their own. */
export const mergeCommands = ({ branch, base, head }: Pull): string =>
  [
    `git fetch origin -- ${word(branch)}`,
    `git switch -- ${word(base)}`,
    'git pull --ff-only',
    `git merge ${head}`,
    'git push',
  ].join(' && ');
