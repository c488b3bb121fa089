// Any history, trimmed anywhere, gives the same answers.

import { isDeepStrictEqual } from 'node:util';
import { trimHistory } from '../../src/hub/trim.ts';
import { openViews } from '../../src/views/views.ts';
import type { Simulation } from './world/simulation.ts';

const END = Number.MAX_SAFE_INTEGER;

function answersOf(views, { channel, store }: Simulation) {
  const actors = new Set(store.entries.flatMap(({ record }) => record.actor ?? []));
  return {
    messages: views.history(channel, undefined, END).map((row) => ({ ...row, revision: 0 })),
    tasks: views.taskIds([channel], undefined, END),
    actors: [...actors].map((actor) => views.snapshots.get(actor)),
    audit: views.audit(undefined, END, END),
    usage: views.usage(channel, 0),
    timers: views.timersDue(END),
    unsent: views.unsent(END),
    // Who has the head start follows from the loads of that moment, and only saves time.
    wanted: views.agents().map(({ id }) => {
      const { offers, ...wanted } = views.wanted(id);
      return { ...wanted, position: 0, offers: offers.map((offer) => ({ ...offer, inReserve: false })) };
    }),
  };
}

/** Gives what differs in views that are built again, or in those of a hub that was away during the trim. */
export async function whatTrimChanges(sim: Simulation, trim = trimHistory): Promise<string | null> {
  const { store, chance } = sim;
  const [live, away, rebuilt] = [0, 1, 2].map(() => openViews(':memory:', { identity: 'trim', end: 0 }));
  let entries = [...store.entries];
  live.apply(entries);
  away.apply(entries.slice(0, chance.between(0, entries.length)));
  const expected = answersOf(live, sim);
  const drop = async (fits) => void (entries = entries.filter((entry) => !fits(entry)));
  const log = {
    remove: (gone: number) => drop(({ position }) => position === gone),
    purge: (key: string, upTo: number) =>
      drop(({ position, record }) => position <= upTo && record.type === (key === 'relay' ? 'receipt' : key)),
    async append(_key, record) {
      live.apply([entries[entries.push({ position: live.position() + 1, record }) - 1]]);
      return live.position();
    },
  };
  const keptFrom = chance.odds(0.5) ? END : chance.pick(entries).position;
  const within = {
    ...live,
    superseded: (_, limit) => live.superseded({ time: 0, position: keptFrom }, limit),
  };
  while (await trim(log, within, END)) sim.count('trim');
  const differences = Object.entries({ live, away, rebuilt }).flatMap(([name, views]) => {
    views.apply(entries);
    const found = answersOf(views, sim);
    views.close();
    return Object.keys(expected)
      .filter((key) => !isDeepStrictEqual(found[key], expected[key]))
      .map((key) => `${key} of the ${name} views`);
  });
  return differences.length > 0 ? `A trim has changed the ${differences.join(', ')}.` : null;
}
