// Builds Muster if need be, then bundles the benchmark and runs it: Node 20 cannot run TypeScript itself.
import { become, build, installLibraries } from '../scripts/set-up.js';
import { root } from '../scripts/sources.js';

const BUNDLE = '.cache/bench.js';

installLibraries();
build();
const rolldown = await import('rolldown');
await rolldown.build({
  cwd: root,
  platform: 'node',
  input: 'bench/main.ts',
  external: ['playwright-core'],
  output: { file: BUNDLE, codeSplitting: false },
});
await become(BUNDLE, []);
