import type { Allowance } from '../../node/reach-settings.ts';
import { itemsOf } from '../../node/reach/allowances.ts';
import { showProject } from '../project-lookup.ts';

export const allowanceRows = (allowances: readonly Allowance[]): string[][] =>
  allowances.flatMap((allowance) => itemsOf(allowance).map((item) => [showProject(allowance), ...item]));
