import { fork } from 'node:child_process';
import { once } from 'node:events';
import { builtFile } from '../src/system/installation.ts';
import { createScratch } from '../test/support/processes.ts';

export type Stage = ReturnType<typeof createStage>;

/** Where one part runs. `close` ends all that it started. */
export function createStage() {
  const scratch = createScratch();
  const endings: (() => unknown)[] = [];
  const defer = (ending: () => unknown) => void endings.unshift(ending);
  return {
    ...scratch,
    defer,

    /** Starts a program of `helpers` in a process of its own, gives it its orders, and waits until it is ready. */
    async startHelper(name: 'agents' | 'floor-writer', orders: object): Promise<void> {
      const child = fork(builtFile(`../.cache/bench/helpers/${name}.js`));
      const exited = once(child, 'exit');
      defer(() => (child.kill('SIGKILL'), exited));
      child.send(orders);
      await Promise.race([
        once(child, 'message'),
        exited.then(() => Promise.reject(new Error(`The helper ${name} ended.`))),
      ]);
    },

    async close(): Promise<void> {
      for (const ending of endings) await ending();
      await scratch.close();
    },
  };
}
