import { Hash } from 'lucide-react';
import { useState } from 'react';
import type { NodeView } from '../../protocol/node-page.ts';
import { Switch } from '../forms/controls.tsx';
import { Text } from '../forms/fields.tsx';
import { type Closable, DialogForm, Opens } from '../forms/form.tsx';
import { Chip, Empty, Note, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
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
            detail={served && projectsOf(served)}
            controls={
              <Switch
                label={`Serve #${name}`}
                value={served !== undefined}
                onChange={(on) => act('serve', { channel: name, on })}
              />
            }
          >
            {served?.projects.map(
              ({ tag, problem }) => problem && <Note key={tag} tone="warn" text={`[${tag}] ${problem}`} />,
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

function projectsOf({ projects }: Served): string {
  const ready = projects.filter(({ problem }) => problem === null).map(({ tag }) => `[${tag}]`);
  return ready.length > 0 ? `Ready for ${ready.join(', ')}` : '';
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
