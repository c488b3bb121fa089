import './check-node.js';

void import('./set-up.js').then(({ installLibraries, installTestTools }) => {
  if (process.argv.includes('--test-tools')) installTestTools();
  else installLibraries();
});
