import { useDeferredValue, useMemo } from 'react';
import type { Channel, Message } from '../../protocol/resources.ts';
import { cardIn } from '../card/states.ts';
import { useMessage, useProspects, useTask } from '../session/reads.ts';
import type { Draft } from './draft.ts';
import { forecast, UNREAD_PARENT, withProspects } from './forecast.ts';

/** What the draft replies to, and what sending it will do. Both may lie outside the history that is shown. */
export function useForecast({ text, replyTo }: Draft, channel: Channel, messages: Message[]) {
  const shown = replyTo ? messages.find(({ id }) => id === replyTo) : undefined;
  const fetched = useMessage(shown ? null : replyTo).data;
  const parent = shown ?? fetched;
  const near = parent && (parent.task ?? messages.findLast((each) => each.task?.message === replyTo)?.task);
  const far = useTask(parent && !near && parent.text.includes('@') ? `t${parent.id.slice(1)}` : null);
  const task = near ?? far.data ?? null;

  const settled = useDeferredValue(text);
  const outcome = useMemo(
    () => forecast(settled, channel, task, parent && cardIn(parent)),
    [settled, channel, task, parent],
  );
  const prospects = useProspects(channel.name, outcome.type === 'task');
  const isUnsure = replyTo && (!parent || far.isLoading);
  return { parent, outcome: isUnsure ? UNREAD_PARENT : withProspects(outcome, prospects) };
}
