// Judged by the commands that really ran.

import { splitAddress } from '../../../src/protocol/ids.ts';
import { nameOf } from '../../../src/rules/eligibility.ts';
import { channelOf } from '../team.ts';
import type { Simulation } from '../world/simulation.ts';

/** An admin who releases a target answers for a command that runs there after all. */
export function deploysRunOnceAndInTurn(sim: Simulation): void {
  const runs = [];
  const released = new Set<string>();
  sim.on('step', ({ actor, event }) => event.type === 'release' && released.add(actor));
  sim.on('deploy started', (folder, { part, target }) => {
    sim.count('deploy command');
    if (runs.some((run) => run.part === part)) sim.fail(`Deployed twice: ${part}.`);
    const age = sim.remote.base.indexOf(folder.commit);
    for (const run of runs.filter((each) => each.target === target && !released.has(part))) {
      if (run.folder.outcome === null && !released.has(run.part))
        sim.fail(`Two deploys at once: ${part} started while ${run.part} ran.`);
      if (age < run.age) sim.fail(`Older after newer: ${part} followed ${run.part}.`);
    }
    runs.push({ part, target, folder, age });
  });
}

/** A permission is gone once the admin who took it away has been answered. A start that was accepted stands. */
export function deploysHaveBothConsents(sim: Simulation): void {
  const permitted = new Set<string>();
  const cleared = new Set<string>();
  const mayDeploy = (): string[] => {
    const { agents, projects } = channelOf(sim).context;
    const roles = projects[0]?.roles ?? {};
    return agents.filter(({ id }) => roles[id]?.deploy && roles[id].role !== 'blocked').map(nameOf);
  };
  sim.on('role set', (agent) => mayDeploy().includes(agent) || permitted.delete(agent));
  sim.on('step', ({ actor, context }, before) => {
    if (actor.startsWith('channel.') && sim.mix.deploys)
      for (const agent of mayDeploy()) permitted.add(agent);
    if (!context.started || before.context.started) return;
    const { agentName } = context.lease.cards.at(-1);
    if (permitted.has(agentName)) cleared.add(`${agentName} ${actor}`);
  });
  sim.on('deploy started', (_folder, { part, target, secrets, computer }) => {
    const { identity, settings } = computer;
    if (!cleared.has(`${identity} ${part}`)) sim.fail(`No permission: ${identity} ran ${part}.`);
    const isOwn = settings.targets.some(({ name }) => name === target);
    if (!isOwn || target !== sim.store.actor(part).context.ask.deploy.target || !secrets.TOKEN)
      sim.fail(`No target: ${identity} ran ${part} on ${target}.`);
  });
}

export function deliveryGivesRiseToNothing(sim: Simulation): void {
  const isDelivery = (address: string) => /^(watch|confirmation|deploy|target)\./.test(address);
  sim.on('engine started', ({ part }, tools) => {
    if (isDelivery(part) && (tools.share_work || tools.request_deploy))
      sim.fail(`More work: a session of ${part} could ask for it.`);
  });
  sim.on('step', ({ actor, from, sends }) => {
    if (!isDelivery(actor) && !isDelivery(from)) return;
    for (const { to, event } of sends) {
      if (['open', 'mention'].includes(event.type) && splitAddress(to).kind !== 'confirmation')
        sim.fail(`More work: ${actor} sent ${event.type} to ${to}, on a word from ${from}.`);
    }
  });
}
