import type { Budget, Spent } from '../protocol/budget.ts';
import type { Usage } from '../protocol/session.ts';

/** A budget in dollars has to bind an engine that reports no cost, too. Most input is read from a cache, and cheap. */
const USD_PER_TOKEN = { input: 1e-6, output: 15e-6 };
const FACTORS: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9 };
const TYPED =
  /^(?<sign>\$)?(?<digits>\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)(?<factor>[kmb])?(?<unit>usd|\$|dollars?|tokens?)?$/;

export const BUDGET_USAGE = 'Write a budget with its unit, such as 5usd or 2000000tokens, or off.';
export const NOTHING: Spent = { tokens: 0, usd: 0, unpriced: 0 };

/** Null for none, and undefined for what cannot be read. */
export function readBudget(typed: string): Budget | null | undefined {
  const text = typed.toLowerCase().replace(/[\s_]/g, '');
  if (['', 'off', 'none'].includes(text)) return null;
  const { sign, digits = '', factor = '', unit = sign } = TYPED.exec(text)?.groups ?? {};
  const inTokens = unit?.startsWith('token');
  const amount = Number(digits.replaceAll(',', '')) * (FACTORS[factor] ?? 1);
  // Two million can be written 2.000.000, and so 2.000 could be two or two thousand.
  if (!unit || (sign && inTokens) || amount > 1e15 || (inTokens && !factor && digits.includes('.')))
    return undefined;
  return inTokens ? `${Math.round(amount)}tokens` : `${Number(amount.toFixed(4))}usd`;
}

/** A cost is for all the tokens since the one before it. */
export const spend = (
  { tokens, usd, unpriced }: Spent,
  { inputTokens, outputTokens, costUsd }: Usage,
): Spent => ({
  tokens: tokens + inputTokens + outputTokens,
  usd: usd + (costUsd ?? 0),
  unpriced:
    costUsd === null ? unpriced + inputTokens * USD_PER_TOKEN.input + outputTokens * USD_PER_TOKEN.output : 0,
});

/** No cost will come for those tokens any more. */
export const settled = ({ tokens, usd, unpriced }: Spent): Spent => ({
  tokens,
  usd: usd + unpriced,
  unpriced: 0,
});

export const added = (one: Spent, other: Spent): Spent => ({
  tokens: one.tokens + other.tokens,
  usd: one.usd + other.usd,
  unpriced: one.unpriced + other.unpriced,
});

/** How much of a budget is spent, in words, if it has been used up since `from`. */
export function exhausted(budget: Budget | null, spent: Spent, from = NOTHING): string | null {
  if (budget === null) return null;
  const [limit, inTokens] = [parseFloat(budget), budget.endsWith('tokens')];
  const [used = 0, before = 0] = [spent, from].map((each) => (inTokens ? each.tokens : settled(each).usd));
  const show = (amount: number) =>
    inTokens ? `${amount.toLocaleString('en')} tokens` : `$${amount.toFixed(2)}`;
  return used - before < limit ? null : `${show(limit)}, with ${show(used)} spent`;
}

/** Budgets go by the day in UTC, which is the same for every hub and computer. */
export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
