import { homedir, userInfo } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'plist';
import { SECOND } from '../../protocol/limits.ts';
import { type Manager, run, type Service, STOP_TIMEOUT, succeeds } from './service.ts';

export function launchd({ role, name, command, env, output }: Service): Manager {
  const domain = `gui/${userInfo().uid}`;
  const job = `${domain}/${name}`;
  const file = path.join(homedir(), 'Library', 'LaunchAgents', `${name}.plist`);
  const isLoaded = () => succeeds(run('launchctl', 'print', job));
  return {
    file,
    text: `${build({
      Label: name,
      ProgramArguments: command,
      EnvironmentVariables: env,
      RunAtLoad: true,
      KeepAlive: true,
      ExitTimeOut: STOP_TIMEOUT,
      // A running deploy outlives the node.
      AbandonProcessGroup: role === 'node',
      // launchd throttles the CPU and disk of other jobs.
      ProcessType: 'Interactive',
      StandardOutPath: output,
      StandardErrorPath: output,
    })}\n`,
    logs: `tail ${JSON.stringify(output)}`,
    probe: () =>
      run('launchctl', 'print', domain).catch((cause: Error) => {
        throw new Error(`${cause.message}\nLog in at this Mac's screen first.`, { cause });
      }),
    async start() {
      await run('launchctl', 'enable', job);
      await run('launchctl', 'bootstrap', domain, file);
      return ['It runs whenever you are logged in.'];
    },
    async stop() {
      if (!(await isLoaded())) return;
      // It can return, and even report a failure, while the job is still ending.
      await succeeds(run('launchctl', 'bootout', job));
      for (const end = performance.now() + 2 * STOP_TIMEOUT * SECOND; await isLoaded(); await sleep(200))
        if (performance.now() > end) throw new Error(`launchd does not stop ${job}.`);
    },
    async forget() {},
  };
}
