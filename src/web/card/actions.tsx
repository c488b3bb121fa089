import {
  BadgeCheck,
  Ban,
  CircleStop,
  Folder,
  GitMerge,
  LockOpen,
  Reply,
  RotateCw,
  Users,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Card, ProjectView, Task, TaskAction } from '../../protocol/resources.ts';
import { isTalkOnly } from '../channel/projects.ts';
import { useCall } from '../session/use-call.ts';
import { Command } from '../ui/command.tsx';
import { Problem } from '../ui/problem.tsx';
import { type Pull, shortCommit } from './pull-request.tsx';
import { isCurrent, isFinished, leadCard, listenerOf, runningDeploy } from './states.ts';

const BUTTONS = {
  widen: { label: 'Offer to anyone', Icon: Users },
  retry: { label: 'Retry', Icon: RotateCw },
  release: { label: 'Release the target', Icon: LockOpen },
};

const focus = (button: HTMLElement | null) => button?.focus();

interface Props {
  task: Task;
  card: Card;
  actions: TaskAction[];
  projects: ProjectView[];
  onReply: () => void;
}

export function Actions({ task, card, actions, projects, onReply }: Props) {
  const { id, pullRequest: pull } = task;
  const listener = listenerOf(task, card);
  const takesReplies =
    card === leadCard(task) || (listener === card.role && !isFinished(card) && isCurrent(task, card));
  const asks = listener && card.state === 'needs-input';
  return (
    <div className="card-actions">
      {takesReplies && (
        <button type="button" className={asks ? 'button' : 'button quiet'} onClick={onReply}>
          <Reply /> {asks ? 'Answer' : listener ? 'Reply to steer' : 'Reply'}
        </button>
      )}
      {actions.map((action) => {
        if (action === 'diff') return null;
        if (action === 'rerun') return <Rerun key={action} task={id} projects={projects} />;
        if (action === 'stop') return <Stop key={action} task={task} />;
        if (action === 'cancel-deploy') return <CancelDeploy key={action} task={id} card={card} />;
        // A new head is a new button, so neither a press that has begun nor a refusal carries over to it.
        if (action === 'merge' || action === 'confirm')
          return pull && <Vouch key={`${action} ${pull.head}`} task={id} pull={pull} action={action} />;
        return <Action key={action} task={id} action={action} />;
      })}
    </div>
  );
}

interface ButtonProps {
  call: { isPending: boolean; error: Error | null };
  onClick: () => void;
  children: ReactNode;
}

function CallButton({ call, onClick, children }: ButtonProps) {
  return (
    <>
      <button type="button" className="button" disabled={call.isPending} onClick={onClick}>
        {children}
      </button>
      <Problem text={call.error?.message} />
    </>
  );
}

function Action({ task, action }: { task: string; action: keyof typeof BUTTONS }) {
  const call = useCall(action);
  const { label, Icon } = BUTTONS[action];
  return (
    <CallButton call={call} onClick={() => call.mutate({ task })}>
      <Icon /> {label}
    </CallButton>
  );
}

function CancelDeploy({ task, card }: { task: string; card: Card }) {
  const call = useCall('cancelDeploy');
  // The title ends in the target's name, which has no space.
  const target = card.title.split(' ').at(-1);
  return (
    <CallButton call={call} onClick={() => call.mutate({ task, target })}>
      <Ban /> Cancel deploy
    </CallButton>
  );
}

/** Merges or confirms exactly the commit that the button names. */
function Vouch({ task, pull, action }: { task: string; pull: Pull; action: 'merge' | 'confirm' }) {
  const { mutate, isPending, error } = useCall(action);
  const byHand = error?.message.endsWith(pull.commands);
  return (
    <>
      <CallButton
        call={{ isPending, error: byHand ? null : error }}
        onClick={() => mutate({ task, commit: pull.head })}
      >
        {action === 'merge' ? <GitMerge /> : <BadgeCheck />} {action === 'merge' ? 'Merge' : 'Confirm'}{' '}
        {shortCommit(pull.head)}
      </CallButton>
      {byHand && (
        <div className="card-question" role="alert">
          <p>{error?.message.slice(0, -pull.commands.length)}</p>
          <Command text={pull.commands} />
        </div>
      )}
    </>
  );
}

function Stop({ task }: { task: Task }) {
  const call = useCall('stop');
  /** The card of the deploy that the question is about. */
  const [asking, setAsking] = useState<string | null>(null);
  const deploy = runningDeploy(task);
  const stop = (force: boolean) =>
    call.mutate({ task: task.id, force }, { onSettled: () => setAsking(null) });
  return (
    <>
      <CallButton call={call} onClick={() => (deploy ? setAsking(deploy.message) : stop(false))}>
        <CircleStop /> Stop
      </CallButton>
      {deploy?.message === asking && (
        <div className="card-question" role="alert">
          <p>“{deploy.title}” is running. Ending it may leave it half done.</p>
          <button type="button" className="button" ref={focus} onClick={() => setAsking(null)}>
            Let it run
          </button>
          <button type="button" className="button" disabled={call.isPending} onClick={() => stop(true)}>
            End the deploy
          </button>
        </div>
      )}
    </>
  );
}

function Rerun({ task, projects }: { task: string; projects: ProjectView[] }) {
  const { mutate, isPending, error } = useCall('rerun');
  const [key, setKey] = useState(() => crypto.randomUUID());
  const [choosing, setChoosing] = useState(false);
  const tags = projects.filter((project) => !isTalkOnly(project)).map(({ tag }) => tag);
  const run = (project: string) =>
    mutate({ task, project, key: `${key} ${project}` }, { onSuccess: () => setKey(crypto.randomUUID()) });

  if (tags.length > 2 && !choosing) {
    return (
      <button type="button" className="button" onClick={() => setChoosing(true)}>
        <Folder /> Run again in a project…
      </button>
    );
  }
  return (
    <>
      {tags.map((tag, index) => (
        <button
          key={tag}
          type="button"
          className="button"
          ref={choosing && index === 0 ? focus : undefined}
          disabled={isPending}
          onClick={() => run(tag)}
        >
          <Folder /> Run again in {tag}
        </button>
      ))}
      <Problem text={error?.message} />
    </>
  );
}
