import type { NodeView } from '../../protocol/node-page.ts';
import type { Tone } from '../forms/panel.tsx';

export function standingOf({ values, connected, duplicated, tasks }: NodeView): {
  tone: Tone;
  label: string;
} {
  if (values.enabled === 'off') return { tone: 'idle', label: 'Switched off' };
  if (duplicated) return { tone: 'bad', label: 'Identity in use twice' };
  if (!connected) return { tone: 'warn', label: 'Not connected' };
  return tasks.length > 0 ? { tone: 'busy', label: 'Working' } : { tone: 'good', label: 'Online' };
}

export interface Obstacle {
  title: string;
  text: string;
  /** Where it is mended. */
  tab?: 'engines' | 'channels' | 'folders';
}

export const folderObstacles = ({ channels }: NodeView): Obstacle[] =>
  channels.flatMap(({ name, projects }) =>
    projects.flatMap(({ tag, problem }) =>
      problem ? { title: `Cannot work on #${name} [${tag}]`, text: problem, tab: 'folders' } : [],
    ),
  );

/** What keeps work from this computer, apart from its switch. */
export function obstaclesOf(view: NodeView): Obstacle[] {
  const { sandbox, trouble, profiles, channels, warnings, name } = view;
  const found: (Obstacle | false)[] = [
    !sandbox.holds && { title: sandbox.cause, text: sandbox.mend },
    trouble !== null && { title: 'The hub is out of reach', text: trouble },
    !profiles.some(({ isDefault }) => isDefault) && {
      title: 'No engine can be used',
      text: 'Install one and sign in to it, or add a key.',
      tab: 'engines',
    },
    channels.length === 0 && {
      title: 'It serves no channel',
      text: 'Work comes only from the channels that you switch on.',
      tab: 'channels',
    },
    ...channels.map(
      (channel) =>
        channel.onRoster === false && {
          title: `#${channel.name} is waiting for an admin`,
          text: `An admin adds @${name} to the roster, under Manage channel.`,
        },
    ),
    ...folderObstacles(view),
    ...warnings.map((text) => ({ title: 'Warning', text })),
  ];
  return found.filter((each) => each !== false);
}
