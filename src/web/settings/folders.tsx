import { ArrowRightLeft, Folder, FolderLock, GitBranch } from 'lucide-react';
import { Remove } from '../forms/controls.tsx';
import { Text, Tick, Ticks } from '../forms/fields.tsx';
import { type Closable, DialogForm, Opens } from '../forms/form.tsx';
import { Empty, Panel, Row } from '../forms/panel.tsx';
import { useForm } from '../forms/use-form.ts';
import { ObstacleRow } from './agent.tsx';
import { folderObstacles } from './standing.ts';
import { useNode } from './use-node.ts';

export function Folders() {
  const { view, act } = useNode();
  const obstacles = folderObstacles(view);
  return (
    <>
      {obstacles.length > 0 && (
        <Panel title="Projects that lack something here">
          {obstacles.map(({ title, text }) => (
            <ObstacleRow key={title} title={title} text={text} />
          ))}
        </Panel>
      )}
      <Panel
        title="Granted folders"
        about="An admin types a project’s folders. It gets only those that lie inside a folder that you grant."
        action={<Opens label="Grant a folder">{(onClose) => <Grant onClose={onClose} />}</Opens>}
      >
        {view.roots.length === 0 && (
          <Empty
            icon={Folder}
            title="No folder is granted"
            text="Until one is, this agent can talk, and can read none of your files."
          />
        )}
        {view.roots.map(({ path, channels, readOnly }) => (
          <Row
            key={`${readOnly} ${path}`}
            title={path}
            code
            lead={readOnly ? <FolderLock /> : <Folder />}
            detail={readOnly ? 'Read-only, for every project' : channels.map((name) => `#${name}`).join(', ')}
            controls={<Remove of={path} run={() => act('revoke', { folder: path, channels })} />}
          />
        ))}
      </Panel>
      <Panel
        title="Mapped paths"
        about="For a project whose folder or repository is somewhere else on this computer."
        action={<Opens label="Map a path">{(onClose) => <MapPath onClose={onClose} />}</Opens>}
      >
        {view.maps.length === 0 && <Row title="None" detail="Paths are taken as the project names them." />}
        {view.maps.map(({ from, to }) => (
          <Row
            key={from}
            title={from}
            code
            lead={<ArrowRightLeft />}
            detail={
              <>
                is at <code>{to}</code>
              </>
            }
            controls={<Remove of={from} run={() => act('unmap', { from })} />}
          />
        ))}
      </Panel>
      <Panel
        title="Repositories to clone"
        about="For a project whose repository has no checkout in a granted folder."
        action={<Opens label="Allow a clone">{(onClose) => <Clone onClose={onClose} />}</Opens>}
      >
        {view.clones.length === 0 && <Row title="None" detail="The node clones nothing until you agree." />}
        {view.clones.map((url) => (
          <Row
            key={url}
            title={url}
            code
            lead={<GitBranch />}
            controls={<Remove of={url} run={() => act('clone', { url, on: false })} />}
          />
        ))}
      </Panel>
    </>
  );
}

function Grant({ onClose }: Closable) {
  const { view, act } = useNode();
  const served = view.channels.map(({ name }) => name);
  const form = useForm('grant', { folder: '', channels: served, readOnly: false }, (all) =>
    act('grant', all),
  );
  return (
    <DialogForm title="Grant a folder" verb="Grant" form={form} onClose={onClose}>
      <Text
        label="Folder"
        code
        placeholder="~/code"
        hint="Your home itself, its dot-folders and Muster’s data are never a project’s folders."
        {...form.field('folder')}
      />
      <Tick label="A toolchain: read-only, for every project" {...form.field('readOnly')} />
      {!form.values.readOnly && (
        <Ticks
          label="To these channels"
          options={served.map((value) => ({ value, label: `#${value}` }))}
          none="This computer serves no channel yet."
          {...form.field('channels')}
        />
      )}
    </DialogForm>
  );
}

function MapPath({ onClose }: Closable) {
  const { act } = useNode();
  const form = useForm('map', { from: '', folder: '' }, (all) => act('map', all));
  return (
    <DialogForm title="Map a path" verb="Map" form={form} onClose={onClose}>
      <Text
        label="As the project names it"
        code
        placeholder="/srv/core"
        hint="A path or a repository URL."
        {...form.field('from')}
      />
      <Text
        label="Folder here"
        code
        placeholder="~/code/core"
        hint="It has to lie in a granted folder."
        {...form.field('folder')}
      />
    </DialogForm>
  );
}

function Clone({ onClose }: Closable) {
  const { act } = useNode();
  const form = useForm('clone', { url: '' }, ({ url }) => act('clone', { url, on: true }));
  return (
    <DialogForm title="Allow a clone" verb="Allow" form={form} onClose={onClose}>
      <Text
        label="Repository URL"
        code
        placeholder="https://example.com/team/site.git"
        hint="The node clones it with your git credentials, for any channel that it serves."
        {...form.field('url')}
      />
    </DialogForm>
  );
}
