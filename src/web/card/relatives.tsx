// Links from a lead's card to where its task came from, and to the parts that it gave rise to.

import { CalendarClock, CornerDownRight, History } from 'lucide-react';
import { Link } from 'wouter';
import type { Task } from '../../protocol/resources.ts';
import { actorOfCard, inspectorPath } from '../inspector/address.ts';
import { PartyIcon } from '../inspector/parties.ts';
import { useSchedules } from '../session/reads.ts';
import { messagePath, requestOf } from '../shell/paths.ts';
import { StateBadge } from './state-badge.tsx';
import { isCurrent, titleOf } from './states.ts';

export function Origin({ task: { channel, schedule, followUpOf, continues } }: { task: Task }) {
  if (schedule) return <OfSchedule channel={channel} name={schedule} />;
  const earlier = followUpOf ?? continues;
  return (
    earlier && (
      <Link href={messagePath(channel, requestOf(earlier))} className="chip" title="Go to the earlier task">
        {followUpOf ? <CornerDownRight /> : <History />} {followUpOf ? 'Follow-up' : 'Continues'}
      </Link>
    )
  );
}

function OfSchedule({ channel, name }: { channel: string; name: string }) {
  const actor = useSchedules(channel)?.find((schedule) => schedule.name === name)?.actor;
  const content = (
    <>
      <CalendarClock /> {name}
    </>
  );
  return actor ? (
    <Link href={inspectorPath(actor)} className="chip" title="The state chart of this schedule">
      {content}
    </Link>
  ) : (
    <span className="chip" title="Schedule">
      {content}
    </span>
  );
}

/** Shares stand right below. Watches and deploys have their cards wherever the conversation had got to. */
export function Parts({ task }: { task: Task }) {
  const parts = task.cards.filter(
    (card) => (card.role === 'watch' || card.role === 'deploy') && isCurrent(task, card),
  );
  if (parts.length === 0) return null;
  return (
    <ul className="card-parts" aria-label="Parts">
      {parts.map((card) => (
        <li key={card.message}>
          <Link href={messagePath(task.channel, card.message)}>
            <PartyIcon address={actorOfCard(card)} />
            <span className="clip">{titleOf(card)}</span>
            {card.agentName && <small className="wide-only">@{card.agentName}</small>}
            <StateBadge task={task} card={card} />
          </Link>
        </li>
      ))}
    </ul>
  );
}
