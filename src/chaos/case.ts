// What the checks have in common.

import type { Task } from '../protocol/resources.ts';
import type { Evidence } from './evidence.ts';
import type { Asked } from './workload.ts';

export interface Violation {
  kind: 'lost' | 'doubled' | 'stuck';
  job: string | null;
  text: string;
}

export type Findings = Iterable<[kind: Violation['kind'], text: string]>;

/** One job with its task. `engines` and `tenures` are those of its own parts. */
export interface Case extends Evidence, Omit<Asked, 'task'> {
  task: Task;
}

export const distinct = <Item>(items: readonly Item[]) => [...new Set(items)];
export const short = (commit = '') => commit.slice(0, 8);
