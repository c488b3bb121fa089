import { Cpu } from 'lucide-react';
import type { NodeView } from '../../protocol/node-page.ts';
import { Remove, Switch } from '../forms/controls.tsx';
import { Text } from '../forms/fields.tsx';
import { type Closable, DialogForm, Opens } from '../forms/form.tsx';
import { Chip, codes, Facts, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { KeySwitch } from './oversight.tsx';
import { Profiles } from './profiles.tsx';
import { useNode } from './use-node.ts';

const STATES = {
  ready: <Chip tone="good">Ready</Chip>,
  'not-installed': <Chip>Not installed</Chip>,
  'not-signed-in': <Chip tone="warn">Not signed in</Chip>,
  'no-answer': <Chip tone="warn">No answer</Chip>,
};

export function Engines() {
  const { engines } = useNode().view;
  return (
    <>
      <Panel
        title="Engines"
        about="The coding programs of this computer. Muster keeps looking for them, and spends no tokens on that."
        action={<Opens label="Add an ACP agent">{(onClose) => <AddEngine onClose={onClose} />}</Opens>}
      >
        {engines.map((engine) => (engine.cli || engine.command) && <Engine key={engine.name} {...engine} />)}
        <KeySwitch
          name="scripted"
          title="Scripted agent"
          detail="Needs no key and no model. It is for trying Muster out."
        />
      </Panel>
      <Profiles />
    </>
  );
}

function Engine({ name, title, state, detail, command, cli }: NodeView['engines'][number]) {
  const { act } = useNode();
  const label = `Let sessions read the sign-in of ${title}`;
  const warning =
    'Where a sign-in cannot be hidden, as with a cloud provider’s, sessions will be able to read it and send it anywhere. So will anyone who can give this computer a task.';
  return (
    <Row
      title={title}
      lead={<Cpu />}
      badges={STATES[state]}
      detail={detail}
      controls={command && <Remove of={name} run={() => act('removeEngine', { name })} />}
    >
      <Facts rows={[['Command', codes([command])]]} />
      {cli && (cli.exposed || state === 'not-signed-in') && (
        <div className="panel-box">
          <Row
            title="Use a sign-in that cannot be hidden"
            detail="Sessions could then read it. One that can be hidden always is."
            controls={
              <Switch
                label={label}
                value={cli.exposed}
                question={cli.exposed ? undefined : { title: `${label}?`, text: warning, yes: 'Accept' }}
                onChange={(on) => act('exposeSignIn', { name, on })}
              />
            }
          />
        </div>
      )}
    </Row>
  );
}

function AddEngine({ onClose }: Closable) {
  const { view, act } = useNode();
  const form = useForm('engine', { name: '', command: '' }, (all) => act('addEngine', all));
  const isTaken = view.engines.some(({ name, command }) => command && name === form.values.name.trim());
  return (
    <DialogForm title="Add an ACP agent" verb={isTaken ? 'Replace' : 'Add'} form={form} onClose={onClose}>
      <Text
        label="Name"
        placeholder="mine"
        hint="It also gets a profile of this name."
        {...form.field('name')}
      />
      <Text
        label="Command"
        code
        placeholder="my-agent --acp"
        hint="It speaks the Agent Client Protocol on standard input and output. Give files by their full paths."
        {...form.field('command')}
      />
    </DialogForm>
  );
}
