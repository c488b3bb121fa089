import { ArrowRight, CornerDownRight, Send } from 'lucide-react';
import { Link } from 'wouter';
import type { FollowUp, Task } from '../../protocol/resources.ts';
import { useCall } from '../session/use-call.ts';
import { messagePath, requestOf } from '../shell/paths.ts';
import { Problem } from '../ui/problem.tsx';
import { Prose } from '../ui/prose.tsx';
import { titleOf } from './states.ts';

/** Work that a session named and did not do. */
export function FollowUps({ task }: { task: Task }) {
  return (
    <section className="follow-ups" aria-label={`Follow-ups: ${titleOf(task)}`}>
      <header>
        <CornerDownRight /> Follow-ups
      </header>
      <ul>
        {task.followUps.map((followUp) => (
          <Item key={followUp.number} of={task} {...followUp} />
        ))}
      </ul>
    </section>
  );
}

function Item({ of, number, title, brief, task, reason, sendable }: FollowUp & { of: Task }) {
  const { mutate, isPending, error } = useCall('sendFollowUp');
  return (
    <li>
      <div>
        <b>{title}</b>
        {/* Whoever sends it answers for these words, so all of them show, as they are. */}
        {!task && (
          <p className="plain">{brief.startsWith(title) ? brief.slice(title.length).trim() : brief}</p>
        )}
        {reason && (
          <p data-tone="warn">
            Refused. <Prose text={reason} />
          </p>
        )}
      </div>
      {task && (
        <Link href={messagePath(of.channel, requestOf(task))} className="button quiet">
          Opened as a task <ArrowRight />
        </Link>
      )}
      {sendable && (
        <button
          type="button"
          className="button"
          aria-label={`Send: ${title}`}
          disabled={isPending}
          onClick={() => mutate({ task: of.id, number })}
        >
          <Send /> Send
        </button>
      )}
      <Problem text={error?.message} />
    </li>
  );
}
