/** At most `most` UTF-16 units, with an ellipsis where text was cut, and never half a character. */
export const shorten = (text: string, most: number): string =>
  text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;

export const oneLine = (text: string, most: number): string =>
  shorten(text.trim().replace(/\s+/g, ' '), most);
