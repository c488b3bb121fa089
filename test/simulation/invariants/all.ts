import * as deploys from './deploys.ts';
import * as holders from './holders.ts';
import * as origins from './origins.ts';
import * as pulls from './pulls.ts';
import * as steering from './steering.ts';
import * as tasks from './tasks.ts';

/** Each listens to a history from its start, and calls `sim.fail` at the step that breaks it. */
export const INVARIANTS = [holders, steering, tasks, origins, pulls, deploys].flatMap((file) =>
  Object.values(file),
);
