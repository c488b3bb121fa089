import { taskAddress } from '../protocol/ids.ts';
import type { Grant, Offer, Wanted } from '../protocol/wanted.ts';

/** A part that this computer has files for. */
interface Known {
  part: string;
  epoch: number;
  /** The runs whose work those files hold. */
  runs: readonly string[];
  running: boolean;
}

export type Move =
  /** Its lease is over: end its processes. */
  | { type: 'stop'; part: string }
  /** Nobody wants it of this computer any more: keep its commits and remove its files. */
  | { type: 'retire'; part: string }
  /** Ask for a lease that lapsed, or that an earlier run of this node held. */
  | { type: 'reclaim'; grant: Grant }
  | { type: 'start'; grant: Grant }
  | { type: 'update'; grant: Grant }
  | { type: 'consider'; offer: Offer };

/** What to do about the difference between what the hub wants and what is here. Leases come before offers. */
export function reconcile(wanted: Wanted, known: readonly Known[], boot: string): Move[] {
  const moves: Move[] = [];
  /** Parts whose earlier work has to be out of the way first. */
  const blocked = new Set<string>();

  for (const { part, epoch, runs, running } of known) {
    const grant = wanted.leases.find((each) => each.part === part);
    const offer = [...wanted.offers, ...wanted.parked].find((each) => each.part === part);
    // Files are of use only while nobody else has had the work in between.
    const reusable = grant ? grant.epoch <= epoch + 1 : offer?.epoch === epoch;
    // Another computer with this identity has gone on with the lease, and with the numbers of its reports.
    const overtaken = grant?.epoch === epoch && !runs.includes(grant.boot);
    if (!overtaken && (running ? grant?.epoch === epoch : reusable)) continue;
    moves.push({ type: running ? 'stop' : 'retire', part });
    blocked.add(part);
  }

  for (const grant of wanted.leases.filter(({ part }) => !blocked.has(part))) {
    const running = known.some((each) => each.part === grant.part && each.running);
    const live = !grant.lapsed && grant.boot === boot;
    if (!live) moves.push({ type: 'reclaim', grant });
    if (running || live) moves.push({ type: running ? 'update' : 'start', grant });
  }

  const hasFiles = ({ part }: Offer) => Number(known.some((each) => each.part === part));
  // Work that goes on after a question gets the next slot. What goes on from a finished task waits for its branch.
  for (const offer of wanted.offers.toSorted((a, b) => hasFiles(b) - hasFiles(a))) {
    if (!blocked.has(offer.part) && !(offer.earlier && blocked.has(taskAddress(offer.earlier.task))))
      moves.push({ type: 'consider', offer });
  }
  return moves;
}
