import { DAY, HISTORY, MINUTE } from '../protocol/limits.ts';
import type { Log } from '../protocol/records.ts';
import type { Views } from '../views/views.ts';

const AT_ONCE = 2000;
/** Fewer are not worth a record of their own, unless they are a day past their time. */
const WORTHWHILE = 500;

/**
 * Deletes the next part of the history that is no longer kept: steps that a later one has superseded, and
 * receipts. Views of any age can go on from what is left. False if there was nothing to delete.
 */
export async function trimHistory(
  log: Log,
  views: Views,
  now: number,
  kept: { time: number; records: number } = HISTORY,
): Promise<boolean> {
  const due = views.superseded({ time: now - kept.time, position: views.position() - kept.records }, AT_ONCE);
  const upTo = due.at(-1)?.successor;
  if (upTo === undefined || (due.length < WORTHWHILE && Number(due[0]?.at) > now - kept.time - DAY))
    return false;
  for (const { position } of due) await log.remove(position);
  // This says that all before it has been sent, so it is stored before the receipts go.
  const stored = Number(await log.append('trim', { type: 'trim', upTo }));
  await Promise.all([log.purge('relay', upTo), log.purge('parked', upTo)]);
  return views.until(() => views.position() >= stored, { patience: MINUTE });
}
