import { describe, expect, it } from 'vitest';
import { visibleTo } from '../../../src/accounts/visibility.ts';
import { inspectRoutes } from '../../../src/hub/routes/inspect.ts';
import { API } from '../../../src/protocol/api.ts';
import { HOUR } from '../../../src/protocol/limits.ts';
import { CHANNEL, story } from '../../support/story.ts';

const BUNDLE = { owner: 'shelf.private', chunks: ['ab'.repeat(32)] };

/** The real charts, views and routes. `memberships` are the viewer's, and are stored like any record. */
function inspected(...roster: string[]) {
  const team = story(...roster);
  const store = (record) => team.views.apply([{ position: team.records.push(record), record }]);
  function as(handle: string, channels: string[], { demo, ownsHub = false } = {}) {
    for (const channel of channels)
      store({ type: 'member', channel, handle, role: 'member', by: null, at: 0 });
    const viewer = visibleTo({ handle, kind: 'person', owner: null, ownsHub }, team.views);
    const routes = inspectRoutes({ views: team.views, demo });
    return async (name: string, input = {}) =>
      API[name].output.parse(await routes[name](API[name].input.parse(input), viewer));
  }
  const call = as('member', ['general']);
  return { team, as, steps: (actor: string, more = {}) => call('steps', { actor, ...more }) };
}

describe("an actor's steps", () => {
  it('tell of a lease that expired and went to another agent', async () => {
    const { team, steps } = inspected('build/laptop', 'build/desktop');
    const [laptop, desktop] = [team.agent('build/laptop'), team.agent('build/desktop')];
    const task = team.started('@build fix it', 'build/laptop');
    laptop.report(task, { type: 'milestone', text: 'Found\nit' });
    laptop.goSilent(task);
    desktop.claim(task);
    desktop.finish(task);

    const history = await steps(`task.${task}`);
    const told = history.steps.map(({ event, from, detail, lease }) => [
      event,
      history.names[from] ?? from,
      detail,
      lease?.epoch,
    ]);
    expect(told).toEqual([
      ['open', CHANNEL, null, undefined],
      ['claim', 'build/laptop', null, 1],
      ['report', 'build/laptop', 'milestone: Found it', 1],
      ['silence', 'hub', 'No heartbeat for a whole lease', 1],
      ['claim', 'build/desktop', null, 2],
      ['report', 'build/desktop', 'finished', undefined],
    ]);
    const [opened, , stayed, lost, , finished] = history.steps;
    expect(opened.left).toEqual(['new', { seeking: 'waiting' }, { seeking: { offered: 'toPreferred' } }]);
    expect(stayed.left).toEqual([]);
    expect(lost.state).toEqual({ seeking: 'lost' });
    expect(finished.sends).toContainEqual({ to: CHANNEL, event: 'task-status' });
  });

  it("include a task's shares, whichever of them is asked for", async () => {
    const { team, steps } = inspected('one/a', 'two/a');
    const task = team.started('@one @two fix it', 'one/a');
    const to = { account: 'two', name: null };
    team
      .agent('one/a')
      .report(task, { type: 'share', to, title: 'The tests', brief: 'Test it', bundle: null });
    team.agent('two/a').claim(`${task}-s1`);

    const history = await steps(`share.${task}-s1`);
    expect(history).toEqual(await steps(`task.${task}`));
    expect(history.actors[1]).toEqual({
      address: `share.${task}-s1`,
      title: 'The tests',
      state: { held: 'planning' },
    });
    expect(history.steps.at(-1)).toMatchObject({ actor: `share.${task}-s1`, event: 'claim' });
    await expect(steps(`share.${task}-s2`)).rejects.toMatchObject({ status: 404 });
  });

  it('are paged in both directions, with none missed or repeated', async () => {
    const { team, steps } = inspected('build/laptop');
    for (let count = 0; count < 6; count++) team.ask('@build fix it');
    const { steps: all } = await steps(CHANNEL, { limit: 500 });
    expect(all.length).toBeGreaterThan(8);

    const [backwards, forwards] = [[], []];
    for (let page; page?.more !== false; backwards.unshift(...page.steps))
      page = await steps(CHANNEL, { limit: 4, before: backwards[0]?.position });
    for (let page; page?.more !== false; forwards.push(...page.steps))
      page = await steps(CHANNEL, { limit: 4, after: forwards.at(-1)?.position ?? 0 });
    expect([backwards, forwards]).toEqual([all, all]);
  });

  it("come live, and another actor's do not end the wait", async () => {
    const { team, steps } = inspected('build/laptop');
    const task = team.started('@build fix it', 'build/laptop');
    const next = steps(`task.${task}`, { after: team.views.position() });
    team.ask('@build another');
    await new Promise(setImmediate);
    team.press('stop', task);
    expect((await next).steps[0]).toMatchObject({ event: 'stop', state: { ended: 'stopped' } });
  });

  it('list only some letters of a channel that wakes many tasks', async () => {
    const { team, steps } = inspected('build/laptop');
    team.agent('build/laptop').leave();
    for (let count = 0; count < 20; count++) {
      team.ask('@build fix it');
      team.advance(HOUR);
    }
    team.agent('build/laptop').hello();
    const woke = (await steps(CHANNEL)).steps.findLast(({ event }) => event === 'agent-status');
    expect([woke.sends.length, woke.unlistedSends]).toEqual([12, 8]);
  });
});

