import type { Berth } from './standby.ts';

const MAX_IDLE = 8;
/** Making a spare waits until the session that took the last network has started. */
const SPARE_DELAY_MS = 250;

/** Making a network takes a start of Node, so sessions use the same few, one after another. */
interface NetworkPool {
  take(): Promise<Berth>;
  /** The caller has ended all processes in it. */
  giveBack(network: Berth): Promise<void>;
  close(): Promise<void>;
}

export function createPool(create: () => Promise<Berth>): NetworkPool {
  const idle: Berth[] = [];
  let closed = false;
  let timer: NodeJS.Timeout | undefined;
  let spare: Promise<void> | undefined;

  function keep(network: Berth): void {
    if (closed || idle.length >= MAX_IDLE) return network.destroy();
    idle.push(network);
    network.standBy();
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
