import {
  ArrowRightLeft,
  CircleCheck,
  CircleDashed,
  CircleQuestionMark,
  CircleStop,
  CircleX,
  GitPullRequest,
  LoaderCircle,
} from 'lucide-react';
import type { Card, Task } from '../../protocol/resources.ts';
import { awaitsDeploy, kindOfCard } from './states.ts';

export const STATES = {
  waiting: { label: 'Waiting', tone: 'idle', Icon: CircleDashed },
  planning: { label: 'Planning', tone: 'busy', Icon: LoaderCircle },
  working: { label: 'Working', tone: 'busy', Icon: LoaderCircle },
  'needs-input': { label: 'Needs input', tone: 'warn', Icon: CircleQuestionMark },
  'pr-open': { label: 'PR open', tone: 'busy', Icon: GitPullRequest },
  done: { label: 'Done', tone: 'good', Icon: CircleCheck },
  failed: { label: 'Failed', tone: 'bad', Icon: CircleX },
  stopped: { label: 'Stopped', tone: 'idle', Icon: CircleStop },
  'handed-over': { label: 'Handed over', tone: 'idle', Icon: ArrowRightLeft },
} satisfies Record<Card['state'], unknown>;

/** Where a state's usual name would mislead. */
function labelOf(task: Task, card: Card): string {
  const { role, state } = card;
  if (awaitsDeploy(card) || (role === 'deploy' && state === 'working')) return 'Deploying';
  if (role === 'deploy' && state === 'planning') return 'Preparing';
  if (role === 'deploy' && state === 'needs-input') return 'Outcome unknown';
  if (kindOfCard(card) === 'watch' && state === 'pr-open') return 'Watching';
  if (kindOfCard(card) === 'watch' && state === 'done')
    return task.pullRequest?.state === 'closed' ? 'Closed' : 'Merged';
  return STATES[state].label;
}

/** The state of one card or, with none, of the whole task. */
export function StateBadge({ task, card }: { task: Task; card?: Card }) {
  const { tone, Icon, label } = STATES[(card ?? task).state];
  return (
    <span className="card-state" data-tone={tone}>
      <Icon className={Icon === LoaderCircle ? 'spin' : undefined} /> {card ? labelOf(task, card) : label}
    </span>
  );
}
