import { stowProse } from '../bus/blobs.ts';
import type { Report } from '../protocol/report.ts';
import { coalesce } from '../system/coalesce.ts';
import type { Hold } from './hold.ts';
import type { JobFile, Unsent } from './job-file.ts';

/** Reports that come within this time share one write and one step. A milestone does not wait. */
const GATHERING = 100;
const BATCH = 100;

const endsWork = ({ type }: Unsent) => type === 'finished' || type === 'asked' || type === 'gave-up';

/** A lease's reports, which are on disk before they are sent and until their actor has them. */
export function createOutbox(file: JobFile, hold: Hold, onUnsaved: (error: Error) => void) {
  const { outbox } = file.state;
  /** The number of the first report that is not on disk yet. */
  let unsaved = outbox.first;
  let timer: NodeJS.Timeout | undefined;

  async function stowed(report: Unsent): Promise<Report> {
    if (report.type !== 'finished') return report;
    const stow = (text: string) => stowProse(hold.chunks, hold.part, text);
    return {
      ...report,
      result: await stow(report.result),
      diff: report.diff === null ? null : await stow(report.diff),
    };
  }

  const send = coalesce(async () => {
    while (outbox.first < unsaved) {
      const waiting = outbox.reports.slice(0, Math.min(unsaved - outbox.first, BATCH));
      const batch = waiting.slice(0, waiting.findIndex(endsWork) + 1 || BATCH);
      const reports = await Promise.all(batch.map(stowed));
      await hold.act({ type: 'report', epoch: hold.epoch, first: outbox.first, reports });
      outbox.reports.splice(0, batch.length);
      outbox.first += batch.length;
    }
  });

  /** Settles once all has been taken, or the lease has ended. */
  async function flush(): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    const next = outbox.first + outbox.reports.length;
    // With a full disk the hub is the only place left for them.
    await file.save().catch(onUnsaved);
    unsaved = Math.max(unsaved, next);
    await send().catch((error: unknown) => {
      if (!hold.signal.aborted) throw error;
    });
  }

  return {
    flush,
    /** Once the lease has ended: settles when the answer to what was last sent is in, or will not come. */
    settled: () => send().catch(() => {}),
    add(report: Unsent): void {
      outbox.reports.push(report);
      const isUrgent = report.type === 'milestone';
      if (timer && !isUrgent) return;
      clearTimeout(timer);
      timer = setTimeout(() => void flush().catch(() => {}), isUrgent ? 0 : GATHERING);
    },
    close: () => clearTimeout(timer),
  };
}
