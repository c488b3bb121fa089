// The lead's side of shares: giving one, and taking its outcome in.

import { fetchBytes, fetchProse, MissingChunk, stowProse } from '../bus/blobs.ts';
import { mentionText } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Share } from '../protocol/wanted.ts';
import { oneLine } from '../rules/shorten.ts';
import { bundleForOther } from './checkpoints.ts';
import { commitsText, shareText } from './prompts.ts';
import type { Work } from './work.ts';

/** Settles once the task's actor has the share. An error's message is for the engine. */
export async function giveShare(work: Work, typed: string, brief: string): Promise<void> {
  const { hold, reporter } = work;
  const { sharable, shares } = hold.grant();
  const wanted = typed.trim().toLowerCase().replace(/^@?/, '@');
  const to = sharable.find((mention) => mentionText(mention) === wanted);
  if (!to) throw new Error(`A share can go to ${sharable.map(mentionText).join(', ')}, and not to ${typed}.`);
  if (shares.length >= LIMITS.shares)
    throw new Error(`This task is at its limit of ${LIMITS.shares} shares.`);
  const text = reporter.safe(brief, LIMITS.messageBytes);
  const [prose, bundle] = [await stowProse(hold.chunks, hold.part, text), await bundleForOther(work)];
  reporter.add({ type: 'share', to, title: oneLine(text, 120), brief: prose, bundle });
  await reporter.flush();
}

async function absorb({ workspace, hold, reporter }: Work, { number, outcome }: Share): Promise<string> {
  if (!workspace || !outcome?.bundle) return '';
  try {
    return commitsText(await workspace.absorb(await fetchBytes(hold.chunks, outcome.bundle), `s${number}`));
  } catch (error) {
    if (!(error instanceof MissingChunk)) throw error;
    reporter.note(`The commits of share ${number} are no longer on the hub.`);
    return 'Its commits could not be fetched.';
  }
}

/** Merges the commits of shares that are back, and gives what the engine is told of each. No engine may be running. */
export async function takeSharesIn(work: Work): Promise<Map<number, string>> {
  const { steering, shares } = work.hold.grant();
  const told = new Map<number, string>();
  const numbers = steering.flatMap((each) => ('shares' in each ? each.shares : []));
  for (const share of shares.filter(({ number }) => numbers.includes(number))) {
    const result = await fetchProse(work.hold.chunks, share.outcome?.text ?? '');
    told.set(share.number, shareText(share, result, await absorb(work, share)));
  }
  return told;
}
