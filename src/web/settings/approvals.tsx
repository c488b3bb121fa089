import { Inbox } from 'lucide-react';
import { Action } from '../forms/controls.tsx';
import { Empty, Panel, Row } from '../forms/panel.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { KeyChoice } from './oversight.tsx';
import { useNode } from './use-node.ts';

/** With these marks, the owner would read another text than the engine does. */
const REORDERING = /[\u202A-\u202E\u2066-\u2069]/g;

export function Approvals() {
  const { view, act } = useNode();
  return (
    <>
      <Panel
        title="Waiting for your yes"
        about="Meanwhile another agent may take it. A no covers its shares too."
      >
        {view.approvals.length === 0 && (
          <Empty
            icon={Inbox}
            title="No task waits for your yes"
            text={
              view.values.ask === 'off'
                ? 'This agent takes tasks without asking. You can change that below.'
                : 'A new one appears here at once, and on your desktop.'
            }
          />
        )}
        {view.approvals.map(({ task, channel, project, requester, text }) => (
          <Row
            key={task}
            title={`${requester ?? 'A schedule or a follow-up'} asks in #${channel}${project ? ` [${project}]` : ''}`}
            lead={<Avatar name={requester ?? 'muster'} />}
            detail={<code>{task}</code>}
          >
            <pre className="panel-text">{text.replace(REORDERING, '\uFFFD')}</pre>
            <div className="panel-row-controls">
              <Action
                label="Decline"
                of={task}
                look="plain"
                run={() => act('answer', { task, yes: false })}
              />
              <Action
                label="Approve"
                of={task}
                look="primary"
                run={() => act('answer', { task, yes: true })}
              />
            </div>
          </Row>
        ))}
      </Panel>
      <Panel title="When to ask">
        <KeyChoice name="ask" />
      </Panel>
    </>
  );
}