describe('what stays private', () => {
  it('is all that the log holds of instructions, briefs, boots and blobs', async () => {
    const { team, steps } = inspected('one/a', 'two/a');
    const lead = team.agent('one/a');
    team.channel({ type: 'configure', settings: { instruction: 'HIDDEN-INSTRUCTION' } });
    team.project('core', { prefix: 'HIDDEN-PREFIX', suffix: 'HIDDEN-SUFFIX' });
    for (const name of ['one/a', 'two/a']) team.agent(name).hello({ folders: { general: { core: null } } });
    const task = team.started('@one @two [core] fix it', 'one/a');
    const to = { account: 'two', name: null };
    lead.report(task, { type: 'checkpoint', bundle: BUNDLE });
    lead.report(task, { type: 'share', to, title: 'Tests', brief: 'HIDDEN-BRIEF', bundle: BUNDLE });
    team.steer(task, 'HIDDEN-REPLY');
    // As a later version might write it: a new field in a known event, and a new event.
    const last = team.records.findLast(({ actor }) => actor === `task.${task}`);
    for (const event of [
      { ...last.event, added: 'HIDDEN-FIELD' },
      { type: 'later', text: 'HIDDEN-EVENT' },
    ]) {
      const record = { ...last, event };
      team.views.apply([{ position: team.records.push(record), record }]);
    }

    const shown = JSON.stringify(
      await Promise.all([CHANNEL, `task.${task}`, `agent.${lead.id}`].map((actor) => steps(actor))),
    );
    expect(shown).toMatch(/checkpoint.*share: Tests.*"later"/);
    const texts = ['INSTRUCTION', 'PREFIX', 'SUFFIX', 'BRIEF', 'REPLY', 'FIELD', 'EVENT'].map(
      (name) => `HIDDEN-${name}`,
    );
    for (const secret of [...texts, lead.boot, BUNDLE.chunks[0], BUNDLE.owner, '~/core']) {
      expect(JSON.stringify(team.records)).toContain(secret);
      expect(shown).not.toContain(secret);
    }
  });

  it("is every other channel in an agent's steps", async () => {
    const { team, as, steps } = inspected('build/laptop');
    team.tell('channel.merger', { type: 'create', by: 'owner' });
    const laptop = team.agent('build/laptop');
    laptop.hello({ serves: ['general', 'merger'], folders: { merger: { merger: 'No folder ~/merger' } } });
    laptop.leave();

    const actor = `agent.${laptop.id}`;
    const history = await steps(actor);
    expect(history.steps.at(-1).sends).toEqual([{ to: CHANNEL, event: 'agent-status' }]);
    expect(JSON.stringify(history)).not.toContain('merger');
    expect(JSON.stringify(await as('insider', ['merger'])('steps', { actor }))).toContain('channel.merger');
  });

  it('is every actor of a channel, for someone who is not in it', async () => {
    const { team, as, steps } = inspected('build/laptop');
    const agent = `agent.${team.agent('build/laptop').id}`;
    const outsider = as('outsider', []);
    for (const actor of [CHANNEL, `task.${team.ask('@build fix it')}`, agent]) {
      expect((await steps(actor)).steps).not.toEqual([]);
      for (const after of [undefined, 0])
        await expect(outsider('steps', { actor, after })).rejects.toMatchObject({ status: 404 });
    }
    expect((await as('build', [])('steps', { actor: agent })).steps).not.toEqual([]);
  });

  it('is an agent that has left the channel', async () => {
    const { team, steps } = inspected('build/laptop');
    const laptop = team.agent('build/laptop');
    laptop.hello({ serves: [] });
    expect((await steps(`agent.${laptop.id}`)).steps).not.toEqual([]);
    team.channel({ type: 'remove-from-roster', agent: laptop.id });
    await expect(steps(`agent.${laptop.id}`)).rejects.toMatchObject({ status: 404 });
  });
});

it("lets only a demo's owner cut an agent off", async () => {
  const { team, as } = inspected('build/laptop');
  const cut = [];
  const demo = {
    show: () => ({ suggestion: '', agents: [] }),
    setConnection: (agent) => cut.push(agent) > 0,
  };
  const input = { agent: team.agent('build/laptop').id, connected: false };
  for (const call of [as('owner', [], { ownsHub: true }), as('guest', ['general'], { demo })]) {
    expect(await call('demo')).toEqual({ demo: null });
    await expect(call('setConnection', input)).rejects.toMatchObject({ status: 403 });
  }
  expect(cut).toEqual([]);
  await as('owner', [], { demo, ownsHub: true })('setConnection', input);
  expect(cut).toEqual([input.agent]);
});
