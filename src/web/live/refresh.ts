import type { QueryClient } from '@tanstack/react-query';

const PAUSE = 300;

/** Has queries read again: at once, and while news keeps coming once more after each read and a pause. */
export function createRefresh(queries: QueryClient) {
  /** For each key that is being read, whether there has been news since. */
  const outdated = new Map<string, boolean>();

  async function run(id: string, queryKey: string[]): Promise<void> {
    while (outdated.get(id)) {
      // A read that is under way may be from before the news.
      outdated.set(id, queries.isFetching({ queryKey }) > 0);
      await queries.invalidateQueries({ queryKey }, { cancelRefetch: false });
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
    }
    outdated.delete(id);
  }

  return (...queryKey: string[]): void => {
    const id = queryKey.join(' ');
    const running = outdated.has(id);
    outdated.set(id, true);
    if (!running) void run(id, queryKey);
  };
}
