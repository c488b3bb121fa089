import { cliNamed } from '../../engines/catalogue.ts';
import { API_NAMES } from '../../engines/model/apis.ts';
import { engineNameOf } from '../../node/engine-stock.ts';
import { driverIdOf } from '../../node/identity.ts';
import type { Node } from '../../node/node.ts';
import { listProfiles } from '../../node/profiles.ts';
import { itemsOf } from '../../node/reach/allowances.ts';
import { DOCKER_WARNING } from '../../node/reach/tool-switches.ts';
import type { Settings } from '../../node/settings.ts';
import type { NodeStatus } from '../../node/status.ts';
import { shellWord } from '../../node/workspaces/paths.ts';
import { DUPLICATE_WARNING, type NodeView } from '../../protocol/node-page.ts';
import type { Home } from '../../system/home.ts';
import { readSignIn } from '../../system/sign-in.ts';
import { shown } from '../commands/node-settings.ts';
import { channelsOf } from '../commands/node-status.ts';
import { showProject } from '../project-lookup.ts';

const showCommand = (words: readonly string[]) => words.map(shellWord).join(' ');

/** Without those that serve one profile alone, whose state is shown with that profile. */
const enginesOf = (settings: Settings, { engines }: NodeStatus): NodeView['engines'] =>
  engines
    .filter(({ name }) => !settings.profiles.some((profile) => profile.name === name))
    .map((engine) => {
      const cli = cliNamed(engine.name);
      const added = settings.engines.find(({ name }) => name === engine.name);
      return {
        ...engine,
        title: cli?.title ?? engine.name,
        command: added && showCommand([added.command, ...added.args]),
        apis: cli?.apis ?? API_NAMES,
        cli: cli && { efforts: cli.efforts, exposed: settings.exposed.includes(cli.name) },
      };
    });

const profilesOf = (settings: Settings, status: NodeStatus): NodeView['profiles'] =>
  listProfiles(settings)
    .map((profile) => {
      const engine = status.engines.find(({ name }) => name === engineNameOf(profile));
      const isUsable = status.profiles.includes(profile.name);
      return {
        ...profile,
        own: settings.profiles.some(({ name }) => name === profile.name),
        isDefault: profile.name === status.profiles[0],
        obstacle: isUsable || !profile.on ? null : (engine?.detail ?? 'Its engine cannot be used.'),
      };
    })
    .toSorted((a, b) => a.name.localeCompare(b.name));

const usersOf = ({ profiles, targets, allowances, mcpServers }: Settings, key: string): string[] => [
  ...profiles.filter(({ endpoint }) => endpoint?.key === key).map(({ name }) => `the profile ${name}`),
  ...targets.filter(({ secrets }) => secrets.includes(key)).map(({ name }) => `the target ${name}`),
  ...allowances.filter(({ env }) => env.includes(key)).map(showProject),
  ...mcpServers
    .filter((server) => ('url' in server ? server.secret === key : server.secrets.includes(key)))
    .map(({ name }) => `the MCP server ${name}`),
];

export async function viewOf(home: Home, node: Node): Promise<Omit<NodeView, 'version' | 'activity'>> {
  const keys = await node.computer.keys.list();
  const [settings, status] = [node.settings(), node.status()];
  const { agent, name, connected, trouble, sandbox, warnings, tasks, approvals } = status;
  return {
    hub: readSignIn(home)?.url ?? null,
    agent,
    name,
    driverId: driverIdOf(home, settings),
    duplicated: warnings.includes(DUPLICATE_WARNING),
    connected,
    trouble,
    sandbox,
    warnings: warnings.filter((warning) => warning !== DUPLICATE_WARNING),
    values: shown(settings),
    tasks,
    approvals,
    engines: enginesOf(settings, status),
    profiles: profilesOf(settings, status),
    keys: keys.map((key) => ({ ...key, usedBy: usersOf(settings, key.name) })),
    channels: channelsOf({ settings, channels: status.channels }),
    roots: settings.roots,
    maps: settings.maps,
    clones: settings.clones,
    allowances: settings.allowances.flatMap(({ channel, tag, ...allowed }) =>
      itemsOf(allowed).map(([kind, what]) => ({ channel, tag, kind, what })),
    ),
    mcpServers: settings.mcpServers.map((server) => ({
      name: server.name,
      where: 'url' in server ? server.url : showCommand(server.command),
    })),
    tools: node.computer.toolShelf.tried(),
    docker: { projects: settings.docker, warning: DOCKER_WARNING },
    targets: settings.targets.map((target) => ({ ...target, command: showCommand(target.command) })),
  };
}
