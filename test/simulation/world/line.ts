import { SECOND } from '../../../src/protocol/limits.ts';
import type { Process } from './clock.ts';
import type { Simulation } from './simulation.ts';

/** A node's connection to the bus. What it asks and is told here is what the invariants judge. */
export async function dial(sim: Simulation, process: Process, { line, boot, onWanted }) {
  const { clock, network } = sim;
  await clock.sleep(process.cutOff ? 3 * SECOND : 2);
  if (process.cutOff) throw new Error('The bus cannot be reached.');
  const speaker = { agent: line.split('-')[0], boot, name: process.name };
  let hangUp;
  const closed = new Promise((resolve) => (hangUp = resolve));
  let open = true;

  function close(): void {
    if (open) sim.lines.delete(boot);
    open = false;
    clock.after(0, process, hangUp);
  }

  sim.lines.set(boot, {
    process,
    close,
    push(wanted) {
      if (!open) return;
      sim.emit('told', speaker, wanted);
      onWanted(wanted);
    },
  });

  async function call(verb: string, said) {
    if (!open) throw new Error('The connection is closed.');
    const request = { ...said, boot };
    if (verb === 'act') sim.emit('asked', speaker, request);
    if (verb === 'heartbeat') {
      for (const { run } of sim.hubs)
        network.send('heartbeat', process, run?.process, () => run.coordinator.hear(line, request));
    }
    const hub = sim.anyHub();
    const answer = await network.request('call', process, hub?.process, 4 * SECOND, () =>
      hub.desk[verb](line, request),
    );
    if (!open) throw new Error('The connection is closed.');
    sim.emit('answered', speaker, verb, request, answer);
    if (answer.wanted) sim.emit('told', speaker, answer.wanted);
    return answer;
  }

  return { call, show() {}, closed, close: async () => close() };
}
