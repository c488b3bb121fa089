import './check-node.js';

void import('./set-up.js').then(({ installLibraries, installTestTools, build, become }) => {
  installLibraries();
  installTestTools();
  build();
  return become('node_modules/vitest/vitest.mjs', ['run']);
});
