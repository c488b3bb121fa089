import './tasks.css';
import { CircleCheck, Inbox, ListChecks } from 'lucide-react';
import { Link, useSearchParams } from 'wouter';
import { ChannelFilter } from '../shell/channel-filter.tsx';
import { Page } from '../shell/page.tsx';
import { Empty } from '../ui/empty.tsx';
import { Problem } from '../ui/problem.tsx';
import { Segments } from '../ui/segments.tsx';
import { TaskLine, WaitingTask } from './task-views.tsx';
import { useTasks } from './use-tasks.ts';

export function NeedsMePage() {
  const { data, error } = useTasks({ only: 'needs-me' });
  const header = (
    <>
      <Inbox /> <h1>Needs me</h1>
    </>
  );
  return (
    <Page name="Needs me" header={header}>
      <div className="pane-scroller">
        <Problem text={error?.message} />
        {data?.tasks.length === 0 && (
          <Empty Icon={CircleCheck} title="Nothing needs you">
            <p>An agent’s question, a pull request to merge and work that is stuck all show up here.</p>
          </Empty>
        )}
        {data?.tasks.map((task) => (
          <WaitingTask key={task.id} task={task} />
        ))}
        {data?.more && <p className="pane-more faint">Older ones appear as you deal with these.</p>}
      </div>
    </Page>
  );
}

export function TasksPage() {
  const [params, setParams] = useSearchParams();
  const channel = params.get('in') ?? '';
  const only = params.has('unfinished') ? 'unfinished' : undefined;
  const before = params.get('before') ?? undefined;
  const { data, error } = useTasks({ channel: channel || undefined, only, before });
  const show = (changed: Record<string, string | undefined>) => {
    const all = Object.entries({ in: channel, unfinished: only && 'yes', ...changed });
    setParams(all.filter((entry): entry is [string, string] => Boolean(entry[1])));
  };
  const header = (
    <>
      <ListChecks /> <h1>All tasks</h1>
    </>
  );
  return (
    <Page name="All tasks" header={header}>
      <div className="pane-scroller" key={before}>
        <div className="pane-filters">
          <Segments
            options={[
              [undefined, 'All'],
              ['unfinished', 'Unfinished'],
            ]}
            value={only}
            onChange={(unfinished) => show({ unfinished: unfinished && 'yes' })}
          />
          <ChannelFilter value={channel} onChange={(name) => show({ in: name })} />
        </div>
        <Problem text={error?.message} />
        {data?.tasks.length === 0 && (
          <Empty Icon={ListChecks} title={only ? 'No task is under way' : 'No tasks yet'}>
            <p>
              Mention an agent in <Link href={channel ? `/c/${channel}` : '/'}>a channel</Link> to start one.
            </p>
          </Empty>
        )}
        <ul className="task-lines" aria-label="Tasks">
          {data?.tasks.map((task) => (
            <TaskLine key={task.id} task={task} />
          ))}
        </ul>
        <div className="pane-more">
          {data?.more && (
            <button type="button" className="button" onClick={() => show({ before: data.tasks.at(-1)?.id })}>
              Older tasks
            </button>
          )}
          {before && (
            <button type="button" className="button quiet" onClick={() => show({})}>
              Back to the newest
            </button>
          )}
        </div>
      </div>
    </Page>
  );
}
