import { ArrowRight } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import type { Card, Task } from '../../protocol/resources.ts';
import { CardView } from '../card/card.tsx';
import { StateBadge } from '../card/state-badge.tsx';
import { actionsOn, isCurrent, leadCard, titleOf } from '../card/states.ts';
import { useDraftControl } from '../composer/draft.ts';
import { useChannel } from '../session/reads.ts';
import { messagePath } from '../shell/paths.ts';
import { cost } from '../ui/figures.ts';
import { focusNext, onPlainKey } from '../ui/keys.ts';
import { Moment } from '../ui/moment.tsx';

const placeOf = (task: Task) =>
  messagePath(task.channel, (leadCard(task) ?? task.cards.at(-1))?.message ?? task.message);

const askerOf = ({ requester, schedule }: Task) =>
  requester ?? (schedule ? `schedule ${schedule}` : 'follow-up');

export function TaskLine({ task }: { task: Task }) {
  const agent = (leadCard(task) ?? task.cards.at(-1))?.agentName;
  const spent = task.cards.reduce((sum, { usage }) => sum + (usage?.costUsd ?? 0), 0);
  const facts = [`#${task.channel}`, task.project, askerOf(task), agent && `@${agent}`, spent && cost(spent)];
  return (
    <li>
      <Link
        href={placeOf(task)}
        onKeyDown={(event) =>
          onPlainKey(event, {
            ArrowUp: () => focusNext(event.currentTarget, '.task-lines a', -1),
            ArrowDown: () => focusNext(event.currentTarget, '.task-lines a', 1),
          })
        }
      >
        <StateBadge task={task} />
        <b className="clip">{titleOf(task)}</b>
        <small className="clip">{facts.filter(Boolean).join(' · ')}</small>
        <Moment at={task.createdAt} />
      </Link>
    </li>
  );
}

/** A task with the cards that say what it waits for, and that can be acted on right here. */
export function WaitingTask({ task }: { task: Task }) {
  const { data: channel } = useChannel(task.channel);
  const draft = useDraftControl(task.channel);
  const [, navigate] = useLocation();
  if (!channel) return null;
  const isAdmin = channel.role === 'admin';
  const matters = (card: Card) =>
    card === leadCard(task) ||
    (isCurrent(task, card) &&
      (card.state === 'needs-input' ||
        actionsOn(task, card, isAdmin).some((action) => action !== 'cancel-deploy')));
  const answer = ({ message }: Card) => {
    draft.replyTo(message);
    navigate(messagePath(task.channel, message));
  };
  return (
    <article className="waiting-task">
      <header>
        <b>#{task.channel}</b>
        <span className="clip">{askerOf(task)}</span>
        <Moment at={task.createdAt} />
        <Link href={placeOf(task)} className="button quiet">
          Open in channel <ArrowRight />
        </Link>
      </header>
      {task.cards.filter(matters).map((card) => (
        <CardView
          key={card.message}
          task={task}
          card={card}
          projects={channel.projects}
          isAdmin={isAdmin}
          onReply={() => answer(card)}
        />
      ))}
    </article>
  );
}
