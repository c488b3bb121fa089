import { admit } from '../../node/admission.ts';
import { bindTarget } from '../../node/deploys/bind.ts';
import { createKeys } from '../../node/keys.ts';
import { readSettings, SecretName, type Target } from '../../node/settings.ts';
import type { RepositoryFolders } from '../../node/workspaces/folders.ts';
import { TargetName } from '../../protocol/ids.ts';
import type { Home } from '../../system/home.ts';
import type { Answer, Context } from '../command.ts';
import { changeComputer } from '../computer.ts';
import { findProject } from '../project-lookup.ts';
import { targetRows } from '../show/targets.ts';
import { table } from '../terminal.ts';
import { valid, wrongUsage } from '../values.ts';

const othersThan = (targets: readonly Target[], channel: string, tag: string, name: string) =>
  targets.filter((target) => target.channel !== channel || target.tag !== tag || target.name !== name);

/** The repository that the project writes to on this computer. */
async function repositoryOf(home: Home, channel: string, tag: string): Promise<RepositoryFolders> {
  const project = await findProject(home, { channel, tag });
  const admission = await admit(home, readSettings(home), channel, project);
  if ('refusal' in admission) throw new Error(`This computer cannot work on [${tag}]. ${admission.refusal}`);
  const own = admission.folders?.repositories.find(({ folders }) => folders.some(({ writable }) => writable));
  if (!own)
    throw new Error(`[${tag}] writes to no repository, so it has no commit to deploy. Change its folders.`);
  return own;
}

export async function add(
  { home }: Context,
  channel: string,
  tag: string,
  typed: string,
  command: string[],
  options: { secret?: string[]; branch?: string },
): Promise<Answer> {
  const name = valid(TargetName, typed);
  if (!command[0]?.trim()) wrongUsage('Give the command that deploys.');
  const secrets = (options.secret ?? []).map((secret) => valid(SecretName, secret));
  const keys = createKeys(home);
  for (const secret of secrets) {
    if ((await keys.get(secret)) === null)
      throw new Error(`The secret ${secret} is not set. Run: muster node key set ${secret}`);
  }
  const folders = await repositoryOf(home, channel, tag);
  const binding = await bindTarget(
    home.node.workspaces,
    folders,
    options.branch?.trim().replace(/^refs\/heads\//, ''),
  );
  const target = { channel, tag, name, command, secrets, ...binding };
  await changeComputer(home, ({ targets }) => ({
    targets: [...othersThan(targets, channel, tag, name), target],
  }));
  const lines = [
    `Added the target ${name} to #${channel} [${tag}].`,
    `It deploys only commits on ${binding.branch} of ${binding.repository}, even if the project is changed.`,
    'Its command runs outside the sandbox, as you: whoever can merge to that branch can run code here.',
  ];
  return { value: target, lines };
}

export async function list({ home }: Context): Promise<Answer> {
  const { targets } = readSettings(home);
  return {
    value: targets,
    lines: targets.length > 0 ? table(targetRows(targets)) : ['This computer has no deploy target.'],
  };
}

export async function remove({ home }: Context, channel: string, tag: string, name: string): Promise<Answer> {
  const { settings } = await changeComputer(home, ({ targets }) => {
    const others = othersThan(targets, channel, tag, name);
    if (others.length === targets.length)
      throw new Error(`#${channel} [${tag}] has no target ${name} here. See \`muster node target list\`.`);
    return { targets: others };
  });
  return { value: { targets: settings.targets }, lines: [`Removed the target ${name}.`] };
}
