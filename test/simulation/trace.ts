import type { Simulation } from './world/simulation.ts';

/** Such as `held.alone.working`, one for each parallel region. */
export const pathsOf = (state): string[] =>
  typeof state === 'string'
    ? [state]
    : Object.entries(state).flatMap(([key, inner]) => pathsOf(inner).map((path) => `${key}.${path}`));

function describe({ type, epoch, boot, first, reports }): string {
  const said = reports
    ?.map((report) => `${report.type}${report.upTo ?? ''}${report.outcome ? `:${report.outcome.type}` : ''}`)
    .join(',');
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
      sim.trace(
        () =>
          `@${position} ${record.actor} <- ${describe(record.event)} => ${pathsOf(record.state).join(' ')}`,
      );
  });
  say('asked', (_speaker, { part, act }) => `asks ${part}: ${describe(act)}`);
  sim.on('answered', ({ boot }, verb, { part, act }, { refused, standing }) => {
    if (refused) sim.trace(() => `refused ${act.type} of ${part}: ${refused}`);
    if (verb === 'hello') sim.trace(() => `is ${standing} as ${boot}`);
  });
  say('engine started', ({ id, part }) => `starts session ${id} of ${part}`);
  say('received', ({ id }, text) => `session ${id} takes in ${JSON.stringify(text.slice(0, 60))}`);
  say('result', ({ id }) => `session ${id} has answered`);
  say('effect', (_boot, task) => `sends an effect of ${task}`);
  say('opened', ({ number, task }) => `pull request ${number} is opened for ${task}`);
  say(
    'merged',
    ({ number }, computer) => `${computer?.identity ?? 'a person'} merges pull request ${number}`,
  );
  say('verdict', (_by, { id }, approves) => `${approves ? 'approves' : 'rejects'} ${id.slice(0, 8)}`);
  say('deploy started', ({ commit }, { part, target }) => `runs ${part}: ${commit.slice(0, 8)} to ${target}`);
  say('deploy ended', ({ commit, outcome }) => `deploy of ${commit.slice(0, 8)}: ${outcome.type}`);
  say('blob', (owner) => `stores a blob of ${owner}`);
  say('calm', () => 'faults stop');
}
