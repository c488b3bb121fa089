import { type Grouping, totalOf, usageBy } from '../../rules/usage.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { heading, table } from '../terminal.ts';

const BAR = 24;

export async function usage(
  { home }: Context,
  channel: string | undefined,
  { days, by }: { days: number; by: Grouping },
): Promise<Answer> {
  const value = await hubOf(home).call('usage', { channel, days });
  if (value.length === 0)
    return { value, lines: [`Nothing was spent in the last ${days === 1 ? 'day' : `${days} days`}.`] };
  const totals = usageBy(by, value);
  const most = Math.max(...totals.map(({ budgetUsd }) => budgetUsd)) || 1;
  const rows = [...totals, totalOf('in all', totals)].map(
    ({ name, inputTokens, outputTokens, costUsd, budgetUsd }, index) => [
      name,
      inputTokens.toLocaleString('en'),
      outputTokens.toLocaleString('en'),
      `$${costUsd.toFixed(2)}`,
      `$${budgetUsd.toFixed(2)}`,
      index < totals.length ? '█'.repeat(Math.max(0, Math.round((BAR * budgetUsd) / most))) : '',
    ],
  );
  return {
    value,
    lines: table([heading(by, 'tokens in', 'tokens out', 'reported cost', 'for budgets'), ...rows]),
  };
}
