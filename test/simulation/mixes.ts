// A history is small, and is about one thing. Its mix says who does what in it.

import { SECOND } from '../../src/protocol/limits.ts';
import { DEPLOY_DEEDS, PULL_DEEDS } from './delivery.ts';
import { CONFIRMATION_FAULTS, DEPLOY_FAULTS, FAULTS, FORGE_FAULTS } from './faults.ts';
import { ORIGIN_ASKS, ORIGIN_DEEDS } from './origins.ts';
import { revokeGuest } from './team.ts';
import { ASKS, DEEDS } from './workload.ts';

const { steer, stop, retry } = DEEDS;
const ROSTER = { 'block an agent': DEEDS['block an agent'], 'remove an agent': DEEDS['remove an agent'] };
const CHANGES = { steer: { ...steer, weight: 5 }, stop, retry, ...ROSTER };

export interface Mix {
  /** The longest that an engine takes for a move. */
  pace: number;
  /** What people ask first. */
  first: object;
  /** Most storms wait for this, so that they strike what the mix is about. */
  opening?: string;
  /** The least and the most time with faults. */
  storm: [number, number];
  weather?: Record<string, number>;
  deeds: object;
  faults: object;
  hasRemote?: boolean;
  /** The first commit of each branch fails its checks. */
  needsFix?: boolean;
  deploys?: boolean;
}

const PULLS: Mix = {
  pace: SECOND,
  first: { ...ASKS, 'ask anyone': { ...ASKS['ask anyone'], weight: 10 } },
  opening: 'opened',
  storm: [3 * SECOND, 15 * SECOND],
  deeds: { ...CHANGES, ...PULL_DEEDS },
  faults: { ...FAULTS, ...FORGE_FAULTS },
  weather: {
    'merge refused': 0.15,
    'merge put off': 0.15,
    'review asks for changes': 0.1,
    'secret missing': 0.05,
  },
  hasRemote: true,
};

export const MIXES: Record<string, Mix> = {
  tasks: {
    pace: 6 * SECOND,
    first: ASKS,
    storm: [3 * SECOND, 15 * SECOND],
    deeds: {
      ...DEEDS,
      'revoke an agent': { weight: 0.5, act: (sim) => revokeGuest(sim, () => ASKS['ask anyone'].act(sim)) },
    },
    faults: FAULTS,
  },
  origins: {
    pace: 3 * SECOND,
    first: ORIGIN_ASKS,
    storm: [3 * SECOND, 15 * SECOND],
    weather: { 'engine names a follow-up': 0.3, 'engine names too many follow-ups': 0.05 },
    deeds: { ...CHANGES, ...ORIGIN_DEEDS },
    faults: FAULTS,
  },
  pulls: PULLS,
  fixes: {
    ...PULLS,
    needsFix: true,
    opening: 'watch: open.watching.held.reviewing',
    weather: { 'letter lost': 0.25 },
    storm: [6 * SECOND, 15 * SECOND],
  },
  confirmations: {
    ...PULLS,
    needsFix: true,
    opening: 'watch: open.watching.held.confirmingFixes',
    faults: { ...PULLS.faults, ...CONFIRMATION_FAULTS },
  },
  deploys: {
    ...PULLS,
    deploys: true,
    first: { 'ask anyone': { ...ASKS['ask anyone'], weight: 8 }, deploy: DEPLOY_DEEDS.deploy },
    opening: 'deploy: waitingForMerge',
    deeds: { ...CHANGES, ...DEPLOY_DEEDS },
    faults: { ...FAULTS, ...DEPLOY_FAULTS },
  },
};

const TURNS = ['tasks', 'pulls', 'deploys', 'tasks', 'fixes', 'origins', 'pulls', 'deploys', 'confirmations'];

export const mixOf = (seed: number): string => TURNS[seed % TURNS.length];
