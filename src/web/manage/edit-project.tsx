import type { Channel, ProjectView } from '../../protocol/resources.ts';
import { TOOL_NAMES } from '../../protocol/tools.ts';
import { Beside, Lines, Text, Ticks } from '../forms/fields.tsx';
import { type Closable, DialogForm } from '../forms/form.tsx';
import { useForm } from '../forms/use-form.ts';
import { Brief, NO_SECRET } from './brief.tsx';
import { type Blame, useHub } from './use-hub.ts';

const typedFrom = (project?: ProjectView) => ({
  tag: project?.tag ?? '',
  repo: project?.repo ?? '',
  base: project?.base ?? '',
  dirs: project?.dirs.join('\n') ?? '',
  readDirs: project?.readDirs.join('\n') ?? '',
  setup: project?.setup ?? '',
  check: project?.check ?? '',
  needs: project?.needs ?? [],
  bots: project?.bots.join(', ') ?? '',
  prefix: project?.prefix ?? '',
  suffix: project?.suffix ?? '',
});
type Typed = ReturnType<typeof typedFrom>;

const listOf = (text: string | undefined, between: RegExp) =>
  text
    ?.split(between)
    .map((each) => each.trim())
    .filter(Boolean);
const orNull = (text: string | undefined) => (text?.trim() === '' ? null : text);

/** What was not changed stays undefined, and so is not sent. */
const fieldsOf = ({ repo, base, dirs, readDirs, setup, check, bots, ...rest }: Partial<Typed>) => ({
  ...rest,
  repo: orNull(repo),
  base: orNull(base),
  dirs: listOf(dirs, /\n/),
  readDirs: listOf(readDirs, /\n/),
  setup: orNull(setup),
  check: orNull(check),
  bots: listOf(bots, /[\s,]+/),
});

export function EditProject({
  channel,
  project,
  onClose,
}: Closable & { channel: Channel; project?: ProjectView }) {
  const hub = useHub(channel.name);
  const form = useForm(
    `${channel.name} project ${project?.tag ?? ''}`,
    typedFrom(project),
    (all, changed) => {
      const blame: Blame = ({ message }) => {
        const names = (text: string) => listOf(text, /\n/)?.some((dir) => message.includes(` ${dir} `));
        if (message.includes('already has')) return 'tag';
        return names(all.dirs) ? 'dirs' : names(all.readDirs) ? 'readDirs' : undefined;
      };
      const tag = all.tag.replace(/^\s*\[|\]\s*$/g, '');
      return hub(
        project ? 'setProject' : 'addProject',
        { ...fieldsOf(changed), channel: channel.name, tag },
        blame,
      );
    },
  );
  const { field, values } = form;
  const inRepository = values.repo.trim() !== '';
  return (
    <DialogForm
      title={project ? `Edit [${project.tag}]` : 'Add a project'}
      verb={project ? 'Save' : 'Add'}
      form={form}
      onClose={onClose}
    >
      {!project && (
        <Text
          label="Tag"
          placeholder="core"
          hint="What a message names it by, as in `[core]`."
          {...field('tag')}
        />
      )}
      <Beside>
        <Text
          label="Repository URL"
          code
          placeholder="Optional"
          hint="Each computer finds its checkout, or clones it."
          {...field('repo')}
        />
        <Text label="Base branch" code placeholder="The repository’s default" {...field('base')} />
      </Beside>
      <Lines
        label="Folders"
        code
        placeholder={inRepository ? 'packages/core' : '~/code/core'}
        hint={
          inRepository
            ? 'One a line, inside the repository. With none, it is all of it.'
            : 'One a line, as they are on the agents’ computers. With none, the project is talk only.'
        }
        {...field('dirs')}
      />
      <Lines
        label="Read-only folders"
        code
        rows={1}
        hint="A project writes to one repository. Any other is read-only too."
        {...field('readDirs')}
      />
      <h3>Work</h3>
      <Beside>
        <Text
          label="Set-up command"
          code
          placeholder="npm ci"
          hint="Runs before a session starts."
          {...field('setup')}
        />
        <Text
          label="Check command"
          code
          placeholder="npm test"
          hint="Stands in where a forge runs no checks."
          {...field('check')}
        />
      </Beside>
      <Ticks label="Required tools" options={TOOL_NAMES} {...field('needs')} />
      <Text
        label="Review bots"
        hint="Logins on the forge, with commas, whose comments a watcher acts on."
        {...field('bots')}
      />
      <h3>Brief</h3>
      <Lines label="Prefix" {...field('prefix')} />
      <Lines label="Suffix" hint={NO_SECRET} {...field('suffix')} />
      <Brief instruction={channel.instruction ?? ''} prefix={values.prefix} suffix={values.suffix} />
    </DialogForm>
  );
}
