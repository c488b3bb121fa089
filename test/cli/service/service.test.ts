// No test may change a real service manager. These stand-ins note their calls, and systemctl's runs the unit's command.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'plist';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { install, uninstall } from '../../../src/cli/service/install.ts';
import { launchd } from '../../../src/cli/service/launchd.ts';
import { serviceOf } from '../../../src/cli/service/service.ts';
import { systemd } from '../../../src/cli/service/systemd.ts';
import { homeAt } from '../../../src/system/home.ts';
import { takeLock } from '../../../src/system/lock.ts';
import { sparePorts } from '../../../src/system/ports.ts';
import { createScratch, type Installation, processesWith, until } from '../../support/processes.ts';
import { signInOf } from '../../support/team.ts';

const scratch = createScratch();
afterAll(() => scratch.close());

const SYSTEMCTL = `
case "$2" in
  enable)
    eval "set -- '$4' $(sed -n 's/^ExecStart=//p' "$HOME/.config/systemd/user/$4")"
    unit=$1; shift
    "$@" >"$HOME/journal" 2>&1 </dev/null &
    echo $! >"$HOME/$unit.pid" ;;
  disable)
    pid=$(cat "$HOME/$4.pid") && rm "$HOME/$4.pid" && kill "$pid"
    while grep -qs muster "/proc/$pid/cmdline"; do sleep 0.05; done ;;
esac`;
const LAUNCHCTL = `
case "$1 $2" in
  print*muster*) test -e "$HOME/loaded" ;;
  bootstrap*) ! test -e "$HOME/loaded" && touch "$HOME/loaded" ;;
  bootout*) (sleep 0.3; rm "$HOME/loaded") >/dev/null 2>&1 & exit 36 ;;
esac`;

function standIn({ bin }: Installation, programs: Record<string, string>): void {
  for (const [name, script] of Object.entries(programs))
    writeFileSync(path.join(bin, name), `#!/bin/sh\necho "${name} $*" >>"$HOME/calls"\n${script}\n`, {
      mode: 0o755,
    });
}
const textOf = ({ userHome }: Installation, file: string) => readFileSync(path.join(userHome, file), 'utf8');

it('installs a hub and a node that work together, replaces one, and removes both', async () => {
  const computer = scratch.installation('my computer', {
    ANTHROPIC_API_KEY: 'dummy-key',
    GH_TOKEN: 'dummy-key',
  });
  standIn(computer, { systemctl: SYSTEMCTL, loginctl: '' });
  onTestFinished(async () => {
    if (processesWith(computer.home).length > 0)
      for (const role of ['node', 'hub']) await computer.exec([role, 'uninstall']);
  });
  const [port, health] = await sparePorts(2);

  await computer.json('hub', 'install', '--port', String(port));
  const hub = await computer.json('hub', 'install', '--health', `127.0.0.1:${health}`);
  expect((await fetch(`http://127.0.0.1:${health}/readyz`)).status).toBe(200);
  expect(textOf(computer, 'journal')).toBe(`Muster is ready: http://127.0.0.1:${port}\n`);
  expect(textOf(computer, 'calls').split('\n').slice(4, -1)).toEqual([
    'systemctl --user show --property=Version',
    `systemctl --user disable --now ${hub.name}.service`,
    'systemctl --user daemon-reload',
    `systemctl --user enable --now ${hub.name}.service`,
    'loginctl --no-ask-password enable-linger',
  ]);

  await computer.json('node', 'enrol', '--serve');
  const { code, stdout, stderr } = await computer.exec(['node', 'install', '--json']);
  expect([code, stderr]).toEqual([0, expect.stringContaining('does not get ANTHROPIC_API_KEY, GH_TOKEN')]);
  const node = JSON.parse(stdout);
  expect(readFileSync(node.file, 'utf8')).not.toContain('dummy-key');
  await until('the node', () => textOf(computer, 'journal').includes('Node is ready'));
  expect(textOf(computer, 'journal')).not.toContain('http://');

  for (const role of ['node', 'hub'])
    expect(await computer.json(role, 'uninstall')).toMatchObject({ removed: true });
  expect([node.file, hub.file].filter(existsSync)).toEqual([]);
  expect(processesWith(computer.home)).toEqual([]);
  expect(signInOf(computer).node).toBeDefined();
});

it('writes nothing without an agent, with bad options, or without systemd', async () => {
  const computer = scratch.installation('bare');
  standIn(computer, { systemctl: 'echo "Failed to connect to bus" >&2; exit 1' });
  for (const [words, cause] of [
    [['node', 'install'], 'has no agent yet'],
    [['hub', 'install', '--cert', 'a.pem'], 'Give both --cert and --key'],
    [['hub', 'install'], 'Failed to connect to bus'],
  ] as const)
    expect((await computer.exec([...words])).stderr).toContain(cause);
  expect(existsSync(path.join(computer.userHome, '.config'))).toBe(false);
});

const ODD = '/srv/100% "$HOME" <&>\\\nExecStartPre=x';

it("keeps a home's path as it is in both formats", () => {
  const service = serviceOf(homeAt(ODD), 'node', ['node', 'start']);
  expect(systemd(service).text).toContain(
    String.raw` "--home" "/srv/100%% \"$$HOME\" <&>\\\nExecStartPre=x" "node" "start"`,
  );
  expect(parse(launchd(service).text)).toMatchObject({ ProgramArguments: service.command, KeepAlive: true });
  expect(service.name).not.toBe(serviceOf(homeAt('/srv/other'), 'node').name);
});

it('has launchd load a job, waits for an earlier one to end, and leaves a running node alone', async () => {
  const mac = scratch.installation('mac');
  standIn(mac, { launchctl: LAUNCHCTL });
  vi.stubEnv('PATH', mac.env.PATH).stubEnv('HOME', mac.userHome);
  onTestFinished(() => void vi.unstubAllEnvs());
  const home = homeAt(mac.home);
  const service = serviceOf(home, 'node');
  const manager = launchd(service);

  let node = await takeLock(home.node.lock);
  await expect(install(home, service, manager)).rejects.toThrow('outside the service');
  expect(existsSync(manager.file)).toBe(false);

  const startingNode = {
    ...manager,
    start: () => manager.start().finally(async () => (node = await takeLock(home.node.lock))),
  };
  for (const verb of ['Installed', 'Replaced']) {
    node?.release();
    expect((await install(home, service, startingNode)).lines[0]).toBe(`${verb} ${manager.file}.`);
  }
  node?.release();
  expect(textOf(mac, 'calls')).toContain(`launchctl bootstrap gui/${process.getuid?.()} ${manager.file}\n`);

  expect((await uninstall(home, service, manager)).value).toMatchObject({ removed: true });
  expect(existsSync(path.join(mac.userHome, 'loaded'))).toBe(false);
  expect((await uninstall(home, service, manager)).value).toMatchObject({ removed: false });
});
