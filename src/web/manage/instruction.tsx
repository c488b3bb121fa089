import { EyeOff } from 'lucide-react';
import { useState } from 'react';
import type { Channel } from '../../protocol/resources.ts';
import { Lines, Options } from '../forms/fields.tsx';
import { InlineForm } from '../forms/form.tsx';
import { Empty, Panel } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { Brief, NO_SECRET } from './brief.tsx';
import { useHub } from './use-hub.ts';

const READERS = 'Admins and the owners of agents on the roster can read it.';

export function Instruction({ channel }: { channel: Channel }) {
  const { name, instruction, projects } = channel;
  const hub = useHub(name);
  const form = useForm(`${name} instruction`, { instruction: instruction ?? '' }, (all) =>
    hub('setChannel', { channel: name, ...all }),
  );
  const [tag, setTag] = useState(projects[0]?.tag ?? '');
  const project = projects.find((each) => each.tag === tag);

  if (instruction === null) {
    return (
      <Panel title="Default instruction">
        <Empty icon={EyeOff} title="The instruction is not shown to you" text={READERS} />
      </Panel>
    );
  }
  return (
    <>
      <Panel title="Default instruction" about={`It leads every brief. ${READERS}`}>
        {channel.role === 'admin' ? (
          <InlineForm form={form}>
            <Lines
              label="Instruction"
              rows={6}
              placeholder="Keep changes small, and run the tests before you finish."
              hint={`${NO_SECRET} A task that has started keeps the one that it started with.`}
              {...form.field('instruction')}
            />
          </InlineForm>
        ) : (
          <p className="panel-row plain">{instruction || 'There is none.'}</p>
        )}
      </Panel>
      <Panel
        title="Preview of the brief"
        about="What an engine is asked: the instruction, the project’s prefix, the task, and the project’s suffix."
        action={
          <select
            className="text-input control compact"
            aria-label="Project to preview"
            value={project?.tag ?? ''}
            onChange={({ target }) => setTag(target.value)}
          >
            <Options options={[{ value: '', label: 'No project' }, ...projects.map((each) => each.tag)]} />
          </select>
        }
      >
        <div className="panel-row">
          <Brief
            instruction={form.values.instruction}
            prefix={project?.prefix ?? ''}
            suffix={project?.suffix ?? ''}
          />
        </div>
      </Panel>
    </>
  );
}
