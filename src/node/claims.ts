import type { NodeAct } from '../protocol/events.ts';
import { splitAddress } from '../protocol/ids.ts';
import { SECOND } from '../protocol/limits.ts';
import type { Grant, Offer } from '../protocol/wanted.ts';
import { shorten } from '../rules/shorten.ts';
import type { Home } from '../system/home.ts';
import { type Admission, admitWork } from './admission.ts';
import type { Approvals } from './approvals.ts';
import type { JobFile } from './job-file.ts';
import { mask } from './masking.ts';
import { createForgeCheck } from './pulls/forge-check.ts';
import type { Workshop } from './work.ts';

export const ASK_AGAIN = SECOND;

/** A watch takes a slot only for each of its duties. */
export const isWatch = (part: string) => splitAddress(part).kind === 'watch';

interface ClaimsOptions {
  home: Home;
  shop: Workshop;
  jobs: ReadonlyMap<string, { file: JobFile; run?: object }>;
  approvals: Approvals;
  unable(): string | null;
  /** Something has changed that an offer may have waited for. */
  wake(): void;
}

/** Decides which work this computer can take, and claims or declines it. */
export function createClaims({ home, shop, jobs, approvals, unable, wake }: ClaimsOptions) {
  const { link, workspaces, slots, log } = shop;
  /** Parts with a question on its way to the hub. A claim holds a slot meanwhile. */
  const asking = new Map<string, NodeAct['type']>();
  /** What the hub was last asked about a part to no effect, so that it is not asked again at once. */
  const fruitless = new Map<string, string>();
  const checkForge = createForgeCheck(shop, wake);

  /** A lease that has been claimed or granted, and not yet started, has its slot too. */
  function whyFull(part: string): string | null {
    // An answer goes back to the session that asked, and waits here for the next free slot.
    if (isWatch(part) || jobs.get(part)?.file.state.ending === 'asked') return null;
    const claimed = [...asking].filter(([, type]) => type === 'claim').map(([each]) => each);
    const leased = link.state.wanted?.leases.filter(({ lapsed }) => !lapsed).map((each) => each.part) ?? [];
    const starting = [...claimed, ...leased].filter((each) => !jobs.get(each)?.run && !isWatch(each));
    const others = new Set([...slots.spokenFor(), ...starting]);
    others.delete(part);
    const { maxTasks } = shop.settings();
    return others.size < maxTasks
      ? null
      : `It is at its limit of ${maxTasks} ${maxTasks === 1 ? 'task' : 'tasks'} at once.`;
  }

  async function ask(work: Offer | Grant, act: NodeAct): Promise<void> {
    const { part, task } = work;
    const question = JSON.stringify([work, act]);
    if (fruitless.get(part) === question) return;
    asking.set(part, act.type);
    const answer = await link.call('act', { part, act }).catch(() => null);
    asking.delete(part);
    if (act.type === 'decline' && answer) log(task, `Declined: ${act.reason}`);
    if (
      !answer?.wanted.leases.some((each) => each.part === part && !each.lapsed && each.boot === link.boot)
    ) {
      if (!jobs.get(part)?.run) workspaces.unreserve(splitAddress(part).id);
      fruitless.set(part, question);
      setTimeout(
        () => fruitless.get(part) === question && fruitless.delete(part) && wake(),
        ASK_AGAIN,
      ).unref();
    }
    wake();
  }

  /** Takes the folders' locks too, if the work is admitted. */
  async function admission(work: Offer | Grant, obstacle: string | null): Promise<Admission> {
    if (obstacle !== null) return { refusal: obstacle };
    const admitted = await admitWork(home, shop.settings(), work);
    const locked =
      'folders' in admitted &&
      admitted.folders &&
      workspaces.reserve(splitAddress(work.part).id, admitted.folders);
    return locked ? { refusal: locked } : admitted;
  }

  /** Work that this computer has had is not asked about again. */
  async function whyNot(offer: Offer): Promise<string | null> {
    if (offer.role === 'deploy') return null;
    const lacking = offer.project?.needs.filter((tool) => !shop.computer.tools().includes(tool)) ?? [];
    const obstacle = unable() ?? (lacking.length > 0 ? `It lacks ${lacking.join(', ')}.` : null);
    return obstacle ?? (jobs.has(offer.part) ? null : approvals.obstacleTo(offer));
  }

  async function consider(offer: Offer): Promise<void> {
    const { part, epoch } = offer;
    if (fruitless.get(part) === JSON.stringify([offer, { type: 'claim', epoch }])) return;
    const admitted = await admission(offer, (await whyNot(offer)) ?? whyFull(part));
    const needsForge = 'folders' in admitted && offer.role !== 'lead' && offer.pull;
    const reached = needsForge ? checkForge(admitted.folders, needsForge) : { obstacle: null };
    const obstacle =
      'refusal' in admitted ? admitted.refusal : reached === 'asking' ? undefined : reached.obstacle;
    if (obstacle === null) return void ask(offer, { type: 'claim', epoch });
    workspaces.unreserve(splitAddress(part).id);
    if (obstacle === undefined) return;
    const reason = shorten(mask(obstacle, shop.secrets()), 1000);
    if (reason !== offer.declined) void ask(offer, { type: 'decline', epoch, reason });
  }

  return { asking: asking as ReadonlyMap<string, NodeAct['type']>, ask, admission, consider, whyFull };
}
