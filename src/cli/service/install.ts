import { existsSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { SECOND } from '../../protocol/limits.ts';
import type { Home } from '../../system/home.ts';
import { makePrivateFolder } from '../../system/json-file.ts';
import { isLocked } from '../../system/lock.ts';
import type { Answer } from '../command.ts';
import type { Manager, Service } from './service.ts';

const START_PATIENCE = 30 * SECOND;

/** Takes the place of an earlier service of this home. `works` is asked once the program holds its lock. */
export async function install(
  home: Home,
  { role, name, output }: Service,
  manager: Manager,
  works: () => Promise<boolean> | boolean = () => true,
): Promise<Answer> {
  const { file, text, logs } = manager;
  await manager.probe();
  const replaces = existsSync(file);
  if (replaces) await manager.stop();
  if (await isLocked(home[role].lock))
    throw new Error(
      `A ${role} is running for ${home.root}, outside the service. Stop it, and install again.`,
    );
  makePrivateFolder(path.dirname(output));
  mkdirSync(path.dirname(file), { recursive: true });
  await writeFileAtomic(file, text, { mode: 0o644 });
  const notes = await manager.start();

  let running = false;
  for (const end = performance.now() + START_PATIENCE; !running && performance.now() < end;) {
    await sleep(200);
    running = (await isLocked(home[role].lock)) && (await works());
  }
  return {
    value: { name, file, running },
    lines: [`${replaces ? 'Replaced' : 'Installed'} ${file}.`, ...notes, `What it prints: ${logs}`],
    failure: running
      ? undefined
      : `The ${role} is not ready yet, and is tried again until it is. See what it prints.`,
  };
}

export async function uninstall(home: Home, { role, name }: Service, manager: Manager): Promise<Answer> {
  const { file } = manager;
  const removed = existsSync(file);
  if (removed) {
    await manager.stop();
    rmSync(file);
    await manager.forget();
  }
  const line = removed
    ? `Stopped the ${role} and removed ${file}. Its data stays in ${home.root}.`
    : `${home.root} has no ${role} service.`;
  return { value: { name, file, removed }, lines: [line] };
}
