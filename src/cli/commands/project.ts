import path from 'node:path';
import { type Client, HubRefusal } from '../../client/client.ts';
import type { Input } from '../../protocol/api.ts';
import type { Role } from '../../protocol/project.ts';
import type { Channel, ProjectView } from '../../protocol/resources.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { projectLines, projectsLines } from '../show/channel.ts';
import { type Line, styled } from '../terminal.ts';
import { showChannels, wrongUsage } from '../values.ts';

export type Fields = Omit<Input<'addProject'>, 'channel' | 'tag'>;

export interface Options {
  here?: boolean;
  dir?: string[];
  readDir?: string[];
  repo?: string;
  base?: string;
  prefix?: string;
  suffix?: string;
  setup?: string;
  check?: string;
  needs?: string[];
  bot?: string[];
}

const orNull = (text: string | undefined) => (text?.trim() === '' ? null : text);

/** The fields that were given. An empty value clears its field. */
function fieldsOf(options: Options, inRepository: boolean): Fields {
  // A `~` stays, since it means the home of whichever computer does the work.
  const locate = (dir: string) => (inRepository || /^~(\/|$)/.test(dir) ? dir : path.resolve(dir));
  const folders = (dirs?: string[]) =>
    dirs
      ?.map((dir) => dir.trim())
      .filter(Boolean)
      .map(locate);
  return {
    dirs: folders(options.dir),
    readDirs: folders(options.readDir),
    repo: orNull(options.repo),
    base: orNull(options.base),
    prefix: options.prefix,
    suffix: options.suffix,
    setup: orNull(options.setup),
    check: orNull(options.check),
    needs: options.needs,
    bots: options.bot,
  };
}

async function channelOrUsual(hub: Client, name: string | undefined): Promise<Channel> {
  if (name) return hub.call('channel', { channel: name });
  const names = (await hub.call('me', {})).channels.map((channel) => channel.name);
  const usual = names.length === 1 ? names[0] : names.find((other) => other === 'general');
  return hub.call('channel', {
    channel: usual ?? wrongUsage(`Name the channel. You are in: ${showChannels(names) || 'none'}.`),
  });
}

const projectIn = (channel: Channel, tag: string): ProjectView | undefined =>
  channel.projects.find((project) => project.tag === tag);

function answer(channel: Channel, tag: string, rest: Line[] = []): Answer {
  const project = projectIn(channel, tag);
  return { value: project, lines: [...(project ? projectLines(project) : []), ...rest] };
}

/** A message to try, or what has to happen before there is one. */
function invitation({ name, enabled, roster }: Channel, tag: string, own?: string | null): Line[] {
  const agent =
    roster.find((other) => other.agent === own) ??
    roster.find(({ health }) => health === 'online') ??
    roster[0];
  if (!agent) return ['', `#${name} has no agent on its roster yet. See: muster doctor ${name}`];
  const alone = roster.filter(({ account }) => account === agent.account).length === 1;
  const message = `@${alone ? agent.account : agent.name} [${tag}] explain how this project is laid out`;
  return [
    '',
    ...(enabled ? [] : [`#${name} is switched off. Run: muster channel set ${name} enabled on`]),
    ...(agent.unable ? [[`@${agent.name} can take no work yet. `, agent.unable]] : []),
    `Try it: write this in #${name}, or run`,
    ['  ', styled('bold', `muster say ${name} "${message}" --wait`)],
  ];
}

async function saveHere(
  context: Context,
  channel: Channel,
  tag: string | undefined,
  options: Options,
  call: 'addProject' | 'setProject',
) {
  if (options.repo !== undefined)
    wrongUsage('--here takes the repository from the checkout, so it takes no --repo.');
  const { lookHere } = await import('./here.ts');
  const here = await lookHere(context.home, channel.name, fieldsOf(options, false));
  const hub = hubOf(context.home);
  const chosen =
    tag ??
    here.tag ??
    wrongUsage(`This folder's name makes no tag. Run: muster project add ${channel.name} TAG --here`);
  // The same project again is no mistake: that is how a second computer grants its checkout.
  const existing = projectIn(channel, chosen);
  const isSame =
    existing &&
    JSON.stringify([existing.repo, existing.dirs]) === JSON.stringify([here.fields.repo, here.fields.dirs]);
  const isSaved = call === 'addProject' && isSame && Object.keys(options).length === 1;
  const { lines, agent } = await here.grant(
    async () => isSaved || hub.call(call, { channel: channel.name, tag: chosen, ...here.fields }),
  );
  const after = await hub.call('channel', { channel: channel.name });
  return answer(after, chosen, ['', ...lines, ...invitation(after, chosen, agent)]);
}

export async function add(
  context: Context,
  name: string | undefined,
  tag: string | undefined,
  options: Options,
): Promise<Answer> {
  if (options.here) {
    const channel = await channelOrUsual(hubOf(context.home), name).catch((error: unknown) => {
      if (!name || tag || !(error instanceof HubRefusal) || error.status !== 404) throw error;
      throw new Error(
        `${error.message}\nIf ${name} is the tag, run: muster project add CHANNEL ${name} --here`,
      );
    });
    return saveHere(context, channel, tag, options, 'addProject');
  }
  if (!name || !tag)
    return wrongUsage('Give a channel and a tag, or --here to take them from this checkout.');
  const fields = fieldsOf(options, Boolean(orNull(options.repo)));
  const channel = await hubOf(context.home).call('addProject', { channel: name, tag, ...fields });
  const needsGrant = [fields.dirs, fields.readDirs, fields.repo].some((field) => field?.length);
  const grant = [
    '',
    `An agent takes its tasks once its owner has granted the folders. To check: muster project list ${name}`,
  ];
  return answer(channel, tag, [...(needsGrant ? grant : []), ...invitation(channel, tag)]);
}

export async function set(context: Context, name: string, tag: string, options: Options): Promise<Answer> {
  if (Object.keys(options).length === 0) wrongUsage('Give the fields to change, such as --base main.');
  const hub = hubOf(context.home);
  const channel = await hub.call('channel', { channel: name });
  if (options.here) return saveHere(context, channel, tag, options, 'setProject');
  const repo = options.repo === undefined ? projectIn(channel, tag)?.repo : orNull(options.repo);
  return answer(
    await hub.call('setProject', { channel: name, tag, ...fieldsOf(options, Boolean(repo)) }),
    tag,
  );
}

export async function list({ home }: Context, name: string | undefined): Promise<Answer> {
  const channel = await channelOrUsual(hubOf(home), name);
  const which = name || channel.projects.length === 0 ? [] : [`In #${channel.name}:`];
  return { value: channel.projects, lines: [...which, ...projectsLines(channel)] };
}

export async function remove({ home }: Context, name: string, tag: string): Promise<Answer> {
  const channel = await hubOf(home).call('removeProject', { channel: name, tag });
  return { value: channel.projects, lines: [`Removed [${tag}] from #${name}.`] };
}

export async function role(
  { home }: Context,
  name: string,
  tag: string,
  agent: string,
  given: Role['role'],
  { deploy = false }: { deploy?: boolean },
): Promise<Answer> {
  return answer(await hubOf(home).call('setRole', { channel: name, tag, agent, role: given, deploy }), tag);
}
