import './check-node.js';

void import('./set-up.js').then(({ installLibraries, installTestTools }) => {
  installLibraries();
  if (process.argv.includes('--test-tools')) installTestTools();
});
