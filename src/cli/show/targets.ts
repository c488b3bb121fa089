import type { Target } from '../../node/settings.ts';
import { shellWord } from '../../node/workspaces/paths.ts';

export const targetRows = (targets: readonly Target[]): string[][] =>
  targets.map(({ channel, tag, name, command, secrets, repository, branch }) => [
    `#${channel} [${tag}]`,
    name,
    [
      command.map(shellWord).join(' '),
      `on ${branch} of ${repository}`,
      ...(secrets.length > 0 ? [`with ${secrets.join(', ')}`] : []),
    ].join('\n'),
  ]);
