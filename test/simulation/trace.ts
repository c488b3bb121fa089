import type { Simulation } from './world/simulation.ts';

/** `held.alone.working` */
export const pathOf = (state): string =>
  typeof state === 'string'
    ? state
    : Object.entries(state)
        .map(([key, inner]) => `${key}.${pathOf(inner)}`)
        .join(' ');

function describe({ type, epoch, boot, first, reports }): string {
  const said = reports?.map((report) => `${report.type}${report.upTo ?? ''}`).join(',');
  return [type, epoch !== undefined && `epoch ${epoch}`, boot, said && `#${first} ${said}`]
    .filter(Boolean)
    .join(' ');
}

/** Puts what the world emits into words. */
export function narrate(sim: Simulation): void {
  const say = (type: string, words: (...given) => string) =>
    sim.on(type, (...given) => sim.trace(() => words(...given)));
  sim.on('stored', ({ position, record }) => {
    if (record.type === 'chat') sim.trace(() => `@${position} ${record.id} "${record.text.slice(0, 60)}"`);
    if (record.type === 'step')
      sim.trace(() => `@${position} ${record.actor} <- ${describe(record.event)} => ${pathOf(record.state)}`);
  });
  say('asked', (_speaker, { part, act }) => `asks ${part}: ${describe(act)}`);
  sim.on('answered', ({ boot }, verb, { part, act }, { refused, standing }) => {
    if (refused) sim.trace(() => `refused ${act.type} of ${part}: ${refused}`);
    if (verb === 'hello') sim.trace(() => `is ${standing} as ${boot}`);
  });
  say('engine started', ({ id, part }) => `starts session ${id} of ${part}`);
  say('received', ({ id }, text) => `session ${id} takes in ${JSON.stringify(text.slice(0, 60))}`);
  say('result', ({ id }) => `session ${id} has answered`);
  say('effect', (_boot, part) => `pushes ${part}`);
  say('blob', (owner) => `stores a blob of ${owner}`);
  say('calm', () => 'faults stop');
}
