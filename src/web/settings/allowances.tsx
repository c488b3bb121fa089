import { FileLock, Globe, LockOpen, Plug, Variable } from 'lucide-react';
import { Remove } from '../forms/controls.tsx';
import { Beside, Select, Text } from '../forms/fields.tsx';
import { type Closable, DialogForm, Opens } from '../forms/form.tsx';
import { Empty, Note, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { SecretTicks, variablesOf } from './keys.tsx';
import { ProjectSelect, readProject, showProject } from './projects.tsx';
import { useNode } from './use-node.ts';

const KINDS = {
  host: { label: 'Host', icon: <Globe />, hint: 'One that is not public, such as `localhost:5432`.' },
  env: {
    label: 'Variable',
    icon: <Variable />,
    hint: 'One of your keys, or a variable that the node was started with.',
  },
  file: { label: 'File', icon: <FileLock />, hint: 'An ignored file of your checkout, such as `.env`.' },
  mcp: { label: 'MCP server', icon: <Plug />, hint: 'The name of one that you have added.' },
};
type Kind = keyof typeof KINDS;

export function Allowances() {
  const { view, act } = useNode();
  return (
    <>
      <Panel
        title="Allowances"
        about="A session reaches its project’s folders and public addresses. Here you allow one project more."
        action={<Opens label="Allow more">{(onClose) => <Allow onClose={onClose} />}</Opens>}
      >
        {view.allowances.length === 0 && (
          <Empty
            icon={LockOpen}
            title="Nothing more is allowed"
            text="Tests that need a local database, a variable or an ignored file get it here."
          />
        )}
        {view.allowances.map(({ kind: name, what, ...project }) => {
          const kind = name as Kind;
          const of = `${what} of ${showProject(project)}`;
          return (
            <Row
              key={`${kind} ${of}`}
              title={what}
              code
              lead={KINDS[kind].icon}
              detail={`${KINDS[kind].label} for ${showProject(project)}`}
              controls={<Remove of={of} run={() => act('disallow', { project, kind, what })} />}
            />
          );
        })}
      </Panel>
      <Panel
        title="MCP servers"
        about="A project gets one only once you allow it above."
        action={<Opens label="Add a server">{(onClose) => <AddServer onClose={onClose} />}</Opens>}
      >
        {view.mcpServers.length === 0 && <Row title="None" detail="Sessions have only Muster’s own tools." />}
        {view.mcpServers.map(({ name, where }) => (
          <Row
            key={name}
            title={name}
            lead={<Plug />}
            detail={<code>{where}</code>}
            controls={
              <Remove
                of={name}
                loses="It is taken from every project too."
                run={() => act('removeServer', { name })}
              />
            }
          />
        ))}
      </Panel>
    </>
  );
}

function Allow({ onClose }: Closable) {
  const { view, act } = useNode();
  const form = useForm('allow', { project: '', kind: 'host', what: '' }, ({ project, kind, what }) =>
    act('allow', { project: readProject(project), kind: kind as Kind, what }),
  );
  const kind = form.values.kind as Kind;
  const suggestions = {
    env: variablesOf(view),
    mcp: view.mcpServers.map(({ name }) => name),
    host: [],
    file: [],
  };
  return (
    <DialogForm title="Allow a project more" verb="Allow" form={form} onClose={onClose}>
      <Beside>
        <ProjectSelect {...form.field('project')} />
        <Select
          label="Kind"
          options={Object.entries(KINDS).map(([value, { label }]) => ({ value, label }))}
          {...form.field('kind')}
        />
      </Beside>
      <Text
        label={KINDS[kind].label}
        code
        hint={KINDS[kind].hint}
        suggestions={suggestions[kind]}
        {...form.field('what')}
      />
      <Note tone="warn" text="Whoever can ask for work in that project can use this, and read its value." />
    </DialogForm>
  );
}

function AddServer({ onClose }: Closable) {
  const { view, act } = useNode();
  const blank = { name: '', url: '', command: '', secrets: [] as string[] };
  const form = useForm('server', blank, (all) => act('addServer', all));
  const isTaken = view.mcpServers.some(({ name }) => name === form.values.name.trim());
  return (
    <DialogForm title="Add an MCP server" verb={isTaken ? 'Replace' : 'Add'} form={form} onClose={onClose}>
      <Text label="Name" placeholder="tracker" {...form.field('name')} />
      <Text label="URL" code placeholder="https://tracker.example.com/mcp" {...form.field('url')} />
      <Text
        label="Or a command"
        code
        hint="It runs outside the sandbox, as you: a session can do all that it offers."
        {...form.field('command')}
      />
      <SecretTicks hint="The URL’s bearer token, or the command’s variables." {...form.field('secrets')} />
    </DialogForm>
  );
}
