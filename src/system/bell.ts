/** Lets a loop sleep until something has changed. */
export function createBell() {
  const sleepers = new Set<() => void>();
  return {
    ring(): void {
      for (const wake of sleepers) wake();
    },
    /** Settles at the next ring, after `most` milliseconds, or when the signal aborts. Never rejects. */
    next: (most?: number, signal?: AbortSignal): Promise<void> =>
      new Promise((resolve) => {
        const wake = () => {
          clearTimeout(timer);
          sleepers.delete(wake);
          signal?.removeEventListener('abort', wake);
          resolve();
        };
        const timer = most === undefined ? undefined : setTimeout(wake, most);
        sleepers.add(wake);
        signal?.addEventListener('abort', wake);
        if (signal?.aborted) wake();
      }),
  };
}

export type Bell = ReturnType<typeof createBell>;
