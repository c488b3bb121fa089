/** What the engine is asked, in the order that admins rely on. */
export const briefOf = (pieces: {
  instruction: string;
  prefix: string;
  text: string;
  suffix: string;
}): string =>
  [pieces.instruction, pieces.prefix, pieces.text, pieces.suffix]
    .filter((piece) => piece.trim() !== '')
    .join('\n\n');
