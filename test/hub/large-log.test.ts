import { closeSync, copyFileSync, openSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { fillLog, storedText } from '../../bench/fill.ts';
import { HEARTBEAT_INTERVAL } from '../../src/protocol/limits.ts';
import { homeAt } from '../../src/system/home.ts';
import { openSqlite } from '../../src/system/sqlite.ts';
import { history } from '../support/cluster.ts';
import { addPuppet, startTeam, until } from '../support/team.ts';

async function startFilled(count: number) {
  const team = await startTeam({ node: false });
  onTestFinished(() => team.close());
  const home = homeAt(team.owner.home);
  await team.hub.end();
  await fillLog(home, team.handle, count);
  await team.restart();
  return { team, file: home.hub.views };
}

/** Changes a stopped hub's views, and leaves all of them in the one file. */
function edit(file: string, sql: string): void {
  const database = openSqlite(file);
  database.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
  database.close();
}

const MARK = "UPDATE messages SET text = 'marked' WHERE place = (SELECT min(place) FROM messages)";

it('pages through 50,000 messages, and after kill -9 goes on from where its views were', async () => {
  const { team, file } = await startFilled(50_000);
  const texts = (await history(team.api)).map(({ text }) => text);
  expect(texts).toHaveLength(50_000);
  expect(texts.filter((text, index) => text !== storedText(index + 1))).toEqual([]);

  await team.api.call('post', { channel: 'general', text: 'the newest' });
  await team.hub.end('SIGKILL');
  // A rebuild would undo this.
  edit(file, MARK);
  await team.restart();
  const after = await history(team.api);
  expect([after.length, after[0].text, after.at(-1)?.text]).toEqual([50_001, 'marked', 'the newest']);
}, 180_000);

it('rebuilds views that are missing, damaged, foreign, outdated or ahead of the log', async () => {
  const [{ team, file }, other] = await Promise.all([startFilled(1000), startFilled(10)]);
  await other.team.hub.end();
  edit(other.file, MARK);
  await team.api.call('post', { channel: 'general', text: '@anyone this gets a notice' });
  const answers = async () => [
    await history(team.api),
    await team.api.call('channel', { channel: 'general' }),
  ];
  const before = await answers();

  async function stopAnd(harm: () => void) {
    await team.hub.end();
    edit(file, MARK);
    harm();
    await team.restart();
  }
  const harms = {
    missing: () => rmSync(file),
    garbage: () => writeFileSync(file, 'not a database\n'.repeat(1000)),
    foreign: () => copyFileSync(other.file, file),
    outdated: () => edit(file, "UPDATE meta SET source = '0' || substr(source, instr(source, ' '))"),
    ahead: () => edit(file, 'UPDATE meta SET cursor = cursor + 1000'),
  };
  for (const [name, harm] of Object.entries(harms)) {
    await stopAnd(harm);
    expect(await answers(), name).toEqual(before);
  }

  // Damage deep in the file shows only when those pages are read.
  await stopAnd(() => {
    const [descriptor, half] = [openSync(file, 'r+'), Math.floor(statSync(file).size / 2)];
    writeSync(descriptor, Buffer.alloc(half, 0xff), 0, half, half);
    closeSync(descriptor);
  });
  await expect(answers()).rejects.toThrow(/could not finish|does not answer/);
  expect(await team.hub.exited).toBe(1);
  expect(team.hub.output()).toContain('Nothing is lost: start Muster again');
  await team.restart();
  expect(await answers()).toEqual(before);
}, 180_000);

it('does not grow while a healthy node holds a lease', async () => {
  const team = await startTeam({ prepare: addPuppet });
  onTestFinished(() => team.close());
  const position = async () => (await team.api.call('messages', { channel: 'general' })).position;
  await team.api.call('setChannel', { channel: 'general', leaseSeconds: 15 });
  await team.reaches(await team.ask('@agent !hang'), 'planning');
  // That nothing is written can only be seen by waiting: here for two heartbeats.
  await until('a quiet log', async () => {
    const before = await position();
    await sleep(2.2 * HEARTBEAT_INTERVAL);
    return (await position()) === before;
  });
  expect((await team.api.call('tasks', {})).tasks).toMatchObject([{ state: 'planning' }]);
});
