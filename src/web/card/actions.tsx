import { CircleStop, Folder, Reply, RotateCw, Users } from 'lucide-react';
import { useState } from 'react';
import type { ProjectView, Task } from '../../protocol/resources.ts';
import { isTalkOnly } from '../channel/projects.ts';
import { useCall } from '../session/use-call.ts';
import { Problem } from '../ui/problem.tsx';
import { isFinished } from './states.ts';

const BUTTONS = {
  widen: { label: 'Offer to anyone', Icon: Users },
  retry: { label: 'Retry', Icon: RotateCw },
  stop: { label: 'Stop', Icon: CircleStop },
};

const focus = (button: HTMLElement | null) => button?.focus();

interface Props {
  task: Task;
  projects: ProjectView[];
  onReply: () => void;
}

export function Actions({ task, projects, onReply }: Props) {
  return (
    <div className="card-actions">
      <button type="button" className="button quiet" onClick={onReply}>
        <Reply /> {isFinished(task) ? 'Reply' : 'Reply to steer'}
      </button>
      {task.actions.map((action) => {
        if (action === 'diff') return null;
        if (action === 'rerun') return <Rerun key={action} task={task.id} projects={projects} />;
        return <Action key={action} task={task.id} action={action} />;
      })}
    </div>
  );
}

function Action({ task, action }: { task: string; action: keyof typeof BUTTONS }) {
  const { mutate, isPending, error } = useCall(action);
  const { label, Icon } = BUTTONS[action];
  return (
    <>
      <button type="button" className="button" disabled={isPending} onClick={() => mutate({ task })}>
        <Icon /> {label}
      </button>
      <Problem text={error?.message} />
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
