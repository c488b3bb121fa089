import { listenAddress, publicUrl } from '../addresses.ts';
import type { MusterCommand } from '../command.ts';
import { channelName, handle, list, oneOf, wholeNumber } from '../values.ts';
import { declareService, healthAddress } from './operations.ts';

export const running = () => import('../commands/running.ts');
const invites = () => import('../commands/invite.ts');

const onPort = (command: MusterCommand) =>
  command.option('--port <N>', 'the port on loopback; 0 takes a free one', wholeNumber(0, 65_535));

const serving = (command: MusterCommand) => onPort(command).option('--no-open', 'open no browser');

const forTeam = (command: MusterCommand) =>
  command
    .option('--listen <ADDRESS>', 'serve the team here with TLS, such as :4600', listenAddress)
    .option('--url <PUBLIC_URL>', 'the https address in links; alone, that of a reverse proxy', publicUrl)
    .option('--cert <FILE>', "a certificate with its chain, in place of the hub's own")
    .option('--key <FILE>', "that certificate's private key");

const asHub = (command: MusterCommand) =>
  forTeam(command)
    .option('--nats <URLS>', 'use these NATS servers, with commas', list(String))
    .option('--health <ADDRESS>', 'also answer /healthz and /readyz here, without TLS', healthAddress)
    .option('--log <WHERE>', 'file (hub/hub.log, the default) or stderr', oneOf(['file', 'stderr']));

/** The options of a command that makes this computer an agent. */
export const enrolling = (command: MusterCommand, channels: string) =>
  command
    .option('--name <TEXT>', "this computer's display name")
    .option('--driver-id <ID>', 'tells this agent from others of its account')
    .option('--serve', `serve ${channels} without asking`);

export function declareRunning(program: MusterCommand): void {
  forTeam(serving(program.command('up')))
    .description("run the hub and this computer's node")
    .option('--no-node', 'run no agent on this computer')
    .examples(
      'muster up',
      'muster up --port 4700 --no-open',
      'muster up --listen :4600',
      'muster up --url https://muster.example.com',
    )
    .runs(running, 'up');

  serving(program.command('demo'))
    .description('watch a throw-away team take a task to its deploy, with no engine or key')
    .option('--exit', 'end after the deploy')
    .examples('muster demo', 'muster demo --no-open --exit')
    .runs(running, 'demo');

  const hub = asHub(serving(program.command('hub')))
    .description('run a hub alone')
    .option('--no-link', 'print no sign-in link, where output is collected')
    .examples('muster hub', 'muster hub --nats nats://127.0.0.1:4222,nats://127.0.0.1:4223')
    .runs(running, 'hub');
  declareService(hub, 'hub', (install) => asHub(onPort(install)));

  program
    .command('chaos')
    .description('inject faults into a throw-away cluster, and check that no work suffers')
    .option('--seed <N>', 'decides the tasks and the faults (default: a new one)', wholeNumber(0, 2 ** 32))
    .option('--tasks <N>', 'how many tasks (default: 60)', wholeNumber(1, 10_000))
    .option('--agents <N>', 'how many nodes (default: 5)', wholeNumber(2, 20))
    .option('--faults <N>', 'how many faults (default: one of each kind)', wholeNumber(0, 1000))
    .option('--inspect', "open the live cluster's page")
    .examples('muster chaos --inspect', 'muster chaos --seed 7 --tasks 1000 --faults 50')
    .runs(() => import('../run/chaos.ts'), 'chaos');

  program
    .command('open')
    .description('get a fresh sign-in link for a browser')
    .option('--no-open', 'only print the link')
    .examples('muster open')
    .runs(invites, 'open');
}

export function declareSignIn(program: MusterCommand): void {
  program
    .command('invite')
    .description('make a one-time link for a person or a computer')
    .argument('<HANDLE>', 'the account, which is created if it is new', handle)
    .option('--machine', 'an account for computers, owned by you')
    .option('--admin', 'make it an admin of the channels')
    .option('--channel <NAME>', 'a channel to join, repeatable (new accounts: general)', list(channelName))
    .examples('muster invite designer --channel general --channel web', 'muster invite build --machine')
    .runs(invites, 'invite');

  enrolling(program.command('join'), "the invite's channels")
    .description('sign this computer in with an invite')
    .argument('<LINK>', 'the link from `muster invite`')
    .examples(`muster join 'http://127.0.0.1:4600/join#SECRET' --name "Office Mac" --serve`)
    .runs(() => import('../commands/join.ts'), 'join');
}
