import './audit-trail.css';
import { useInfiniteQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { Chip, Empty, Panel } from '../forms/panel.tsx';
import { useSession } from '../session/session.tsx';
import { Moment } from '../ui/moment.tsx';
import { Problem } from '../ui/problem.tsx';

/** Of one channel, or with none of the whole hub. */
export function AuditTrail({ channel }: { channel?: string }) {
  const { client } = useSession();
  const { data, error, hasNextPage, fetchNextPage, isFetching } = useInfiniteQuery({
    queryKey: ['audit', channel],
    queryFn: ({ pageParam: before, signal }) => client.call('audit', { channel, before }, signal),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ entries, more }) => (more ? entries.at(-1)?.position : undefined),
    gcTime: 0,
  });
  const entries = data?.pages.flatMap((page) => page.entries);
  return (
    <Panel
      title="Audit trail"
      about={`${channel ? 'Admins’' : 'Sign-ins, admins’'} acts, merges and deploys, newest first.`}
    >
      <Problem text={error?.message} />
      {entries?.length === 0 ? (
        <Empty icon={History} title="Nothing yet" text="Each change to a channel will be listed here." />
      ) : (
        <ol className="audit-trail">
          {entries?.map(({ position, at, by, channel: where, act, detail }, index) => (
            <li key={`${position} ${index}`}>
              <p>
                <b>{by ?? 'Muster'}</b> <Chip>{act.replaceAll('-', ' ')}</Chip>
                {!channel && where && <span className="faint"> in #{where}</span>}
              </p>
              <Moment at={at} />
              <bdi className="faint">{detail}</bdi>
            </li>
          ))}
        </ol>
      )}
      {hasNextPage && (
        <div className="pane-more">
          <button type="button" className="button" disabled={isFetching} onClick={() => void fetchNextPage()}>
            Older entries
          </button>
        </div>
      )}
    </Panel>
  );
}
