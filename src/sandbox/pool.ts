import type { Network } from './network.ts';

const MAX_IDLE = 8;
/** Making a spare waits until the session that took the last network has started. */
const SPARE_DELAY_MS = 250;

/** Making a network takes a start of Node, so sessions use the same few, one after another. */
export interface NetworkPool {
  take(): Promise<Network>;
  /** The caller has ended all processes in it. */
  giveBack(network: Network): Promise<void>;
  close(): Promise<void>;
}

export function createPool(create: () => Promise<Network>): NetworkPool {
  const idle: Network[] = [];
  let closed = false;
  let timer: NodeJS.Timeout | undefined;
  let spare: Promise<void> | undefined;

  function keep(network: Network): void {
    if (closed || idle.length >= MAX_IDLE) network.destroy();
    else idle.push(network);
  }

  function makeSpare(): void {
    timer = undefined;
    if (closed || idle.length > 0) return;
    // A failure shows again, and is reported, when a session needs the network.
    spare ??= create()
      .then(keep, () => {})
      .finally(() => (spare = undefined));
  }

  return {
    async take() {
      if (idle.length <= 1) timer ??= setTimeout(makeSpare, SPARE_DELAY_MS).unref();
      return idle.shift() ?? create();
    },
    async giveBack(network) {
      if (await network.drained()) keep(network);
      else network.destroy();
    },
    async close() {
      closed = true;
      clearTimeout(timer);
      for (const network of idle.splice(0)) network.destroy();
      await spare;
    },
  };
}
