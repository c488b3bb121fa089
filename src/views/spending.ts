// Tokens and cost, by day, channel, project and agent.

import { currentCard } from '../machines/card.ts';
import type { Part } from '../machines/part.ts';
import type { Spent } from '../protocol/budget.ts';
import type { UsageRow } from '../protocol/resources.ts';
import { dayOf, settled } from '../rules/spending.ts';
import type { Sqlite } from '../system/sqlite.ts';

/** Adds what a step has spent. */
export function projectSpending(database: Sqlite, at: number, { request, lease }: Part, before: Part): void {
  const { number, agent, agentName, usage } = currentCard(lease.cards);
  const had = before.lease.cards.find((card) => card.number === number)?.usage;
  const more = (['inputTokens', 'outputTokens', 'costUsd'] as const).map(
    (key) => (usage?.[key] ?? 0) - (had?.[key] ?? 0),
  );
  if (more.every((amount) => amount === 0)) return;
  database.run(
    `INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
       inputTokens = inputTokens + excluded.inputTokens, outputTokens = outputTokens + excluded.outputTokens,
       costUsd = costUsd + excluded.costUsd, budgetUsd = budgetUsd + excluded.budgetUsd`,
    request.channel,
    dayOf(at),
    request.project?.tag ?? '',
    agent,
    agentName,
    ...more,
    settled(lease.spent).usd - settled(before.lease.spent).usd,
  );
}

const rounded = (usd: number) => Number(usd.toFixed(6));

export const createSpendingQueries = (database: Sqlite) => ({
  /** On the day of that time. */
  spentOn: (channel: string, time: number) =>
    database.get<Spent>(
      'SELECT total(inputTokens + outputTokens) tokens, total(budgetUsd) usd, 0 unpriced FROM spending WHERE channel = ? AND day = ?',
      channel,
      dayOf(time),
    ) as Spent,

  usage: (channel: string, since: number): UsageRow[] =>
    database
      .all<UsageRow>('SELECT * FROM spending WHERE channel = ? AND day >= ?', channel, dayOf(since))
      .map((row) => ({
        ...row,
        project: row.project || null,
        costUsd: rounded(row.costUsd),
        budgetUsd: rounded(row.budgetUsd),
      })),
});
