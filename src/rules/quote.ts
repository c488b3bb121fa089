/** Text from elsewhere, for a prompt. Every line is marked, so nothing in it can end the quote. */
export const quoted = (text: string): string =>
  text
    .split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => `> ${line}`)
    .join('\n');
