import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import dbus from '@homebridge/dbus-native';
import { busConfig, librariesOf } from './keyring.ts';
import { writeFiles } from './repository.ts';

const NAME = 'org.freedesktop.Notifications';

/** A real session bus with a notification service that keeps what it is asked to show. */
export async function startDesktop(dir: string) {
  mkdirSync(dir, { recursive: true });
  writeFiles(dir, { 'bus.conf': busConfig(dir) });
  const LD_LIBRARY_PATH = ['dbus-daemon', 'notify-send'].flatMap(librariesOf).join(':');
  const daemon = spawn('dbus-daemon', [`--config-file=${dir}/bus.conf`, '--print-address'], {
    env: { PATH: process.env.PATH, LD_LIBRARY_PATH },
  });
  await once(daemon.stdout, 'data');
  const busAddress = `unix:path=${path.join(dir, 'bus')}`;
  const bus = dbus.sessionBus({ busAddress });
  bus.connection.on('error', () => {});
  const shown: { title: string; body: string }[] = [];
  const service = {
    GetServerInformation: () => ['test', 'test', '1', '1.2'],
    GetCapabilities: () => ['body', 'body-markup'],
    Notify: (_app, _replaces, _icon, title, body) => shown.push({ title, body }),
  };
  const methods = {
    GetServerInformation: ['', 'ssss'],
    GetCapabilities: ['', 'as'],
    Notify: ['susssasa{sv}i', 'u'],
  };
  bus.exportInterface(service, '/org/freedesktop/Notifications', { name: NAME, methods });
  await promisify(bus.requestName.bind(bus))(NAME, 0);
  return {
    shown,
    env: { DBUS_SESSION_BUS_ADDRESS: busAddress, LD_LIBRARY_PATH },
    close: () => daemon.kill(),
  };
}
