import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Makes a network namespace, and gives the process that holds it and the words that run a command in it. */
async function namespace(maker: string[]) {
  const [program, ...words] = [...maker, 'sh', '-c', 'echo made; exec cat'];
  const holder = spawn(program, words, { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void holder.kill());
  const [made] = await Promise.race([once(holder.stdout, 'data'), once(holder, 'exit')]);
  if (!String(made).includes('made')) throw new Error('This test needs user and network namespaces.');
  const within = ['nsenter', '--target', String(holder.pid), '--user', '--net', '--preserve-credentials'];
  const ip = (line: string) =>
    execFileSync(within[0], [...within.slice(1), String(process.env.MUSTER_TEST_IP), ...line.split(' ')]);
  return { pid: holder.pid, within, ip };
}

/** Two hosts with a cable between them and no way to anything else. Needs no root. */
export async function createTwoHosts() {
  if (!process.env.MUSTER_TEST_IP) throw new Error('This test needs `ip`, from iproute2.');
  const server = await namespace(['unshare', '--user', '--map-root-user', '--net']);
  const laptop = await namespace([...server.within, 'unshare', '--net']);
  server.ip(`link add cable type veth peer name cable netns ${laptop.pid}`);
  for (const [index, host] of [server, laptop].entries()) {
    host.ip(`address add 192.0.2.${index + 1}/24 dev cable`);
    host.ip('link set lo up');
    host.ip('link set cable up');
  }
  return { server, laptop };
}

/** These hosts on one switch, with no way to anything else. `etcHosts` gives them their names. */
export async function createNetwork(names: string[]) {
  if (!process.env.MUSTER_TEST_IP) throw new Error('This test needs `ip`, from iproute2.');
  const middle = await namespace(['unshare', '--user', '--map-root-user', '--net']);
  middle.ip('link add switch up type bridge');
  const within: Record<string, string[]> = {};
  let etcHosts = '127.0.0.1 localhost\n';
  for (const [index, name] of names.entries()) {
    const [host, address] = [await namespace([...middle.within, 'unshare', '--net']), `192.0.2.${index + 1}`];
    middle.ip(`link add port${index} up master switch type veth peer name cable netns ${host.pid}`);
    host.ip(`address add ${address}/24 dev cable`);
    host.ip('link set lo up');
    host.ip('link set cable up');
    within[name] = host.within;
    etcHosts += `${address} ${name}\n`;
  }
  return { within, etcHosts };
}
