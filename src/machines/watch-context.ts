import { z } from 'zod';
import { MergeOrder, NumberedDuty, PullNews, Sight, Verdict } from '../protocol/duty.ts';
import { Prose } from '../protocol/prose.ts';
import { Pull } from '../protocol/pull.ts';
import { blankListed, Listed } from './listing.ts';

export const WatchContext = Listed.extend({
  /** That of its task's newest word. */
  run: z.int(),
  /** Its `head` is the newest that is known. Null until the watch is opened. */
  pull: Pull.nullable(),
  /** The lead, whose node looks out for a merge or a close while nobody watches. */
  opener: z.string(),
  ending: PullNews.nullable(),
  /** Null until the holder has looked, and again after whatever may have changed it. */
  sight: Sight.nullable(),
  current: NumberedDuty,
  /** The comments, and how many of the replies, that have been acted on. */
  handled: z.array(z.string()),
  answered: z.int(),
  rounds: z.object({ all: z.int(), cause: z.string().nullable(), onCause: z.int() }),
  /** The head for which no check appeared in time. */
  unchecked: z.string().nullable(),
  /** The last run of the project's check command. */
  checked: z.object({ commit: z.string(), passed: z.boolean(), log: Prose }).nullable(),
  verdict: Verdict.nullable(),
  /** Watchers whose commits nobody else has vouched for. */
  fixers: z.array(z.string()),
  /** How many confirmations were asked for. Only the last can still count. */
  confirmations: z.int(),
  /** What keeps this head from being merged by an agent. */
  hindrance: z.object({ commit: z.string(), why: z.string() }).nullable(),
  order: MergeOrder.nullable(),
  orders: z.int(),
  /** The watcher that has reported merging it. */
  mergedBy: z.string().nullable(),
});
export type WatchContext = z.infer<typeof WatchContext>;

export const blankWatch = (id: string): WatchContext => ({
  ...blankListed(id),
  run: 0,
  pull: null,
  opener: '',
  ending: null,
  sight: null,
  current: { number: 0, duty: { type: 'wait', for: 'sight' } },
  handled: [],
  answered: 0,
  rounds: { all: 0, cause: null, onCause: 0 },
  unchecked: null,
  checked: null,
  verdict: null,
  fixers: [],
  confirmations: 0,
  hindrance: null,
  order: null,
  orders: 0,
  mergedBy: null,
});
