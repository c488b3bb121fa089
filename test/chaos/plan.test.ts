import { expect, it } from 'vitest';
import { FAULT_KINDS } from '../../src/chaos/faults.ts';
import { makePlan } from '../../src/chaos/plan.ts';

const planOf = (seed: number) => makePlan({ seed, tasks: 40, agents: 3, faults: FAULT_KINDS.length });

it('follows from the seed', () => {
  expect(planOf(1)).toEqual(planOf(1));
  expect(planOf(1)).not.toEqual(planOf(2));
});

it('has every kind of fault before it repeats one', () => {
  expect(
    planOf(3)
      .faults.map(({ kind }) => kind)
      .sort(),
  ).toEqual(FAULT_KINDS.toSorted());
});
