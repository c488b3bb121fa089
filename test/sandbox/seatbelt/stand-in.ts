import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import type { Mac } from '../../../src/sandbox/seatbelt/mac.ts';

const here = (name: string) => path.join(import.meta.dirname, name);

/** Lists connections as lsof does, with the ids that the processes have in their own PID namespace. */
const LSOF = String.raw`#!${process.execPath}
const fs = require('node:fs');
const port = Number(process.argv.at(-1).split(':')[1]);
const portOf = (address) => parseInt(address.split(':')[1], 16);
const rows = fs.readFileSync('/proc/net/tcp', 'utf8').trim().split('\n').map((row) => row.trim().split(/\s+/));
const callers = new Map(rows.filter((row) => portOf(row[2]) === port).map((row) => ['socket:[' + row[9] + ']', portOf(row[1])]));
for (const pid of fs.readdirSync('/proc').filter(Number)) {
  try {
    for (const fd of fs.readdirSync('/proc/' + pid + '/fd')) {
      let from;
      try { from = callers.get(fs.readlinkSync('/proc/' + pid + '/fd/' + fd)); } catch {}
      if (!from) continue;
      const [, inner] = /^NSpid:.*\s(\d+)$/m.exec(fs.readFileSync('/proc/' + pid + '/status', 'utf8'));
      console.log('p' + inner + '\nf' + fd + '\nn127.0.0.1:' + from + '->127.0.0.1:' + port);
    }
  } catch {}
}
`;

/**
 * Linux dressed as a Mac. Its `sandbox-exec` is a bash script in `dir`, which finds the command in `$@`
 * and can get from `mounts` the bubblewrap arguments that enforce the profile's file rules.
 */
export function standIn(
  dir: string,
  bubblewrap: string,
  script = 'mounts "$@"; exec "$bwrap" "${words[@]}"',
): Mac {
  const executable = (name: string, text: string) => {
    fs.writeFileSync(path.join(dir, name), text, { mode: 0o755 });
    return path.join(dir, name);
  };
  const prelude = `#!/bin/bash
    bwrap='${bubblewrap}'
    export NODE_OPTIONS='--require "${here('no-threads.cjs')}"'
    mounts() { mapfile -d '' words < <(env -i '${process.execPath}' '${here('as-mounts.js')}' "$@"); }`;
  const git = path.resolve(which.sync('git'), '../..');
  return {
    sandboxExec: executable('sandbox-exec', `${prelude}\n${script}`),
    lsof: executable('lsof', LSOF),
    temp: os.tmpdir(),
    programs: [
      '/usr',
      '/bin',
      '/lib',
      '/lib64',
      '/etc/alternatives',
      '/etc/ld.so.cache',
      git,
      here('one-port.cjs'),
      here('no-threads.cjs'),
    ],
    notPrograms: ['/usr/local/etc'],
    aliases: [`/proc/${process.pid}/root`],
    env: {
      PATH: `${path.dirname(process.execPath)}:${git}/bin:/usr/bin:/bin`,
      NODE_OPTIONS: `--require ${JSON.stringify(here('one-port.cjs'))}`,
    },
    attempts: [{ fault: "read another process's variables", script: 'cat /proc/$1/environ' }],
  };
}
