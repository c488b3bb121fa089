// Asking this computer's owner before it claims a task.

import { fetchProse } from '../bus/blobs.ts';
import type { Grant, Offer, Wanted } from '../protocol/wanted.ts';
import { quoted } from '../rules/quote.ts';
import { oneLine } from '../rules/shorten.ts';
import { admitWork } from './admission.ts';
import { Settings } from './settings.ts';
import type { Workshop } from './work.ts';

const KEPT_ANSWERS = 500;
const WAITS = "It waits for its owner's yes.";
const SAID_NO = 'Its owner said no.';

export type Approval = Pick<Offer, 'task' | 'channel' | 'requester'> & {
  project: string | null;
  /** With what it replies to, and the names of its attachments. */
  text: string;
};

export const answered = ({ answers }: Settings, task: string, yes: boolean): Pick<Settings, 'answers'> => ({
  answers: [...answers.filter((each) => each.task !== task), { task, yes }].slice(-KEPT_ANSWERS),
});

/** What the owner's word puts in the way. Only a lead waits for a yes, and a no covers the task's shares too. */
function whyUnapproved(
  { ask, answers }: Settings,
  owner: string | undefined,
  { role, task, requester }: Offer | Grant,
): string | null {
  if (role !== 'lead' && role !== 'share') return null;
  const answer = answers.find((each) => each.task === task);
  if (answer) return answer.yes ? null : SAID_NO;
  return role === 'share' || ask === 'off' || (ask === 'others' && requester === owner) ? null : WAITS;
}

export function createApprovals({ home, link, log, settings }: Workshop) {
  const asked = new Map<string, Approval>();
  const why = (work: Offer | Grant) => whyUnapproved(settings(), link.state.identity?.owner, work);

  async function askOwner({ part, task, channel, project, requester, text: written }: Offer): Promise<void> {
    const get = async (owner: string, hash: string) =>
      Buffer.from((await link.call('get', { part, owner, hash })).chunk ?? '', 'base64');
    const request = await fetchProse({ get }, written);
    // "Do what that says" cannot be judged without it.
    const { repliedTo, enclosures } = await link.call('context', { part, reply: null });
    const text = [
      request,
      ...(repliedTo ? [`In reply to ${repliedTo.author}:\n${quoted(repliedTo.text)}`] : []),
      ...enclosures.map(({ name, size }) => `Attached: ${name} (${size} bytes)`),
    ].join('\n\n');
    asked.set(task, { task, channel, project: project?.tag ?? null, requester, text });
    const where = `#${channel}${project ? ` [${project.tag}]` : ''}`;
    log(
      task,
      `${requester ?? 'Muster'} asks in ${where}: ${oneLine(request, 200)}\nTo take it: muster node approve ${task}`,
      'approval',
    );
  }

  return {
    why,

    /** The same for an offer, about which it asks the owner once, unless the work could not be done here anyway. */
    async obstacleTo(offer: Offer): Promise<string | null> {
      const obstacle = why(offer);
      if (obstacle !== WAITS || asked.has(offer.task)) return obstacle;
      const admitted = await admitWork(home, settings(), offer);
      if ('refusal' in admitted) return admitted.refusal;
      await askOwner(offer);
      return WAITS;
    },

    /** Forgets the questions that have been answered, or whose task has gone elsewhere. */
    keepOnly({ offers, leases }: Wanted): void {
      for (const task of asked.keys()) {
        const offer = offers.find((each) => each.task === task && each.role === 'lead');
        if (offer && why(offer) === WAITS) continue;
        asked.delete(task);
        if (!offer && !leases.some((each) => each.task === task))
          log(task, 'It is no longer on offer: another agent took it, or it was stopped.');
      }
    },

    pending: (): Approval[] => [...asked.values()],
  };
}

export type Approvals = ReturnType<typeof createApprovals>;
