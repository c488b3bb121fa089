// A history is small, and is about one thing. Its mix says who does what in it.
import { SECOND } from '../../src/protocol/limits.ts';
import { DEPLOY_DEEDS, PULL_DEEDS } from './delivery.ts';
import { DEPLOY_FAULTS, FAULTS, FORGE_FAULTS } from './faults.ts';
import { ASKS, DEEDS } from './workload.ts';

const { steer, stop, retry } = DEEDS;
const ROSTER = { 'block an agent': DEEDS['block an agent'], 'remove an agent': DEEDS['remove an agent'] };
const CHANGES = { steer: { ...steer, weight: 5 }, stop, retry, ...ROSTER };

/** `pace` is the longest that an engine takes for a move, and `storm` the range of the time with faults. */
export const MIXES = {
  tasks: {
    hasRemote: false,
    deploys: false,
    pace: 8 * SECOND,
    storm: [3 * SECOND, 20 * SECOND],
    first: ASKS,
    deeds: DEEDS,
    faults: FAULTS,
  },
  pulls: {
    hasRemote: true,
    deploys: false,
    pace: 1.5 * SECOND,
    storm: [6 * SECOND, 25 * SECOND],
    first: ASKS,
    deeds: { ...CHANGES, ...PULL_DEEDS },
    faults: { ...FAULTS, ...FORGE_FAULTS },
  },
  deploys: {
    hasRemote: true,
    deploys: true,
    pace: SECOND / 2,
    storm: [4 * SECOND, 15 * SECOND],
    first: { 'ask anyone': ASKS['ask anyone'], deploy: DEPLOY_DEEDS.deploy },
    deeds: { 'ask anyone': ASKS['ask anyone'], ...CHANGES, ...DEPLOY_DEEDS },
    faults: { ...FAULTS, ...DEPLOY_FAULTS },
  },
};

export type Mix = (typeof MIXES)[keyof typeof MIXES];

const TURNS = ['tasks', 'pulls', 'deploys', 'tasks', 'pulls', 'tasks', 'pulls'];

export const mixOf = (seed: number): string => TURNS[seed % TURNS.length];
