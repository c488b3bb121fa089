// A part that its channel keeps a list of, and tells who may take it: a task, a watch, a confirmation or a deploy.

import { assign, type EventObject } from 'xstate';
import { z } from 'zod';
import { Ask, Standing } from '../protocol/events.ts';
import { ANYONE, channelAddress } from '../protocol/ids.ts';
import type { Letter } from './effects.ts';
import { blankPart, endedFor, Part } from './part.ts';

const NOTICES = 10;

/** What Muster has said in the channel about an actor. */
export const Notices = z.array(
  z.object({ number: z.int(), text: z.string(), mentions: z.array(z.string()) }),
);

export const Listed = Part.extend({
  ask: Ask,
  /** What the channel was last told. Of two, the higher revision wins. */
  status: z.object({ revision: z.int(), need: z.enum(['place', 'idle', 'ended']) }),
  /** What the channel last said, apart from what the lease keeps. */
  standing: Standing.omit({ candidates: true, leaseTerm: true }),
  notices: Notices,
});
export type Listed = z.infer<typeof Listed>;

type Need = Listed['status']['need'];

export const WHOLE_ROSTER = [{ account: ANYONE, name: null }];

export const blankListed = (id: string): Listed => ({
  ...blankPart(id),
  ask: { addressed: [], project: null, needs: [], profile: null, excluded: [], deploy: null },
  status: { revision: 0, need: 'place' },
  standing: { revision: -1, placed: null, widenable: false, notify: [], targets: [] },
  notices: [],
});

export function withStanding<Context extends Listed>(
  part: Context,
  { candidates, leaseTerm, ...standing }: Standing,
): Context {
  if (standing.revision <= part.standing.revision) return part;
  return { ...part, standing, lease: { ...part.lease, candidates, term: leaseTerm } };
}

export const withNotice = <Context extends Pick<Listed, 'notices'>>(
  part: Context,
  text: string,
  mentions: string[] = [],
): Context => ({
  ...part,
  notices: [...part.notices, { number: (part.notices.at(-1)?.number ?? 0) + 1, text, mentions }].slice(
    -NOTICES,
  ),
});

/** A notice that mentions the requester and the channel's notify list. */
export function alerting<Context extends Listed>(part: Context, text: string): Context {
  const people = [...new Set([part.request.requester ?? [], part.standing.notify].flat())];
  return withNotice(part, [...people.map((handle) => `@${handle}`), text].join(' '), people);
}

export const needing = <Context extends Listed>(part: Context, need: Need): Context => ({
  ...part,
  status: { revision: part.status.revision + 1, need },
});

export const tellChannel = {
  type: 'send',
  params: ({ context: { id, request, status, ask } }: { context: Listed }): Letter => ({
    to: channelAddress(request.channel),
    event: { type: 'task-status', task: id, ...status, ask },
  }),
} as const;

export const needs = (need: Need) => [{ type: 'need', params: need }, tellChannel] as const;

export function listingActions<Context extends Listed, Event extends EventObject & { at: number }>() {
  const change = <Params extends {} | undefined>(
    rule: (part: Context, event: Event, params: Params) => Context,
  ) =>
    assign<Context, Event, Params, Event, never>(({ context, event }, params) =>
      rule(context, event, params),
    );
  const forAge = 'This task was stopped after waiting for 7 days.';
  return {
    need: change((part, _, need: Need) => needing(part, need)),
    takeStanding: change<undefined>((part, event) =>
      withStanding(part, (event as Event & { standing: Standing }).standing),
    ),
    explain: change((part, { at }, reason: string) => endedFor(part, reason, at)),
    sayNeedsPerson: change<undefined>((part) =>
      alerting(part, `This task needs a person. ${part.lease.reason ?? ''}`),
    ),
    stopForAge: change<undefined>((part, { at }) => alerting(endedFor(part, forAge, at), forAge)),
  };
}
