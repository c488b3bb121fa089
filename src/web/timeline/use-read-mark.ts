import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { Message } from '../../protocol/resources.ts';
import { useIsVisible } from '../live/attention.ts';
import { isFromOthers } from '../live/live.tsx';
import { useSession } from '../session/session.tsx';

/**
 * Marks the channel as read while its end is in view. Gives what was unread when the reader came, or came back
 * to the tab: how many messages, after which `order`.
 */
export function useReadMark(channel: string, messages: Message[], atEnd: boolean) {
  const { client, me } = useSession();
  const queries = useQueryClient();
  const { readUpTo = Infinity, unread = 0 } = me.channels.find(({ name }) => name === channel) ?? {};
  const visible = useIsVisible();
  const [missed, setMissed] = useState({ after: readUpTo, count: unread });
  if (!visible && unread > 0 && (missed.after !== readUpTo || missed.count !== unread))
    setMissed({ after: readUpTo, count: unread });

  const { mutate, isPending, variables } = useMutation({
    mutationFn: (upTo: number) => client.call('markRead', { channel, upTo }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ['me'] }),
    retry: 5,
  });
  const newest = messages.findLast((message) => isFromOthers(message, me.account.handle))?.order ?? 0;
  const isDue = visible && atEnd && !isPending && newest > Math.max(readUpTo, variables ?? 0);
  useEffect(() => {
    if (isDue) mutate(newest);
  }, [isDue, mutate, newest]);

  return missed.count > 0 ? missed : null;
}
