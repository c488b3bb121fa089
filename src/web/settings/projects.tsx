import type { ProjectName } from '../../protocol/node-page.ts';
import { Select } from '../forms/fields.tsx';
import type { Binding } from '../forms/use-form.ts';
import { useNode, useOfferable } from './use-node.ts';

export const showProject = ({ channel, tag }: ProjectName): string => `#${channel} [${tag}]`;

/** The reverse of `showProject`, for what `ProjectSelect` gives. */
export function readProject(shown: string): ProjectName {
  const [, channel = '', tag = ''] = /^#(\S+) \[(\S+)\]$/.exec(shown) ?? [];
  return { channel, tag };
}

/** The projects of the served channels. The hub is asked too, since a node that is off knows none. */
export function useProjects(): string[] {
  const { channels } = useNode().view;
  const offerable = useOfferable();
  return channels.flatMap(({ name: channel, projects }) => {
    const asked = offerable.find(({ name }) => name === channel)?.tags ?? [];
    const tags = new Set([...projects.map(({ tag }) => tag), ...asked]);
    return [...tags].map((tag) => showProject({ channel, tag }));
  });
}

export function ProjectSelect({ problem, ...binding }: Binding<string>) {
  const projects = useProjects();
  return (
    <Select
      {...binding}
      label="Project"
      problem={problem && binding.value === '' ? 'Choose a project.' : problem}
      hint={projects.length === 0 ? 'No channel that this computer serves has a project yet.' : undefined}
      options={[{ value: '', label: 'Choose…' }, ...projects]}
    />
  );
}
