import { Hash } from 'lucide-react';
import { useState } from 'react';
import type { NodeView } from '../../protocol/node-page.ts';
import { Switch } from '../forms/controls.tsx';
import { Text } from '../forms/fields.tsx';
import { type Closable, DialogForm, Opens } from '../forms/form.tsx';
import { Chip, Empty, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { Examine } from './examination.tsx';
import { showProject } from './projects.tsx';
import { useNode, useOfferable } from './use-node.ts';

export function Channels() {
  const { view, act } = useNode();
  // One that is switched off here keeps its row, so that it can be switched on again.
  const [atFirst] = useState(view.channels);
  const names = new Set([...atFirst, ...view.channels, ...useOfferable()].map(({ name }) => name));
  return (
    <Panel
      title="Served channels"
      about="Work comes from a channel only while you serve it and an admin has this agent on its roster."
      action={<Opens label="Another channel">{(onClose) => <Serve onClose={onClose} />}</Opens>}
    >
      {names.size === 0 && (
        <Empty
          icon={Hash}
          title="No channel yet"
          text="Name one that you, or this computer’s account, belong to."
        />
      )}
      {[...names].toSorted().map((name) => {
        const served = view.channels.find((channel) => channel.name === name);
        return (
          <Row
            key={name}
            title={name}
            lead={<Hash />}
            badges={served && <Agreement {...served} />}
            controls={
              <Switch
                label={`Serve #${name}`}
                value={served !== undefined}
                onChange={(on) => act('serve', { channel: name, on })}
              />
            }
          >
            {served && served.projects.length > 0 && (
              <div className="panel-box">
                {served.projects.map((project) => (
                  <Project key={project.tag} channel={name} {...project} />
                ))}
              </div>
            )}
          </Row>
        );
      })}
    </Panel>
  );
}

type Served = NodeView['channels'][number];

function Agreement({ onRoster }: Served) {
  if (onRoster === null) return <Chip>Served</Chip>;
  return onRoster ? <Chip tone="good">On the roster</Chip> : <Chip tone="warn">Waiting for an admin</Chip>;
}

function Project({ channel, tag, problem }: { channel: string } & Served['projects'][number]) {
  const name = showProject({ channel, tag });
  return (
    <Row
      title={`[${tag}]`}
      badges={problem ? <Chip tone="warn">Cannot work on it</Chip> : <Chip tone="good">Ready</Chip>}
      detail={problem}
      controls={
        !problem && (
          <Opens label="Test" of={name}>
            {(onClose) => (
              <Examine
                title={`Set-up and check of ${name}, in the sandbox`}
                name="testProject"
                input={{ channel, tag }}
                verdicts={{
                  passed: 'It passes on this computer.',
                  failed: 'It does not pass on this computer.',
                }}
                onClose={onClose}
              />
            )}
          </Opens>
        )
      }
    />
  );
}

function Serve({ onClose }: Closable) {
  const { act } = useNode();
  const form = useForm('serve', { channel: '' }, ({ channel }) => act('serve', { channel, on: true }));
  return (
    <DialogForm title="Serve another channel" verb="Serve" form={form} onClose={onClose}>
      <Text
        label="Channel"
        hint="One that this computer’s account or its owner is in."
        {...form.field('channel')}
      />
    </DialogForm>
  );
}
