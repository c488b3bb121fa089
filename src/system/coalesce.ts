/**
 * Runs `work` one at a time. Calls that come while it runs share one further run, so each call's promise
 * settles with a run that began after it.
 */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let next: Promise<void> | undefined;
  const call = (): Promise<void> => {
    if (!running) return (running = work().finally(() => (running = undefined)));
    const again = () => {
      next = undefined;
      return call();
    };
    return (next ??= running.then(again, again));
  };
  return call;
}
