import { Rocket } from 'lucide-react';
import type { NodeView } from '../../protocol/node-page.ts';
import { Remove } from '../forms/controls.tsx';
import { Beside, Text } from '../forms/fields.tsx';
import { type Closable, DialogForm, Opens } from '../forms/form.tsx';
import { Chip, codes, Empty, Facts, Note, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { SecretTicks } from './keys.tsx';
import { ProjectSelect, readProject, showProject } from './projects.tsx';
import { useNode } from './use-node.ts';

type Target = NodeView['targets'][number];

const nameOf = (target: Target) => `${target.name} of ${showProject(target)}`;

export function Targets() {
  const { view, act } = useNode();
  return (
    <Panel
      title="Deploy targets"
      about="The environments that this computer may deploy to. An admin also has to let it deploy the project."
      action={<Opens label="Add a target">{(onClose) => <EditTarget onClose={onClose} />}</Opens>}
    >
      {view.targets.length === 0 && (
        <Empty icon={Rocket} title="No target" text="With none, this computer never gets a deploy." />
      )}
      {view.targets.map((target) => {
        const { channel, tag, name, command, secrets, repository, branch } = target;
        return (
          <Row
            key={nameOf(target)}
            title={name}
            lead={<Rocket />}
            badges={<Chip>{showProject(target)}</Chip>}
            controls={
              <>
                <Opens label="Edit" of={nameOf(target)}>
                  {(onClose) => <EditTarget target={target} onClose={onClose} />}
                </Opens>
                <Remove
                  of={nameOf(target)}
                  loses="This computer then no longer deploys there."
                  run={() => act('removeTarget', { project: { channel, tag }, name })}
                />
              </>
            }
          >
            <Facts
              rows={[
                ['Command', codes([command])],
                ['Repository', codes([repository])],
                ['Branch', codes([branch])],
                ['Secrets', codes(secrets)],
              ]}
            />
          </Row>
        );
      })}
    </Panel>
  );
}

function EditTarget({ target, onClose }: Closable & { target?: Target }) {
  const { view, act } = useNode();
  const { name = '', command = '', secrets = [], branch = '' } = target ?? {};
  const saved = { project: target ? showProject(target) : '', name, command, secrets, branch };
  const form = useForm(`target ${saved.project} ${name}`, saved, (all) =>
    act('addTarget', { ...all, project: readProject(all.project) }),
  );
  const isTaken = view.targets.some(
    (each) => nameOf(each) === `${form.values.name.trim()} of ${form.values.project}`,
  );
  return (
    <DialogForm
      title={target ? `Edit ${nameOf(target)}` : 'Add a deploy target'}
      verb={target ? 'Save' : isTaken ? 'Replace' : 'Add'}
      form={form}
      onClose={onClose}
    >
      {!target && (
        <Beside>
          <ProjectSelect {...form.field('project')} />
          <Text label="Name" placeholder="staging" {...form.field('name')} />
        </Beside>
      )}
      <Text
        label="Command"
        code
        placeholder="./deploy.sh staging"
        hint="It runs at the top of a clean checkout of the commit."
        {...form.field('command')}
      />
      <Text
        label="Branch"
        code
        placeholder="The project’s base"
        hint="Saving binds the target to this branch of the project’s repository as it is now, whatever an admin changes later."
        {...form.field('branch')}
      />
      <SecretTicks hint="The command alone gets them, as variables." {...form.field('secrets')} />
      <Note
        tone="warn"
        text="The command runs outside the sandbox, as you: whoever can merge to that branch can run code here."
      />
    </DialogForm>
  );
}
