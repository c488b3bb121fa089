// A node in a process of its own. It proves the sandbox or, given a script, runs that in one that is not proven.

import { proveSeatbelt } from '../../../src/sandbox/prove.ts';
import { createSeatbelt } from '../../../src/sandbox/seatbelt/seatbelt.ts';
import { publicOnly } from '../../../src/system/outbound.ts';

const { mac, scratchDir, script } = JSON.parse(process.argv[2]!);
if (script) {
  const cell = await createSeatbelt({ mac, scratchDir, hidden: [], routing: publicOnly }).open({
    mounts: [],
  });
  cell.spawn({ command: 'sh', args: ['-c', script] }).stdout.pipe(process.stdout);
} else {
  console.log(JSON.stringify(await proveSeatbelt(mac, { scratchDir })));
}
