import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { openNodeDoor } from '../../src/bus/node-door.ts';
import { startBus, startClusterHub } from '../support/cluster.ts';
import { createScratch, until } from '../support/processes.ts';
import { writeFiles } from '../support/repository.ts';
import { story } from '../support/story.ts';
import { addPuppet } from '../support/team.ts';

it('runs no grant for an unticked channel or an ungranted folder, whatever its hub says', async ({
  onTestFinished,
}) => {
  const scratch = createScratch();
  onTestFinished(() => scratch.close());
  const bus = await startBus();
  const hub = await startClusterHub(scratch, { urls: [bus.server.url], keys: bus.keys }, 'hub');
  const computer = scratch.installation('laptop');
  await computer.json(
    'join',
    (await hub.api.call('invite', { handle: 'build', machine: true })).link,
    '--serve',
  );
  const [granted, other] = ['granted', 'other'].map((name) =>
    writeFiles(path.join(computer.userHome, name), { file: '' }),
  );
  await computer.json('node', 'grant', granted);
  await addPuppet(computer);
  await computer.start('node', 'start').says(/Node is ready/);
  await hub.running.end('SIGKILL');

  const team = story('build/laptop');
  const grantOf = (channel, dir, file) => {
    team.project(file, { dirs: [dir] });
    return {
      ...team
        .agent('build/laptop')
        .grant(team.started(`@build [${file}]\n!sh touch ${file}`, 'build/laptop')),
      channel,
    };
  };
  const grants = [
    grantOf('unticked', granted, 'one'),
    grantOf('general', other, 'two'),
    grantOf('general', `${granted}/../other`, 'three'),
    grantOf('general', granted, 'honest'),
  ];
  const endings = new Map();
  let position = 1e6;
  const wantedOf = (boot) => {
    const leases = grants.filter(({ part }) => !endings.has(part)).map((grant) => ({ ...grant, boot }));
    return { position: ++position, leases, offers: [], parked: [], lookouts: [], channels: [] };
  };
  const present = async (_, { boot }) => ({ standing: 'current', duplicated: false, wanted: wantedOf(boot) });
  openNodeDoor((await bus.connect()).connection).serve({
    hello: present,
    heartbeat: present,
    context: async () => ({ repliedTo: null, conversation: [], leftOut: 0, enclosures: [], gaps: [] }),
    async act(_, { boot, part, act }) {
      const last = act.reports?.at(-1);
      if (['gave-up', 'finished'].includes(last?.type)) endings.set(part, last.reason ?? last.result);
      return { refused: null, wanted: wantedOf(boot) };
    },
  });

  await until('all to end', () => endings.size === grants.length);
  expect(grants.map(({ part }) => endings.get(part))).toEqual([
    'It does not serve #unticked.',
    expect.stringContaining('grant'),
    expect.stringContaining('grant'),
    'puppet: done',
  ]);
  const files = [`${granted}/one`, `${other}/two`, `${other}/three`, `${granted}/honest`];
  expect(files.map((file) => existsSync(file))).toEqual([false, false, false, true]);
});
