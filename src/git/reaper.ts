import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

// Its input ends when this process does, however that comes about.
const REAPER = `
live=' '
while read -r change id; do
  case $change$live in
    +*) live="$live$id " ;;
    -*" $id "*) live="\${live%% $id *} \${live#* $id }" ;;
  esac
done
for id in $live; do kill -s TERM -- "-$id"; done
`;

let reaper: Socket | undefined;

function start(): Socket {
  const child = spawn('/bin/sh', ['-c', REAPER], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const forget = () => (reaper = undefined);
  child.on('error', forget).on('exit', forget).unref();
  return (child.stdin as Socket).on('error', () => {}).unref();
}

/** Has a process group ended if this process dies first. Call the result once the group is gone. */
export function endWithThisProcess(group: number): () => void {
  const input = (reaper ??= start());
  input.write(`+ ${group}\n`);
  return () => void input.write(`- ${group}\n`);
}
