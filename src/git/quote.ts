/** As git reads a quoted string, in its configuration and in the input of fast-import. */
export const quoted = (text: string): string =>
  `"${text.replaceAll(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
