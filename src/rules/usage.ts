import type { UsageRow } from '../protocol/resources.ts';

export const GROUPINGS = ['day', 'channel', 'project', 'agent'] as const;
export type Grouping = (typeof GROUPINGS)[number];
export type UsageTotal = { name: string } & Pick<
  UsageRow,
  'inputTokens' | 'outputTokens' | 'costUsd' | 'budgetUsd'
>;

const NAMES: Record<Grouping, (row: UsageRow) => string> = {
  day: ({ day }) => day,
  channel: ({ channel }) => `#${channel}`,
  project: ({ channel, project }) => `#${channel} ${project === null ? 'talk only' : `[${project}]`}`,
  agent: ({ agentName }) => `@${agentName}`,
};

export const totalOf = (name: string, rows: readonly Omit<UsageTotal, 'name'>[]): UsageTotal => {
  const sum = (key: keyof Omit<UsageTotal, 'name'>) => rows.reduce((total, row) => total + row[key], 0);
  return {
    name,
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    costUsd: sum('costUsd'),
    budgetUsd: sum('budgetUsd'),
  };
};

/** Days come in order, and all else with the most spent first. */
export function usageBy(grouping: Grouping, rows: readonly UsageRow[]): UsageTotal[] {
  const groups = new Map<string, UsageRow[]>();
  for (const row of rows) {
    const name = NAMES[grouping](row);
    if (!groups.get(name)?.push(row)) groups.set(name, [row]);
  }
  return [...groups]
    .map(([name, own]) => totalOf(name, own))
    .sort((a, b) => (grouping === 'day' ? a.name.localeCompare(b.name) : b.budgetUsd - a.budgetUsd));
}
