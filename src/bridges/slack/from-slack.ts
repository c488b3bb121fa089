// Slack's markup as the Markdown that the hub reads.

const CODE = /(```[^]*?```|`[^`\n]+`)/;
const TOKEN = /<([^<>|]+)(?:\|([^<>]*))?>/g;
const SIGNS: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

const decoded = (text: string) => text.replace(/&(?:amp|lt|gt);/g, (entity) => String(SIGNS[entity]));
/** So that a name cannot mention an agent, name a project or open a piece of code. */
export const inert = (name: string): string => name.normalize('NFKC').replace(/[\\@[\]`<>]/g, '\\$&');

export const usersIn = (text: string): string[] => [
  ...new Set(Array.from(text.matchAll(/<@(\w+)[|>]/g), ([, user]) => String(user))),
];

/** `names` has what stands for each user that the text mentions. The app itself stands for `@anyone`. */
export function fromSlack(text: string, bot: string, names: ReadonlyMap<string, string>): string {
  function spelled(target: string, label: string | undefined, isCode: boolean): string {
    if (target === `@${bot}`) return '@anyone';
    if (target.startsWith('@')) return names.get(target.slice(1)) ?? target.slice(1);
    if (target.startsWith('#')) return label ? `#${label}` : target;
    if (target.startsWith('!')) return inert(label ?? `@${target.slice(1)}`);
    if (!label) return target;
    // Slack makes a link of anything that looks like an address, such as `setup.py`.
    return isCode || target.replace(/^\w+:(\/\/)?/, '') === label || target === label
      ? label
      : `[${label}](${target})`;
  }

  // `@Muster @build` asks for that agent alone.
  const pieces = text.replace(new RegExp(`<@${bot}(?:\\|[^>]*)?>[\\s:,]*(?=@\\w)`, 'g'), '').split(CODE);
  const converted = pieces.map((piece, index) => {
    const plain = decoded(
      piece.replace(TOKEN, (_, target: string, label?: string) => spelled(target, label, index % 2 === 1)),
    );
    // In Slack a quote ends with its line, and a fence needs no line of its own.
    if (index % 2 === 0) return plain.replace(/^>.*\n(?=[^>\n])/gm, '$&\n');
    if (!plain.startsWith('```')) return plain;
    const [before, after] = [
      /(^|\n)$/.test(pieces[index - 1] ?? ''),
      /^(\n|$)/.test(pieces[index + 1] ?? ''),
    ];
    const code = plain.slice(3, -3).replace(/^\n|\n$/g, '');
    return `${before ? '' : '\n'}\`\`\`\n${code}\n\`\`\`${after ? '' : '\n'}`;
  });
  return converted.join('').trim();
}
