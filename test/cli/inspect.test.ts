import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { rolldown } from 'rolldown';
import { beforeAll, describe, expect, it } from 'vitest';
import { createMachine } from 'xstate';
import { getStateNodes } from 'xstate/graph';
import { taskChart } from '../../src/machines/task.ts';
import { eventually } from '../support/browser.ts';
import { lights } from '../web/inspector/support.ts';
import { useVisits } from '../web/visits.ts';

const visits = useVisits({ node: false });
let team, computer, task;

beforeAll(async () => {
  ({ team } = visits);
  computer = await team.addComputer('builder', 'thinkpad');
  task = await team.ask('@builder PRIVATE-REQUEST\n!milestone PRIVATE-MILESTONE\n!sh sleep 600');
  await team.reaches(task, ({ cards }) => cards[0].milestones.length > 0);
});

describe('muster inspect', () => {
  it('gives a link that signs in and opens the newest task', async () => {
    const { link, actor } = await team.owner.json('inspect');
    expect(actor).toBe(`task.${task}`);
    await lights(await visits.browser.visit(link), 'held.alone');
  });

  it('takes a task, a card, a channel or an agent, as people write them', async () => {
    const actors = {
      [` ${task.toUpperCase()}`]: `task.${task}`,
      [`c${task.slice(1)}-1`]: `task.${task}`,
      '#General': 'channel.general',
      '@builder': `agent.${computer.agent}`,
      'builder/thinkpad': `agent.${computer.agent}`,
    };
    for (const [typed, actor] of Object.entries(actors))
      expect((await team.owner.json('inspect', typed)).actor).toBe(actor);
  });

  it('says what is wrong', async () => {
    const failure = async (home, ...args) => {
      const { code, stderr } = await home.exec(['inspect', ...args]);
      return `${code} ${stderr}`;
    };
    expect(await failure(team.owner, 'nothing')).toMatch(/^1 .*"nothing" is no task, channel or agent/);
    expect(await failure(team.owner, 't0123456789abcd')).toMatch(/^1 .*There is no task/);
    expect(await failure(computer, 'general')).toMatch(/^1 .*machine account/);
    expect(await failure(team.owner, '--stately-url', 'inspector')).toMatch(/^2 .*https:/);
  });
});

/** A page on loopback in the place of the XState inspector, which keeps what the library's own receiver gives it. */
async function serveReceiver(onTestFinished): Promise<string> {
  const input = fileURLToPath(new URL('inspect-receiver.js', import.meta.url));
  const { output } = await (
    await rolldown({ input, platform: 'browser', logLevel: 'silent' })
  ).generate({ format: 'iife' });
  const server = createServer(({ url }, response) => {
    response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
    response.end(url === '/' ? '<script src="receiver.js"></script>' : output[0].code);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

describe('muster inspect --stately', () => {
  it("gives a receiver a live task's machine, events and snapshots, and no name or text", async ({
    onTestFinished,
  }) => {
    const receiver = await serveReceiver(onTestFinished);
    const command = team.owner.start('inspect', task, '--stately', '--stately-url', receiver);
    await command.says(new RegExp(`loads ${receiver} in your browser`));
    const [link, origin] = await command.says(/^(http:\/\/127\.0\.0\.1:\d+)\/[\w-]{36}$/m);
    const page = await visits.browser.visit(link);
    const received = () => page.frames()[1].evaluate(() => window.received);
    const newest = async () =>
      (await received()).findLast(({ type }) => type === '@xstate.snapshot')?.snapshot;

    await eventually(newest).toEqual({
      status: 'active',
      value: { held: { alone: 'working' } },
      context: { holder: 'node', epoch: 1 },
    });
    await team.api.call('stop', { task });
    await eventually(newest).toMatchObject({ value: { ended: 'stopped' } });

    const events = await received();
    expect(events[0]).toMatchObject({ type: '@xstate.actor', name: 'task', snapshot: { value: 'new' } });
    const idsOf = (machine) =>
      getStateNodes(machine)
        .map(({ id }) => id)
        .toSorted();
    expect(idsOf(createMachine(JSON.parse(events[0].definition)))).toEqual(idsOf(taskChart.machine));
    expect(events[0].definition).not.toMatch(/"\[(Object|Array)]"/);
    const messages = events
      .filter(({ type }) => type === '@xstate.event')
      .map(({ sourceId, event, sessionId }) => `${sourceId} ${event.type} ${sessionId}`);
    expect(messages).toEqual(
      expect.arrayContaining([
        'channel open task',
        'node claim task',
        'account stop task',
        'task task-status channel',
      ]),
    );

    const known = JSON.stringify(await team.api.call('steps', { actor: `task.${task}` }));
    const person = `account.${team.handle}`;
    for (const secret of [
      'PRIVATE-REQUEST',
      'PRIVATE-MILESTONE',
      'builder',
      'thinkpad',
      'general',
      person,
      task,
      computer.agent,
    ]) {
      expect(known).toContain(secret);
      expect(JSON.stringify(events)).not.toContain(secret);
    }
    expect([(await fetch(link)).status, (await fetch(`${origin}/events`)).status]).toEqual([200, 404]);
    await page.close();
    expect(await command.end('SIGINT')).toBe(0);
  });
});
