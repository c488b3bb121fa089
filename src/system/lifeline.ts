/**
 * Arguments for `/bin/sh` with which `command` takes over the shell's pid. A watcher beside it sends it the
 * signal when its standard input closes, which is also what happens when this process is killed outright.
 */
export const lifeline = (command: readonly string[], signal: 'TERM' | 'KILL'): string[] => [
  '-c',
  `exec 3<&0; (read _ <&3; kill -s ${signal} $$) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null`,
  'sh',
  ...command,
];
