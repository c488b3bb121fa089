// Puts together all that a cell gets beyond the system's programs.

import type { Cell, Confinement } from '../../sandbox/sandbox.ts';
import type { Mount } from '../../system/confined.ts';
import type { Keys } from '../keys.ts';
import { realSecrets } from '../masking.ts';
import type { ProjectName } from '../reach-settings.ts';
import type { Settings } from '../settings.ts';
import { allowanceOf, isDeploySecret } from './allowances.ts';
import { createCaches } from './caches.ts';
import { type Dependencies, NO_REUSE, reuseDependencies } from './dependencies.ts';
import { giveFile, readAllowedFile } from './files.ts';
import { INSTALLED } from './managers.ts';
import { pathOfServer, routeServers, serveMcp } from './mcp.ts';
import { openOutfitted, type Outfit, placesAt, type Site } from './outfit.ts';
import { secretsOfFile, secretsOfVariable } from './secrets.ts';
import { openStores, type Place } from './stores.ts';
import type { ToolShelf } from './tool-shelf.ts';
import { toolchainOutfit } from './toolchains.ts';

interface CellRequest extends Pick<Confinement, 'serve' | 'onRefused'> {
  project: ProjectName | null;
  /** Null for work that only talks. */
  place: Place | null;
  mounts?: readonly Mount[];
  /** The session's bearer token. */
  token: string;
  signal: AbortSignal;
}

export interface FurnishedCell extends Cell {
  /** The owner's MCP servers that it may use. */
  servers: { name: string; url: string }[];
  /** What the session should be told of its tools. */
  guide: string[];
  /** What was allowed and could not be given, worded for the card. */
  notes: string[];
  dependencies: Dependencies;
}

interface Sources {
  keys: Pick<Keys, 'get'>;
  toolShelf: ToolShelf;
  engineSecrets(): string[];
}

export function createReach(site: Site, first: Settings, { keys, toolShelf, engineSecrets }: Sources) {
  const { owner } = site;
  let settings = first;
  const caches = createCaches(site.home, () => settings.diskQuotaGib);
  /** Earlier values stay, since a workspace may still hold them. */
  const secrets = new Set<string>();
  const remember = (found: readonly string[]) => found.forEach((secret) => secrets.add(secret));

  /** Without waiting for a cell: a restarted node may deliver commits before it opens one. */
  function stock(changed: Settings): void {
    settings = changed;
    for (const { env, files } of settings.allowances) {
      for (const name of env) remember(secretsOfVariable(name, owner.env[name] ?? ''));
      for (const file of files) {
        try {
          remember(secretsOfFile(file, readAllowedFile(file)));
        } catch {
          // The card of the next work that wants it says why.
        }
      }
    }
  }

  async function valueOf(name: string): Promise<string> {
    const value = (await keys.get(name)) ?? owner.env[name];
    if (value !== undefined) return value;
    throw new Error(`${name} is not set on that computer. Its owner can run: muster node key set ${name}`);
  }

  async function variable(name: string): Promise<Outfit> {
    if (isDeploySecret(settings, name)) throw new Error("It is a deploy target's secret.");
    const value = await valueOf(name);
    if (engineSecrets().includes(value)) throw new Error("It is an engine's key.");
    remember(secretsOfVariable(name, value));
    return { env: { [name]: value } };
  }

  async function server(name: string) {
    const defined = settings.mcpServers.find((each) => each.name === name);
    if (!defined) throw new Error('It is not defined on that computer.');
    const secret = async (key: string) => {
      const value = await valueOf(key);
      remember(realSecrets([value]));
      return value;
    };
    return [name, await serveMcp(defined, owner, secret)] as const;
  }

  async function furnish({ project, place, token, signal, ...request }: CellRequest): Promise<FurnishedCell> {
    const notes: string[] = [];
    /** One that fails is left out, with a note. */
    async function each<Value>(
      what: string,
      names: readonly string[],
      give: (name: string) => Value | Promise<Value>,
    ) {
      const given: Value[] = [];
      for (const name of names) {
        try {
          given.push(await give(name));
        } catch (error) {
          notes.push(`The allowed ${what} ${name} was not given. ${(error as Error).message}`);
        }
      }
      return given;
    }

    const allowed = project && allowanceOf(settings, project);
    const variables = await each('variable', allowed?.env ?? [], variable);
    const servers = new Map(await each('MCP server', allowed?.mcp ?? [], server));
    const files = new Map(
      place &&
        (await each('file', allowed?.files ?? [], (file) => {
          const given = giveFile(place, file);
          remember(secretsOfFile(file, given.content));
          return [file, given] as const;
        })),
    );
    const checkout = place && [
      place.folders.cwd,
      ...place.folders.repositories.slice(0, 1).map(({ root }) => root),
    ];
    const toolchains = checkout ? toolchainOutfit(owner, settings, placesAt(site), checkout) : {};
    const extras = [...variables, ...[...files.values()].map(({ outfit }) => outfit)];
    const tools = toolShelf.given(project);
    const stores =
      project && place && (await openStores(caches, project, place, { signal, placing: site.sandbox ?? {} }));

    let cell: Cell | undefined;
    async function close(): Promise<void> {
      for (const served of servers.values()) served.close?.();
      await cell?.close();
      stores?.release();
    }
    try {
      const opened = (cell = await openOutfitted(
        site,
        [
          stores?.outfit ?? {},
          toolchains,
          ...tools.map(({ outfit }) => outfit),
          ...extras,
          { mounts: place?.workspace.mounts, env: place?.workspace.env },
          { mounts: request.mounts, path: stores ? [`${INSTALLED}/bin`] : [] },
        ],
        {
          cwd: place?.workspace.cwd,
          hosts: allowed?.hosts,
          serve: routeServers(servers, token, request.serve),
          onRefused: request.onRefused,
        },
      ));
      await each('file', [...files.keys()], (file) => files.get(file)?.link(opened, signal));
      const circumstances = JSON.stringify([toolchains, extras, allowed?.hosts, place?.folders.repositories]);
      return {
        ...opened,
        close,
        servers: [...servers.keys()].map((name) => ({ name, url: opened.origin + pathOfServer(name) })),
        guide: tools.map(({ guide }) => guide),
        notes,
        dependencies: stores?.reuse
          ? reuseDependencies({ ...stores.reuse, cell: opened, circumstances, signal })
          : NO_REUSE,
      };
    } catch (error) {
      await close();
      throw error;
    }
  }

  stock(first);
  return {
    stock,
    furnish,
    secrets: () => [...secrets],
    trimCaches: caches.trim,
  };
}
