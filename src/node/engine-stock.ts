// Which engines the owner's settings call for.

import { acpEngine } from '../engines/acp/acp.ts';
import { CLIS, cliNamed } from '../engines/catalogue.ts';
import { cliEngine, type CliOptions } from '../engines/cli.ts';
import type { Engine, Owner } from '../engines/engine.ts';
import { scriptedEngine } from '../engines/scripted.ts';
import type { EngineSettings, OwnProfile } from './engine-settings.ts';
import type { Keys } from './keys.ts';

interface Order {
  /** Changes when the engine must be made anew. */
  definition: string;
  hasKey?: boolean;
  make(): Engine;
}

/**
 * A profile with a sign-in of its own gets an engine of its own name, so that it is detected and withdrawn
 * alone. In OpenCode, the model decides which sign-in is used.
 */
export const engineNameOf = ({ name, engine, model, endpoint }: OwnProfile): string =>
  endpoint || (engine === 'opencode' && model) ? name : engine;

export function ordersFor(settings: EngineSettings, owner: Owner, keys: Pick<Keys, 'get'>): Order[] {
  const isExposed = (name: string) => settings.exposed.includes(name);
  const builtIn = CLIS.map((cli) => ({
    definition: JSON.stringify([cli.name, isExposed(cli.name)]),
    make: () => cliEngine(cli, owner, { isExposed: isExposed(cli.name) }),
  }));
  const added = settings.engines.map((agent) => ({
    definition: JSON.stringify(agent),
    make: () => acpEngine(agent, owner),
  }));
  const own = settings.profiles.flatMap((profile) => {
    const { name, model, endpoint } = profile;
    if (engineNameOf(profile) !== name) return [];
    const keyName = endpoint?.key;
    const key = keyName === undefined ? undefined : { name: keyName, read: () => keys.get(keyName) };
    const options: CliOptions = { name, model, endpoint, key, isExposed: isExposed(profile.engine) };
    const cli = cliNamed(profile.engine);
    const agent = settings.engines.find((each) => each.name === profile.engine);
    const make = cli
      ? () => cliEngine(cli, owner, options)
      : agent && (() => acpEngine(agent, owner, options));
    const definition = JSON.stringify([agent ?? profile.engine, options]);
    return make ? { definition, hasKey: key !== undefined, make } : [];
  });
  const scripted = settings.scripted ? [{ definition: 'scripted', make: () => scriptedEngine(owner) }] : [];
  return [...builtIn, ...added, ...own, ...scripted];
}
