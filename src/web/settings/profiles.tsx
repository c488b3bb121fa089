import type { NodeView } from '../../protocol/node-page.ts';
import { Choice, Remove, Switch } from '../forms/controls.tsx';
import { Beside, Select, Text } from '../forms/fields.tsx';
import { type Closable, DialogForm, Opens } from '../forms/form.tsx';
import { Chip, Note, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { variablesOf } from './keys.tsx';
import { useNode } from './use-node.ts';

type Profile = NodeView['profiles'][number];

export function Profiles() {
  const { view, act } = useNode();
  const wish = view.values['default-profile'] ?? 'auto';
  const choices = new Set([...view.profiles.filter(({ on }) => on).map(({ name }) => name), wish]);
  choices.delete('auto');
  return (
    <Panel
      title="Profiles"
      about="An engine with a model and an effort. A message asks for one with `[@name]`."
      action={<Opens label="Add a profile">{(onClose) => <EditProfile onClose={onClose} />}</Opens>}
    >
      <Row
        title="Default profile"
        detail="For tasks that name none, or one that this computer lacks."
        controls={
          <Choice
            label="Default profile"
            value={wish}
            options={[{ value: 'auto', label: 'The first that can be used' }, ...choices]}
            onChange={(name) => act('set', { 'default-profile': name })}
          />
        }
      />
      {view.profiles.map((profile) => (
        <ProfileRow key={profile.name} profile={profile} />
      ))}
    </Panel>
  );
}

function ProfileRow({ profile }: { profile: Profile }) {
  const { view, act } = useNode();
  const { name, engine, model, effort, endpoint, on, own, isDefault, obstacle } = profile;
  const title = view.engines.find((each) => each.name === engine)?.title ?? engine;
  return (
    <Row
      title={name}
      badges={isDefault ? <Chip tone="busy">Default</Chip> : obstacle && <Chip>Not usable now</Chip>}
      detail={[title, model, effort && `${effort} effort`, endpoint?.url, endpoint?.key]
        .filter(Boolean)
        .join(' · ')}
      controls={
        <>
          {own && (
            <>
              <Opens label="Edit" of={name}>
                {(onClose) => <EditProfile profile={profile} onClose={onClose} />}
              </Opens>
              <Remove of={name} run={() => act('removeProfile', { name })} />
            </>
          )}
          <Switch
            label={`Offer ${name}`}
            value={on}
            onChange={(now) => act('switchProfile', { name, on: now })}
          />
        </>
      }
    >
      {own && obstacle && <Note tone="warn" text={obstacle} />}
    </Row>
  );
}

function EditProfile({ profile, onClose }: Closable & { profile?: Profile }) {
  const { view, act } = useNode();
  const engines = view.engines.filter(({ cli, command }) => cli ?? command);
  const engineOf = (engine: string) => engines.find(({ name }) => name === engine);
  const { name = '', engine = engines[0]?.name ?? '', model = '', effort = '', endpoint } = profile ?? {};
  const { api = '', url = '', key = '' } = endpoint ?? {};
  const form = useForm(`profile ${name}`, { name, engine, model, effort, api, url, key }, (all) => {
    // A field that another engine showed is not sent.
    const hasApi = engineOf(all.engine)?.apis.includes(all.api) && (all.key || all.url.trim());
    return act('addProfile', { ...all, api: hasApi ? all.api : '' });
  });
  const chosen = engineOf(form.values.engine);
  const isTaken = view.profiles.some((each) => each.own && each.name === form.values.name.trim());
  return (
    <DialogForm
      title={profile ? `Edit ${name}` : 'Add a profile'}
      verb={profile ? 'Save' : isTaken ? 'Replace' : 'Add'}
      form={form}
      onClose={onClose}
    >
      <Beside>
        {!profile && <Text label="Name" placeholder="quick" {...form.field('name')} />}
        <Select
          label="Engine"
          options={engines.map((each) => ({ value: each.name, label: each.title }))}
          {...form.field('engine')}
        />
      </Beside>
      <Beside>
        <Text label="Model" placeholder="The engine’s own" {...form.field('model')} />
        <Text
          label="Effort"
          placeholder="The engine’s own"
          suggestions={chosen?.cli?.efforts}
          {...form.field('effort')}
        />
      </Beside>
      {chosen && (
        <>
          <Beside>
            <Select
              label="API key"
              hint="Add one under Keys first. Sessions cannot read it."
              options={[
                { value: '', label: 'None' },
                ...new Set([...variablesOf(view), ...(key ? [key] : [])]),
              ]}
              {...form.field('key')}
            />
            {chosen.apis.length > 1 && (
              <Select
                label="API"
                options={[{ value: '', label: 'Choose…' }, ...chosen.apis]}
                {...form.field('api')}
              />
            )}
          </Beside>
          <Text
            label="Server"
            code
            placeholder="http://localhost:11434"
            hint="A compatible one, in place of the maker’s. With neither a key nor a server, the engine’s own sign-in is used."
            {...form.field('url')}
          />
        </>
      )}
    </DialogForm>
  );
}
