// The only script that npm runs when it installs from a git URL.
import './check-node.js';

const { npm_command: command, npm_config_global: isGlobal, _PACOTE_NO_PREPARE_: isFromGit } = process.env;

// `npm ci` is a step of the other scripts, which build when they need to.
if (command !== 'ci') {
  void import('./set-up.js').then(({ installLibraries, build, replaceGlobalLink }) => {
    installLibraries();
    build();
    // npm has linked to its temporary clone, which it is about to delete.
    if (isGlobal && isFromGit) replaceGlobalLink();
  });
}
