import { homedir } from 'node:os';
import path from 'node:path';
import { type Manager, run, type Service, STOP_TIMEOUT, succeeds } from './service.ts';

/** A unit's quoted strings take C's escapes, and `%` starts a specifier in them. */
const quoted = (text: string) => JSON.stringify(text).replaceAll('%', '%%');

function unitOf({ role, command: [program = '', ...words], env }: Service): string {
  const start = [program, ...words.map((word) => word.replaceAll('$', () => '$$'))];
  return [
    '[Unit]',
    `Description=Muster ${role}`,
    'StartLimitIntervalSec=0',
    '',
    '[Service]',
    `ExecStart=${start.map(quoted).join(' ')}`,
    ...Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    'Restart=always',
    'RestartSec=2',
    `TimeoutStopSec=${STOP_TIMEOUT}`,
    ...(role === 'node'
      ? [
          '# A running deploy outlives the node, and a session that runs out of memory does not end it.',
          'KillMode=process',
          'OOMPolicy=continue',
        ]
      : ['# The hub stops its bus itself, after its last write.', 'KillMode=mixed']),
    '',
    '[Install]',
    'WantedBy=default.target',
    '',
  ].join('\n');
}

export function systemd(service: Service): Manager {
  const unit = `${service.name}.service`;
  const systemctl = (...words: string[]) => run('systemctl', '--user', ...words);
  const config = process.env['XDG_CONFIG_HOME'] || path.join(homedir(), '.config');
  return {
    file: path.join(config, 'systemd', 'user', unit),
    text: unitOf(service),
    logs: `journalctl --user --unit ${unit}`,
    probe: () =>
      systemctl('show', '--property=Version').catch((cause: Error) => {
        throw new Error(
          `${cause.message}\nThis needs systemd, and a login as this user rather than su or sudo. --print shows the command, for another supervisor.`,
          { cause },
        );
      }),
    async start() {
      await systemctl('daemon-reload');
      await systemctl('enable', '--now', unit);
      return (await succeeds(run('loginctl', '--no-ask-password', 'enable-linger')))
        ? ['It starts with this computer, and goes on after you log out.']
        : ['It runs only while you are logged in. To change that: sudo loginctl enable-linger "$USER"'];
    },
    stop: () => systemctl('disable', '--now', unit),
    forget: () => systemctl('daemon-reload'),
  };
}
