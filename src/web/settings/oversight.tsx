import { Choice, Switch } from '../forms/controls.tsx';
import { Panel, Row } from '../forms/panel.tsx';
import { useNode } from './use-node.ts';

const CHOICES = {
  ask: {
    title: 'Ask before taking a task',
    detail: 'A new task waits for your yes. Shares, watches and deploys never do.',
    options: { off: 'Never', others: 'Unless I asked for it', on: 'Always' },
  },
  'pull-requests': {
    title: 'Pull requests',
    detail: 'How far it takes another agent’s pull request, once that is green.',
    options: { watch: 'Watch only', review: 'Review only', merge: 'Review and merge' },
  },
  'follow-ups': {
    title: 'Follow-ups',
    detail: 'What becomes of adjacent work that a session names.',
    options: { never: 'Never ask for them', write: 'Write them down', open: 'Open them as tasks' },
  },
  notifications: {
    title: 'Desktop notifications',
    detail: 'A task that waits for your yes always notifies.',
    options: { off: 'Off', errors: 'Errors only', all: 'All' },
  },
};

export function KeyChoice({ name }: { name: keyof typeof CHOICES }) {
  const { view, act } = useNode();
  const { title, detail, options } = CHOICES[name];
  return (
    <Row
      title={title}
      detail={detail}
      controls={
        <Choice
          label={title}
          value={view.values[name] ?? ''}
          options={Object.entries(options).map(([value, label]) => ({ value, label }))}
          onChange={(value) => act('set', { [name]: value })}
        />
      }
    />
  );
}

export function KeySwitch({ name, title, detail }: { name: string; title: string; detail: string }) {
  const { view, act } = useNode();
  return (
    <Row
      title={title}
      detail={detail}
      controls={
        <Switch
          label={title}
          value={view.values[name] === 'on'}
          onChange={(on) => act('set', { [name]: on ? 'on' : 'off' })}
        />
      }
    />
  );
}

export const Oversight = () => (
  <Panel title="What this agent may do by itself" about="A change holds at once.">
    <KeyChoice name="ask" />
    <KeyChoice name="pull-requests" />
    <KeyChoice name="follow-ups" />
    <KeyChoice name="notifications" />
    <KeySwitch
      name="checkpoints"
      title="Checkpoints"
      detail="Copies running sessions’ changes to the hub, so that a successor starts from them. Ignored files are never sent."
    />
  </Panel>
);
