// The settings page runs the commands of `muster node`. It asks for itself where they would prompt.

import { z } from 'zod';
import { exposeSignIn } from '../../node/engine-changes.ts';
import { OwnProfile } from '../../node/engine-settings.ts';
import { keyName } from '../../node/keys.ts';
import type { Node } from '../../node/node.ts';
import { ServerName } from '../../node/reach-settings.ts';
import type { ActionName, ParsedAction } from '../../protocol/node-actions.ts';
import type { Home } from '../../system/home.ts';
import * as allowances from '../commands/node-allow.ts';
import * as approvals from '../commands/node-approvals.ts';
import * as engines from '../commands/node-engines.ts';
import * as folders from '../commands/node-folders.ts';
import * as keys from '../commands/node-keys.ts';
import * as servers from '../commands/node-mcp.ts';
import * as profiles from '../commands/node-profiles.ts';
import * as settings from '../commands/node-settings.ts';
import * as targets from '../commands/node-targets.ts';
import * as tools from '../commands/node-tools.ts';
import { changeComputer } from '../computer.ts';
import { NODE_KEYS, type NodeKey } from '../keys.ts';
import { oneOf, valid } from '../values.ts';

type Actions = { [Name in ActionName]: (input: ParsedAction<Name>) => Promise<unknown> };

/** Lays a refusal of `work` at one field of the input. */
async function about<Value>(field: string, work: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    throw new z.ZodRealError([{ code: 'custom', path: [field], message: (error as Error).message }]);
  }
}

export function createActions(home: Home, node: Node): Actions {
  const context = { home, json: true };
  const nodeKey = oneOf(Object.keys(NODE_KEYS) as NodeKey[]);
  return {
    async set(values) {
      const changes = await Promise.all(
        Object.entries(values).map(([key, text]) => about(key, () => settings.readKey(nodeKey(key), text))),
      );
      await settings.setKeys(home, Object.assign({}, ...changes) as (typeof changes)[number]);
    },
    answer: ({ task, yes }) => (yes ? approvals.approve : approvals.decline)(context, task),
    serve: ({ channel, on }) =>
      about('channel', () => (on ? settings.serve : settings.unserve)(context, channel)),

    addEngine: ({ name, command }) => about('name', () => engines.add(context, name, command)),
    removeEngine: ({ name }) => engines.remove(context, name),
    exposeSignIn: ({ name, on }) => engines.change(home, exposeSignIn(name, on)),
    async addProfile({ name, engine, ...options }) {
      const { shape } = OwnProfile;
      await about('model', () => valid(shape.model, options.model));
      await about('effort', () => valid(shape.effort, options.effort));
      await about('url', () => valid(shape.endpoint.unwrap().shape.url, options.url));
      await profiles.add(context, name, engine, options);
    },
    removeProfile: ({ name }) => profiles.remove(context, name),
    switchProfile: ({ name, on }) => (on ? profiles.on : profiles.off)(context, name),

    async setKey({ name, value, file }) {
      await about('name', () => keyName(name));
      await about('value', () => node.computer.keys.set(name, value.trim(), { file }));
      await changeComputer(home, () => ({}));
    },
    removeKey: ({ name }) => keys.remove(context, name),

    grant: ({ folder, channels, readOnly }) =>
      about('folder', () => folders.grant(context, folder, readOnly ? { readOnly } : { channel: channels })),
    revoke: ({ folder, channels }) =>
      folders.revoke(context, folder, channels.length > 0 ? { channel: channels } : {}),
    map: ({ from, folder }) => folders.map(context, from, folder),
    unmap: ({ from }) => folders.unmap(context, from),
    clone: ({ url, on }) => about('url', () => folders.clone(context, url, { forget: !on })),

    allow: ({ project: { channel, tag }, kind, what }) =>
      about('what', () => allowances.allow(context, channel, tag, { [kind]: [what] })),
    disallow: ({ project: { channel, tag }, kind, what }) =>
      allowances.disallow(context, channel, tag, { [kind]: [what] }),
    async addServer({ name, url, command, secrets }) {
      await about('name', () => valid(ServerName, name));
      await about(command.length > 0 ? 'command' : 'url', () =>
        servers.add(context, name, command, { url, secret: secrets }),
      );
    },
    removeServer: ({ name }) => servers.remove(context, name),

    lookForTools: () => node.computer.toolShelf.detectAll(),
    switchTool: ({ name, on, project }) =>
      (on ? tools.on : tools.off)(context, name, project?.channel, project?.tag, { yes: true }),

    addTarget: ({ project: { channel, tag }, name, command, secrets, branch }) =>
      targets.add(context, channel, tag, name, command, { secret: secrets, branch }),
    removeTarget: ({ project: { channel, tag }, name }) => targets.remove(context, channel, tag, name),
  };
}
