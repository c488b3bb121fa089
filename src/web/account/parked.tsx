import { useQuery } from '@tanstack/react-query';
import { Panel, Row } from '../forms/panel.tsx';
import { ChartLink } from '../inspector/link.tsx';
import { useSession } from '../session/session.tsx';
import { Moment } from '../ui/moment.tsx';

export function Parked() {
  const { client } = useSession();
  const { data: parked } = useQuery({
    queryKey: ['parked'],
    queryFn: ({ signal }) => client.call('parked', {}, signal),
  });
  if (!parked?.length) return null;
  return (
    <Panel
      title="Parked messages"
      about="An actor ran into an error on each of these, and went on without it."
    >
      {parked.map(({ actor, event, error, at }, index) => (
        <Row
          key={index}
          title={`${event} to ${actor}`}
          code
          detail={
            <>
              <Moment at={at} /> · {error}
            </>
          }
          controls={<ChartLink actor={actor} of={actor} />}
        />
      ))}
    </Panel>
  );
}
