// Builds Muster if need be, then bundles the benchmark and runs it: Node 20 cannot run TypeScript itself.

import { become, build, installLibraries } from '../scripts/set-up.js';
import { root } from '../scripts/sources.js';

installLibraries();
build();
const rolldown = await import('rolldown');
for (const name of ['main', 'helpers/agents', 'helpers/floor-writer']) {
  await rolldown.build({
    cwd: root,
    platform: 'node',
    input: `bench/${name}.ts`,
    external: ['playwright-core'],
    output: { file: `.cache/bench/${name}.js`, codeSplitting: false },
  });
}
await become('.cache/bench/main.js', []);
