import { KeyRound } from 'lucide-react';
import type { NodeView } from '../../protocol/node-page.ts';
import { Remove } from '../forms/controls.tsx';
import { Lines, Text, Tick, Ticks } from '../forms/fields.tsx';
import { type Closable, DialogForm, Opens } from '../forms/form.tsx';
import { Chip, Empty, Panel, Row } from '../forms/panel.tsx';
import { type Binding, useForm } from '../forms/use-form.ts';
import { useNode } from './use-node.ts';

export function Keys() {
  const { view, act } = useNode();
  return (
    <Panel
      title="Keys"
      about="API keys, forge tokens and deploy secrets. A key can be replaced, but is never shown again."
      action={<Opens label="Add a key">{(onClose) => <SetKey onClose={onClose} />}</Opens>}
    >
      {view.keys.length === 0 && (
        <Empty
          icon={KeyRound}
          title="No key is set"
          text="Add a token named `github.com` to open pull requests there, or an API key for a profile."
        />
      )}
      {view.keys.map((key) => {
        const { name, place, usedBy } = key;
        const users = usedBy.length > 0 ? `Used by ${usedBy.join(', ')}.` : '';
        return (
          <Row
            key={name}
            title={name}
            code
            lead={<KeyRound />}
            badges={<Chip>{place === 'file' ? 'In a file' : 'In the keychain'}</Chip>}
            detail={users}
            controls={
              <>
                <Opens label="Replace" of={name}>
                  {(onClose) => <SetKey replaces={key} onClose={onClose} />}
                </Opens>
                <Remove
                  of={name}
                  loses={`Its value is deleted from this computer. ${users}`}
                  run={() => act('removeKey', { name })}
                />
              </>
            }
          />
        );
      })}
    </Panel>
  );
}

function SetKey({ replaces, onClose }: Closable & { replaces?: NodeView['keys'][number] }) {
  const { view, act } = useNode();
  const blank = { name: replaces?.name ?? '', value: '', file: replaces?.place === 'file' };
  const form = useForm(null, blank, (all) => act('setKey', all));
  const isTaken = view.keys.some(({ name }) => name === form.values.name.trim());
  return (
    <DialogForm
      title={replaces ? `Replace ${replaces.name}` : 'Add a key'}
      verb={isTaken ? 'Replace' : 'Add'}
      form={form}
      onClose={onClose}
    >
      {!replaces && (
        <Text
          label="Name"
          code
          hint="A forge’s host, such as `github.com`, or a variable’s name, such as `OPENAI_API_KEY`."
          {...form.field('name')}
        />
      )}
      <Lines label="Value" secret rows={1} {...form.field('value')} />
      <Tick
        label="Keep it in a file that only I can read"
        hint="For a computer with no keychain."
        {...form.field('file')}
      />
    </DialogForm>
  );
}

/** The keys that can be given to a command as variables, which a forge's cannot. */
export const variablesOf = ({ keys }: NodeView): string[] =>
  keys.map(({ name }) => name).filter((name) => /^\w+$/.test(name));

export function SecretTicks(props: Binding<string[]> & { hint: string }) {
  const { view } = useNode();
  return <Ticks label="Secrets" options={variablesOf(view)} none="Add them under Keys first." {...props} />;
}
