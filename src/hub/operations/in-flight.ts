/** Counts work that has begun, so that a hub can let it finish. */
export function createInFlight() {
  let count = 0;
  let waiting: (() => void)[] = [];

  /** Gives what to call, once, at its end. */
  function begin(): () => void {
    count++;
    return () => {
      if (--count > 0) return;
      for (const resolve of waiting) resolve();
      waiting = [];
    };
  }

  return {
    begin,
    count: () => count,
    finished: () => new Promise<void>((resolve) => (count === 0 ? resolve() : waiting.push(resolve))),
  };
}
