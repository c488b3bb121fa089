import type { Command } from 'commander';
import { readMembership } from '../../hub/cluster/membership.ts';
import { findNatsServer } from '../../programs/nats-server.ts';
import type { Home } from '../../system/home.ts';
import { readSignIn } from '../../system/sign-in.ts';
import type { Answer, Context } from '../command.ts';
import { lightFetch } from '../http.ts';
import { demandAgent } from '../hub.ts';
import { readServed } from '../link.ts';
import { checkOwnHub, type OwnHubOptions } from '../run/own-hub.ts';
import { addressAsTyped, servingAsTyped } from '../run/serving.ts';
import { install, uninstall } from '../service/install.ts';
import { launchd } from '../service/launchd.ts';
import { type Manager, type Role, serviceOf, variablesLeftOut } from '../service/service.ts';
import { systemd } from '../service/systemd.ts';
import { tell } from '../terminal.ts';

const managerOf = process.platform === 'darwin' ? launchd : systemd;

const printed = ({ file, text }: Manager): Answer => ({
  value: { file, text },
  lines: text.trimEnd().split('\n'),
});

async function isReady(home: Home): Promise<boolean> {
  const url = readSignIn(home)?.url;
  const answer = url && (await lightFetch()(`${url}/readyz`, { method: 'GET' }).catch(() => null));
  return Boolean(answer && answer.ok);
}

export async function installHub({ home }: Context, _: unknown, command: Command): Promise<Answer> {
  // `muster hub` has the same options, and so takes them wherever they stand.
  const options = command.optsWithGlobals<OwnHubOptions & { print?: boolean }>();
  checkOwnHub(home, options);
  const { port, nats, health, log } = options;
  const given = {
    port,
    ...servingAsTyped(options),
    nats: nats?.join(','),
    health: health && addressAsTyped(health),
    log,
  };
  const words = Object.entries(given).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name}=${value}`,
  );
  const service = serviceOf(home, 'hub', ['hub', '--no-open', '--no-link', ...words]);
  const manager = managerOf(service);
  if (options.print) return printed(manager);

  if (!nats && !readMembership(home)) await findNatsServer({ onProgress: tell });
  const earlier = readServed(home);
  const answer = await install(home, service, manager, () => isReady(home));
  if (earlier && !options.listen && options.url === undefined)
    tell(`Other computers cannot reach this hub now. To serve them, install it with: ${earlier.options}`);
  return { ...answer, lines: [...answer.lines, 'For a sign-in link: muster open'] };
}

export async function installNode({ home }: Context, { print }: { print?: boolean }): Promise<Answer> {
  demandAgent(home);
  const service = serviceOf(home, 'node', ['node', 'start', '--quiet']);
  const manager = managerOf(service);
  if (print) return printed(manager);
  const answer = await install(home, service, manager);
  const leftOut = variablesLeftOut();
  if (leftOut.length > 0)
    tell(
      `The service does not get ${leftOut.join(', ')} from this shell. Sign in with each program itself, or see \`muster node key set --help\` and \`muster node profile add --help\`.`,
    );
  return answer;
}

const uninstalling =
  (role: Role) =>
  ({ home }: Context) => {
    const service = serviceOf(home, role);
    return uninstall(home, service, managerOf(service));
  };

export const uninstallHub = uninstalling('hub');
export const uninstallNode = uninstalling('node');
