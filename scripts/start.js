import './check-node.js';

// Loaded only now, since a Node that is too old would fail on it before the check could speak.
void import('./set-up.js').then(({ installLibraries, build, become }) => {
  installLibraries();
  build();
  // npm moved to the package's folder, but a path among the arguments is meant from where it was typed.
  process.chdir(process.env.INIT_CWD || '.');
  return become('dist/muster.js', ['up']);
});
