import type { Figure } from './figures.ts';

type Row = Omit<Figure, 'peer'> & { peer?: number };

const rounded = (value: number) => Number(value.toPrecision(3));

/** In Markdown. Each ratio is Muster's figure divided by the one before it. */
export function table(rows: Row[]): string {
  const head = ['measure', 'figure', 'against', 'ratio'];
  if (rows.some(({ peer }) => peer !== undefined)) head.push('peer', 'ratio');
  const body = rows.map(({ name, value, unit, against, peer }) => {
    const compared = (label: string, other: number | undefined) =>
      other === undefined ? ['', ''] : [`${label}${rounded(other)} ${unit}`, `${rounded(value / other)}x`];
    const cells = [
      name,
      `${rounded(value)} ${unit}`,
      ...compared(`${against?.name}: `, against?.value),
      ...compared('', peer),
    ];
    return cells.slice(0, head.length);
  });
  const lines = [head, head.map(() => '---'), ...body];
  const width = (column: number) => Math.max(...lines.map((cells) => String(cells[column]).length));
  return lines
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(width(column))).join(' | ')} |`)
    .join('\n');
}
