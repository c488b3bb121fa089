// The engine of every simulated node: a few moves at random, then a result.

import { mentionText, splitAddress } from '../../../src/protocol/ids.ts';
import { LIMITS } from '../../../src/protocol/limits.ts';
import type { Computer } from './computer.ts';
import type { Simulation } from './simulation.ts';

export const FAILURES = {
  'engine crashed': 'crashed',
  'engine at its usage limit': 'usage-limit',
  'engine failed for good': 'fatal',
};

/** What an engine may do between taking its input in and answering. */
const MOVES = {
  command: { weight: 2, make: ({ emit }) => emit({ type: 'commands', running: 1 }) },
  spend: {
    weight: 1,
    make: ({ emit }) => emit({ type: 'usage', usage: { inputTokens: 9, outputTokens: 1, costUsd: null } }),
  },
  change: {
    weight: 3,
    make({ tools, files, sim, agent }) {
      files?.changes.push(agent);
      tools.milestone(`Reached ${sim.chance.id(4)}`);
    },
  },
};

async function giveShares({ sim, tools, grant }): Promise<void> {
  if (!tools.share_work || grant.shares.length > 0 || sim.chance.odds(0.15)) return;
  const greedy = sim.happens('lead gives too many shares');
  const mentions = greedy ? Array(LIMITS.shares + 1).fill(grant.sharable[0]) : grant.sharable;
  for (const to of mentions) await tools.share_work(mentionText(to), 'Do your part.').catch(() => {});
}

async function nameFollowUps({ sim, tools }): Promise<void> {
  if (!tools.follow_up) return;
  const count = sim.happens('engine names too many follow-ups')
    ? LIMITS.followUps + 2
    : Number(sim.happens('engine names a follow-up'));
  for (let named = 0; named < count; named++)
    await tools.follow_up('Also', `Mend <<${sim.chance.id(6)}>>`).catch(() => {});
}

/** What it does last: a reviewer gives its verdict, a fixer commits, and a lead may ask for a deploy. */
function conclude({ sim, tools, files, grant, agent }): void {
  if (tools.ask && sim.happens('engine asks')) tools.ask('Which one?');
  else if (tools.need_tool && sim.happens('engine lacks a tool')) tools.need_tool('blender');
  if (tools.review) {
    if (sim.happens('review without a verdict')) return;
    const approves = !sim.happens('review asks for changes');
    sim.emit('verdict', agent, files.start, approves);
    tools.review(approves, 'So it is.');
  } else if (sim.mix.hasRemote && !sim.happens('engine changes nothing')) files?.changes.push(agent);
  if (sim.mix.deploys && grant?.targets.length) tools.request_deploy?.(sim.chance.pick(grant.targets));
}

export function createEngine(sim: Simulation, computer: Computer, run) {
  const { clock, chance } = sim;

  function start({ stateDir, resume, onEvent, tools: { token } }) {
    const [part] = stateDir.split('/');
    const session = { id: resume ?? chance.id(8), part, run, slots: computer.settings.maxTasks };
    const inputs = [];
    let [closed, busy] = [false, false];
    const emit = (event) => closed || onEvent(event);
    const means = {
      sim,
      emit,
      agent: computer.identity,
      tools: run.tools.get(token),
      files: computer.disk.workspaces.get(splitAddress(part).id),
      grant: run.shift.link.state.wanted.leases.find((each) => each.part === part),
    };

    async function answer(): Promise<void> {
      busy = true;
      for (let moves = chance.between(1, 3); moves > 0 || inputs.length > 0; moves--) {
        await clock.sleep(chance.span(50, sim.mix.pace));
        if (closed) return;
        for (const { id, text } of inputs.splice(0)) {
          sim.emit('received', session, text);
          emit({ type: 'received', id });
          if (id === 'brief' && means.grant) await giveShares(means).then(() => nameFollowUps(means));
          if (closed) return;
        }
        const isDoomed = means.grant?.role === 'share' && sim.happens("share's engine crashed");
        const failure = isDoomed ? 'engine crashed' : Object.keys(FAILURES).find((name) => sim.happens(name));
        if (failure) return emit({ type: 'failed', failure: { kind: FAILURES[failure], message: failure } });
        MOVES[chance.weighted(MOVES)].make(means);
      }
      busy = false;
      conclude(means);
      sim.emit('result', session);
      emit({ type: 'idle', result: `Answered by ${session.id}` });
    }

    sim.emit('engine started', session, means.tools);
    sim.emit(`session of a ${splitAddress(part).kind}`);
    clock.after(1, run.process, () =>
      resume && sim.happens('session cannot be resumed')
        ? emit({ type: 'failed', failure: { kind: 'no-session', message: 'It is gone.' } })
        : emit({ type: 'opened', id: session.id }),
    );
    return {
      send(input) {
        inputs.push(input);
        if (!busy) void answer();
      },
      async close() {
        closed = true;
        sim.emit('engine ended', session);
      },
    };
  }

  return { name: 'scripted', start };
}
