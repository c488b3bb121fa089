import { Refusal } from '../protocol/refusal.ts';
import type { Views } from '../views/views.ts';

/** Left for work that is under way, for revoking and stopping, and for the bus to stay whole. */
const RESERVE = 64 * 1024 ** 2;

export const hasRoom = (views: Pick<Views, 'room'>): boolean => views.room() >= RESERVE;

/** For whatever adds to the hub's data by choice. */
export function demandRoom(views: Pick<Views, 'room'>): void {
  if (hasRoom(views)) return;
  throw new Refusal(
    'disk-full',
    `The hub's disk has less than ${RESERVE / 1024 ** 2} MiB left, so nothing was stored. Free some space on it, and try again.`,
  );
}
