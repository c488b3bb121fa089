// Reads a profile as Seatbelt is known to: of the rules that match, the last decides.

function parse(text) {
  const open = [[]];
  for (const token of text.match(/#?"[^"]*"|[()]|[^\s()]+/g)) {
    if (token === '(') open.push([]);
    else if (token === ')') open.at(-2).push(open.pop());
    else open.at(-1).push(token.replaceAll('"', ''));
  }
  if (open.length !== 1) throw new Error('The parentheses do not match.');
  return open[0];
}

/** Gives the way to ask whether an operation on a file is allowed. */
export function readRules({ text, parameters }) {
  const value = (word) => (Array.isArray(word) ? parameters[word[1]] : word);
  function matches([kind, ...parts], file) {
    if (kind === 'literal') return file === value(parts[0]);
    if (kind === 'subpath') return `${file}/`.startsWith(`${value(parts[0])}/`);
    if (kind === 'require-not') return !matches(parts[0], file);
    if (kind === 'require-any') return parts.some((part) => matches(part, file));
    return kind === 'require-all' && parts.every((part) => matches(part, file));
  }
  const rules = parse(text).map(([verdict, ...rest]) => ({
    allows: verdict === 'allow',
    operations: rest.filter((part) => !Array.isArray(part)),
    filters: rest.filter((part) => Array.isArray(part)),
  }));
  const covers = (name, operation) =>
    name === 'default' ||
    name === operation ||
    (name.endsWith('*') && operation.startsWith(name.slice(0, -1)));
  return (operation, file) =>
    rules.findLast(
      ({ operations, filters }) =>
        operations.some((name) => covers(name, operation)) &&
        (filters.length === 0 || filters.some((filter) => matches(filter, file))),
    )?.allows ?? true;
}
