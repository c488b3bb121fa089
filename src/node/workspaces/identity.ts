import { valueOf } from '../../git/config.ts';
import type { Config } from '../../git/run.ts';

export const TRAILER = 'Muster-Agent';

export const agentTrailer = (agent: string): string => `${TRAILER}: ${agent}`;

/** Names the agent as a commit is made, so that the ids which a session reports are the ones that land. */
export const TRAILER_HOOK = `#!/bin/sh
exec git interpret-trailers --in-place --no-divider --if-exists doNothing --trailer "${TRAILER}: $MUSTER_AGENT" "$1"
`;

/** The owner's git identity as far as one is set, else the agent's. */
export function identityEnv(config: Config, env: NodeJS.ProcessEnv, agent: string): Record<string, string> {
  const setting = (key: string) => valueOf(config, `author.${key}`) || valueOf(config, `user.${key}`);
  const name = env.GIT_AUTHOR_NAME || setting('name') || agent;
  const email = env.GIT_AUTHOR_EMAIL || setting('email') || env.EMAIL || 'muster@localhost';
  return {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
    MUSTER_AGENT: agent,
  };
}
