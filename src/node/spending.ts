// What this computer and its tasks have spent, against what they may.

import type { Budget, Spent } from '../protocol/budget.ts';
import type { Usage } from '../protocol/session.ts';
import { dayOf, exhausted, NOTHING, settled, spend } from '../rules/spending.ts';
import { coalesce } from '../system/coalesce.ts';
import type { Home } from '../system/home.ts';
import { readJson, writeJson } from '../system/json-file.ts';
import { GiveUp, type Work } from './work.ts';

/** Counts the day's spending, across restarts. */
export function openLedger(home: Home) {
  const stored = readJson(home.node.spent) as { day: string; spent: Spent } | undefined;
  let { day, spent } = stored ?? { day: '', spent: NOTHING };
  const save = coalesce(() => writeJson(home.node.spent, { day, spent }, { fsync: false }));
  const today = (): Spent => (day === dayOf(Date.now()) ? spent : NOTHING);
  return {
    /** For one engine process, whose costs take the place of the estimates for its own tokens. */
    meter(): (usage: Usage) => void {
      let own = NOTHING;
      return (usage) => {
        const [before, { tokens, usd }] = [own, today()];
        own = spend(own, usage);
        const more = settled(own).usd - settled(before).usd;
        spent = { tokens: tokens + own.tokens - before.tokens, usd: Math.max(0, usd + more), unpriced: 0 };
        day = dayOf(Date.now());
        // With a full disk it is still counted until the node ends.
        save().catch(() => {});
      };
    },
    whyOverspent(budget: Budget | null): string | null {
      const used = exhausted(budget, today());
      return used && `It has used up its daily budget of ${used}. It takes work again after midnight UTC.`;
    },
  };
}

/** If its task has spent its cap, reports that and gives the reason to stop. */
export function stopAtCap({ hold, reporter, state: { outbox } }: Work): GiveUp | null {
  const { cap, reported } = hold.grant();
  if (!cap) return null;
  const unsent = outbox.reports.slice(Math.max(0, reported + 1 - outbox.first));
  const spent = unsent.reduce(
    (sum, report) => (report.type === 'spent' ? spend(sum, report.usage) : sum),
    cap.spent,
  );
  const used = exhausted(cap.budget, spent, cap.from);
  if (used === null) return null;
  reporter.add({ type: 'capped', spent });
  return new GiveUp(
    'needs-person',
    `It has reached its cap of ${used}. Its work so far is kept, and a retry allows as much again.`,
  );
}
