import type { Card, FollowUp, Task } from '../../protocol/resources.ts';
import { facts, type Line, localTime, section, type Span, type Style, styled, table } from '../terminal.ts';

const STATE_STYLES: Record<Card['state'], Style> = {
  waiting: 'yellow',
  planning: 'cyan',
  working: 'cyan',
  'needs-input': 'yellow',
  'pr-open': 'green',
  done: 'green',
  failed: 'red',
  stopped: 'red',
  'handed-over': 'dim',
};

export const stateSpan = (state: Card['state']): Span => styled(STATE_STYLES[state], state);
export const milestoneLine = (text: string): Line => ['  ', styled('green', '✓ '), text];
export const noteLine = (text: string): Line => ['  ', styled('yellow', '! '), text];

function spending({ usage, startedAt, endedAt }: Card): string {
  const seconds = startedAt && endedAt ? (Date.parse(endedAt) - Date.parse(startedAt)) / 1000 : null;
  return [
    seconds !== null && (seconds < 100 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`),
    usage && `${usage.inputTokens + usage.outputTokens} tokens`,
    usage?.costUsd && `$${usage.costUsd.toFixed(2)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

const changedFiles = (card: Card): string =>
  card.changedFiles.map(({ path, added, removed }) => `${path} +${added} -${removed}`).join('\n');

const cardLines = (card: Card): Line[] =>
  section(`${card.agentName ?? 'No agent yet'} (${card.role})`, [
    ...facts(
      [
        ['card', card.message],
        ['asked', card.role === 'lead' ? null : card.title],
        ['state', stateSpan(card.state)],
        ['reason', card.role === 'lead' ? null : card.reason],
        ['result', card.role === 'lead' ? null : card.result],
        ['profile', card.profile],
        ['spent', spending(card)],
        ['changed', changedFiles(card)],
      ],
      '  ',
    ),
    ...card.milestones.map(milestoneLine),
    ...card.notes.map(noteLine),
  ]);

const nextCommands = ({ id, actions }: Task): string =>
  actions.map((action) => `muster task ${action} ${id}${action === 'rerun' ? ' TAG' : ''}`).join('\n');

const followUpRow = (
  { id }: Task,
  { number, state, title, brief, task, reason, sendable }: FollowUp,
): string[] => [
  String(number),
  state,
  [task ? `${task}: ${title}` : brief, reason, sendable && `muster task follow-up ${id} ${number}`]
    .filter(Boolean)
    .join('\n'),
];

/** How a task stands or ended, without the way there. */
export function outcomeLines(task: Task): Line[] {
  const { branch, pullRequest: pull } = task;
  const place = branch?.place === 'remote' ? 'pushed to' : 'in';
  return [
    ...facts([
      ['task', task.id],
      ['title', task.title],
      [
        'asked',
        `${localTime(task.createdAt)} in #${task.channel}${task.requester ? ` by ${task.requester}` : ''}`,
      ],
      ['schedule', task.schedule],
      ['follow-up of', task.followUpOf],
      ['goes on from', task.continues],
      ['project', task.project],
      ['state', stateSpan(task.state)],
      ['reason', task.reason],
      ['branch', branch && `${branch.name}, ${place} ${branch.location}`],
      [
        'pull request',
        pull && `${pull.number === null ? `${pull.branch} into ${pull.base}` : pull.url}, ${pull.state}`,
      ],
      ['checks', pull?.state === 'open' ? pull.checks : null],
      ['next', nextCommands(task)],
    ]),
    ...section('Result', task.result ? [['  ', task.result]] : []),
    ...section(
      'Follow-ups',
      table(
        task.followUps.map((each) => followUpRow(task, each)),
        '  ',
      ),
    ),
  ];
}

export const taskLines = (task: Task): Line[] => [...outcomeLines(task), ...task.cards.flatMap(cardLines)];
