// Virtual time. Every event belongs to one simulated process, and all the promises that it settles run before
// the next event. So whatever code sets a timer is known to be that process's, and dies or freezes with it.

import type { Chance } from './chance.ts';

const START = Date.UTC(2027, 0, 4, 9);

export interface Process {
  name: string;
  dead?: boolean;
  cutOff?: boolean;
  frozenUntil?: number;
  /** How wrong its wall clock is. */
  skew?: number;
  /** What stands in for the modules in `edges.ts`. */
  edges?: Record<string, (...given) => unknown>;
}

let current: Process | undefined;
export const runningProcess = () => current;

export type Clock = ReturnType<typeof createClock>;

export function createClock(chance: Chance, withStacks: boolean) {
  /** The next is last. */
  const events: { time: number; timer: Timer }[] = [];
  let [time, skipped] = [0, 0];

  class Timer {
    event = null;
    owner: Process;
    delay: number;
    work: () => void;
    constructor(owner: Process, delay: number, work: () => void) {
      [this.owner, this.delay, this.work] = [owner, delay, work];
      this.refresh();
    }
    fireAt(due: number) {
      let [low, high] = [0, events.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (events[middle].time > due) low = middle + 1;
        else high = middle;
      }
      events.splice(low, 0, (this.event = { time: due, timer: this }));
    }
    refresh() {
      this.fireAt(time + this.delay);
      return this;
    }
    cancel() {
      this.event = null;
    }
    unref() {
      return this;
    }
  }

  const after = (delay: number, owner: Process, work: () => void) => new Timer(owner, delay, work);
  const now = () => START + time + skipped + (current?.skew ?? 0);
  const cancel = (timer) => timer?.cancel();

  function every(interval: number, owner: Process, work: () => void) {
    const timer = after(interval, owner, () => timer.refresh() && work());
    return timer;
  }

  function timeout(delay: number): AbortSignal {
    const controller = new AbortController();
    after(delay, current, () => controller.abort(new Error('It timed out.')));
    return controller.signal;
  }

  const replacements = [
    [globalThis, 'setTimeout', (work, delay, ...given) => after(delay || 1, current, () => work(...given))],
    [globalThis, 'setInterval', (work, interval) => every(interval, current, work)],
    [globalThis, 'clearTimeout', cancel],
    [globalThis, 'clearInterval', cancel],
    [AbortSignal, 'timeout', timeout],
    [Date, 'now', now],
    [performance, 'now', () => time],
    [Math, 'random', chance.random],
    [Error, 'stackTraceLimit', withStacks ? Error.stackTraceLimit : 0],
  ] as const;

  /** Runs the next event that is still wanted. */
  function fire(): void {
    for (;;) {
      const event = events.pop();
      const { timer } = event;
      if (timer.event !== event || timer.owner.dead) continue;
      if (timer.owner.frozenUntil > event.time) timer.fireAt(timer.owner.frozenUntil);
      else {
        [time, current] = [event.time, timer.owner];
        return timer.work();
      }
    }
  }

  return {
    after,
    every,
    now,
    /** Monotonic, from the start of the history. */
    time: () => time,
    sleep: (duration: number) => new Promise<void>((resolve) => after(duration, current, resolve)),
    /** The wall clock moves on while nothing runs, as when every computer is suspended. */
    skip: (duration: number) => void (skipped += duration),

    /** Nothing real can run meanwhile: the event loop does not turn until `isOver`. */
    async run(isOver: () => boolean): Promise<void> {
      const originals = replacements.map(([object, name]) => object[name]);
      for (const [object, name, replacement] of replacements) object[name] = replacement;
      try {
        await Promise.resolve();
        while (!isOver()) {
          fire();
          // From within a microtask, the next tick comes once there is no other left.
          await new Promise((resolve) => process.nextTick(resolve));
        }
      } finally {
        replacements.forEach(([object, name], index) => (object[name] = originals[index]));
        current = undefined;
      }
    },
  };
}
