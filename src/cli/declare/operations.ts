import { type ListenAddress, listenAddress, publicUrl, serverAddress } from '../addresses.ts';
import type { MusterCommand } from '../command.ts';
import { list, wrongUsage } from '../values.ts';

const clusters = () => import('../commands/cluster.ts');
const services = () => import('../commands/service.ts');

export function healthAddress(typed: string): ListenAddress {
  const address = listenAddress(typed);
  return address.port ? address : wrongUsage('Give an address with a port, such as :4700 or 127.0.0.1:4700.');
}

export function declareService(
  parent: MusterCommand,
  role: 'hub' | 'node',
  withOptions = (command: MusterCommand) => command,
): void {
  withOptions(parent.command('install'))
    .description(`run the ${role} as a systemd or launchd service, from now on`)
    .option('--print', "only print the service's file")
    .examples(`muster ${role} install${role === 'hub' ? ' --listen :4600' : ''}`)
    .runs(services, role === 'hub' ? 'installHub' : 'installNode');
  parent
    .command('uninstall')
    .description('stop and remove that service; all data stays')
    .examples(`muster ${role} uninstall`)
    .runs(services, role === 'hub' ? 'uninstallHub' : 'uninstallNode');
}

export function declareCluster(program: MusterCommand): void {
  const cluster = program
    .command('cluster')
    .description('set up three NATS servers and any number of hubs')
    .examples('muster cluster init --help');

  cluster
    .command('init')
    .description('write the configuration and keys of each server and hub')
    .argument('<DIR>', 'gets a folder for each of them')
    .option('--servers <HOSTS>', 'three of HOST[:PORT[:PEER_PORT]], with commas', list(serverAddress))
    .option('--nats <URLS>', 'instead, the servers of a cluster that exists', list(String))
    .option('--ca <FILE>', "the CA of those servers, where it is not among the system's")
    .option('--hubs <ADDRESSES>', 'where the team reaches each hub, as HOST[:PORT]', list(String))
    .option('--url <PUBLIC_URL>', 'the address of a load balancer in front of them', publicUrl)
    .examples(
      'muster cluster init cluster --servers n1.example,n2.example,n3.example --hubs h1.example,h2.example',
      'muster cluster init cluster --nats tls://n1.example,tls://n2.example,tls://n3.example --hubs h1.example',
    )
    .runs(clusters, 'init');

  cluster
    .command('check')
    .description("see whether the servers of this home's cluster are fit for Muster")
    .option('--system-creds <FILE>', "credentials in an existing cluster's own system account")
    .examples('muster cluster check --home cluster/hub-1')
    .runs(clusters, 'check');
}
