import type { MusterCommand } from '../command.ts';
import { channelName, handle, list, wholeNumber } from '../values.ts';

export const running = () => import('../commands/running.ts');
const invites = () => import('../commands/invite.ts');

const serving = (command: MusterCommand) =>
  command
    .option('--port <N>', 'the port on loopback; 0 takes a free one', wholeNumber(0, 65_535))
    .option('--no-open', 'open no browser');

export function declareRunning(program: MusterCommand): void {
  serving(program.command('up'))
    .description("run the hub and this computer's node")
    .option('--no-node', 'run no agent on this computer')
    .examples('muster up', 'muster up --port 4700 --no-open')
    .runs(running, 'up');

  serving(program.command('demo'))
    .description('watch a throw-away team do a task, with no engine or key')
    .option('--exit', 'end when the task is done')
    .examples('muster demo', 'muster demo --no-open --exit')
    .runs(running, 'demo');

  serving(program.command('hub'))
    .description('run a hub alone')
    .option('--nats <URLS>', 'use these NATS servers, with commas', list(String))
    .examples('muster hub', 'muster hub --nats nats://127.0.0.1:4222,nats://127.0.0.1:4223')
    .runs(running, 'hub');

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

  program
    .command('join')
    .description('sign this computer in with an invite')
    .argument('<LINK>', 'the link from `muster invite`')
    .option('--name <TEXT>', "this computer's display name")
    .option('--driver-id <ID>', 'tells this agent from others of its account')
    .option('--serve', "serve the invite's channels without asking")
    .examples(`muster join 'http://127.0.0.1:4600/join#SECRET' --name "Office Mac" --serve`)
    .runs(() => import('../commands/join.ts'), 'join');
}
