import { SECOND } from '../protocol/limits.ts';
import type { Sqlite } from '../system/sqlite.ts';

interface Commits {
  change(work: () => void): void;
  /** Stores now what has been changed. */
  commit: () => void;
}

export const commitEach = (database: Sqlite): Commits => ({
  change: (work) => database.transaction(work),
  commit() {},
});

/**
 * Lets a second's changes share one commit, which would otherwise cost more than they do. Reads see them at once,
 * and what a crash loses is read from the log again.
 */
export function gatherCommits(database: Sqlite, onFailure: (error: unknown) => void): Commits {
  let timer: NodeJS.Timeout | undefined;
  let failure: { error: unknown } | undefined;

  /** Nothing is stored after a failure, since part of a change may have been made. */
  function guarded(work: () => void): void {
    if (failure) throw failure.error;
    try {
      work();
    } catch (error) {
      failure = { error };
      throw error;
    }
  }

  function commit(): void {
    if (timer === undefined || failure) return;
    clearTimeout(timer);
    timer = undefined;
    try {
      guarded(() => database.exec('COMMIT'));
    } catch (error) {
      onFailure(error);
    }
  }

  return {
    commit,
    change: (work) =>
      guarded(() => {
        if (timer === undefined) database.exec('BEGIN');
        timer ??= setTimeout(commit, SECOND).unref();
        work();
      }),
  };
}
