import { ScrollText } from 'lucide-react';
import { useState } from 'react';
import { Empty, Panel } from '../forms/panel.tsx';
import { useNode } from './use-node.ts';

const clock = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});

export function Activity() {
  const { activity } = useNode().view;
  const [filter, setFilter] = useState('');
  const wanted = filter.trim().toLowerCase();
  const entries = activity.filter(({ task, text }) => `${task ?? ''} ${text}`.toLowerCase().includes(wanted));
  return (
    <Panel
      title="Activity log"
      about="What this agent did, and why work came or did not, newest first. `muster node log` goes further back."
    >
      <div className="activity-filter">
        <input
          type="search"
          className="text-input control"
          aria-label="Filter"
          placeholder="Filter by a word or a task’s id"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      </div>
      {entries.length === 0 ? (
        <Empty
          icon={ScrollText}
          title={wanted ? 'No entry has that' : 'Nothing has happened yet'}
          text="New entries appear here as they are written."
        />
      ) : (
        <ol className="activity-log">
          {entries
            .map(({ at, task, text }, index) => (
              <li key={index}>
                <time dateTime={at}>{clock.format(new Date(at))}</time>
                <p>
                  {task && <code className="faint">{task} </code>}
                  {text}
                </p>
              </li>
            ))
            .toReversed()}
        </ol>
      )}
    </Panel>
  );
}
