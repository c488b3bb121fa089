import { type Forge, ForgeError } from '../../forges/forge.ts';
import type { MergeOrder } from '../../protocol/duty.ts';
import type { LookoutAct } from '../../protocol/events.ts';
import type { Lookout } from '../../protocol/wanted.ts';
import { shorten } from '../../rules/shorten.ts';
import { createBell } from '../../system/bell.ts';
import type { Home } from '../../system/home.ts';
import { admit } from '../admission.ts';
import { mask } from '../masking.ts';
import type { Workshop } from '../work.ts';
import { forgeOf } from './forge-use.ts';
import { PAUSE } from './watching.ts';

/** Looks out for the merge or close of pull requests that nobody watches, and merges what an admin orders. */
export function createLookouts(home: Home, shop: Workshop) {
  const { link } = shop;
  const posts = new Map<string, { order: number | undefined; stop: AbortController }>();
  const pauses = createBell();

  const tell = async ({ part }: Lookout, act: LookoutAct) =>
    (await link.call('act', { part, act })).refused === null;
  const decline = (lookout: Lookout, { number }: MergeOrder, why: string) =>
    tell(lookout, { type: 'did-not-merge', order: number, reason: shorten(mask(why, shop.secrets()), 1000) });

  async function carryOut(lookout: Lookout, forge: Forge, order: MergeOrder): Promise<unknown> {
    if (shop.settings().pullRequests !== 'merge' && order.by !== link.state.identity?.owner) {
      return decline(lookout, order, `${shop.agent()} is not set to merge, and is not ${order.by}'s.`);
    }
    if (!(await tell(lookout, { type: 'may-merge', order: order.number }))) return;
    const outcome = await forge.merge(lookout.pull, order.commit);
    if (outcome.type === 'merged') shop.log(lookout.task, `Merged it, as ${order.by} asked.`);
    if (outcome.type === 'head-moved')
      return decline(lookout, order, 'The pull request has a newer commit. Look at it first.');
    return outcome.type === 'refused' && decline(lookout, order, outcome.reason);
  }

  async function look(lookout: Lookout): Promise<void> {
    const { channel, project, pull, order } = lookout;
    const admitted = await admit(home, shop.settings(), channel, project);
    if ('refusal' in admitted) throw new ForgeError(admitted.refusal, null);
    const forge = await forgeOf(shop, admitted.folders, pull);
    if (order) await carryOut(lookout, forge, order);
    const news = await forge.status(pull);
    if (news.state !== 'open' || news.head !== pull.head) await tell(lookout, { type: 'saw', news });
  }

  async function keep(part: string, signal: AbortSignal): Promise<void> {
    for (
      let [pause, said] = [PAUSE.least, ''];
      !signal.aborted;
      pause = Math.min(pause * PAUSE.growth, PAUSE.most)
    ) {
      const lookout = link.state.wanted?.lookouts.find((each) => each.part === part);
      if (!lookout) return;
      let retryAt = 0;
      await look(lookout).catch(async (error: Error) => {
        if (said !== error.message)
          shop.log(lookout.task, `Cannot look at its pull request: ${(said = error.message)}`);
        if (!(error instanceof ForgeError)) return;
        retryAt = error.retryAt ?? 0;
        if (lookout.order && error.retryAt === null)
          await decline(lookout, lookout.order, error.message).catch(() => {});
      });
      await pauses.next(Math.max(pause, retryAt - Date.now()), signal);
    }
  }

  function keepOnly(lookouts: readonly Lookout[]): void {
    for (const [part, { order, stop }] of posts) {
      if (lookouts.some((each) => each.part === part && each.order?.number === order)) continue;
      stop.abort();
      posts.delete(part);
    }
    for (const { part, order } of lookouts.filter((each) => !posts.has(each.part))) {
      const stop = new AbortController();
      posts.set(part, { order: order?.number, stop });
      // A watcher usually takes over within moments, so only an order is acted on at once.
      void pauses.next(order ? 0 : PAUSE.least, stop.signal).then(() => keep(part, stop.signal));
    }
  }

  return { keepOnly, close: () => keepOnly([]) };
}
