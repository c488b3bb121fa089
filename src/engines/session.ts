import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import type { EngineFailure } from '../protocol/session.ts';
import type { ConfinedCommand } from '../system/confined.ts';
import type { EngineSession, SessionEvent, SessionSetup } from './engine.ts';
import { failureOf } from './failure.ts';
import { fitPictures } from './model/pictures.ts';
import { openWire, type Wire } from './wire.ts';

/** Where an engine finds what it kept in the task's earlier sessions. */
export const STATE_MOUNT = '/var/lib/muster-engine';

export type Emit = (event: SessionEvent) => void;

/** A driver's talk with one process. */
export interface Conversation {
  send: EngineSession['send'];
  /** Rejects when the session fails, and goes on until then. */
  running: Promise<unknown>;
}

export interface Driver {
  /** Names the driver's own folder in `stateDir`. */
  kind: string;
  /** The files, by path, that this folder starts with. */
  firstState?: Record<string, string>;
  /** Those that are written anew for each session. */
  settings?: Record<string, string>;
  command: ConfinedCommand;
  /** Emitting `failed` ends the session, as a rejection of `running` does. */
  converse(wire: Wire, emit: Emit): Conversation;
  /** Gives a failure its true cause. */
  explain?(failure: EngineFailure): EngineFailure;
}

/** What all drivers share: one process, its state folder, at most one failure, and silence after the end. */
export function runSession(setup: SessionSetup, drive: () => Driver, onOver = () => {}): EngineSession {
  let over = false;
  let driver: Driver | undefined;
  let wire: Wire | undefined;
  let conversation: Conversation;
  const close = async () => {
    over = true;
    onOver();
    await wire?.close();
  };
  const emit: Emit = (event) => {
    if (over) return;
    if (event.type !== 'failed') return setup.onEvent(event);
    void close();
    setup.onEvent({ type: 'failed', failure: driver?.explain?.(event.failure) ?? event.failure });
  };

  try {
    driver = drive();
    const source = prepareState(setup.stateDir, driver);
    const mounts = [...(driver.command.mounts ?? []), { source, target: STATE_MOUNT, writable: true }];
    wire = openWire(setup.spawn({ ...driver.command, mounts, cwd: setup.cwd }));
    conversation = driver.converse(wire, emit);
  } catch (error) {
    conversation = { send() {}, running: Promise.reject(error) };
  }
  conversation.running.catch((error: unknown) => emit({ type: 'failed', failure: failureOf(error) }));

  return {
    send(input) {
      if (over) return;
      const fitted = fitPictures(input);
      if (fitted !== input) emit({ type: 'blind' });
      conversation.send(fitted);
    },
    close,
  };
}

/** Only a subfolder is mounted, so a session cannot replace the folder itself. */
function prepareState(stateDir: string, { kind, firstState, settings }: Driver): string {
  const folder = path.join(stateDir, kind);
  const isNew = mkdirSync(folder, { recursive: true, mode: 0o700 }) !== undefined;
  for (const [file, text] of Object.entries({ ...(isNew && firstState), ...settings }))
    put(folder, file, text);
  return folder;
}

/** An earlier session may have left links on the way, which are removed and never followed. It has ended by now. */
function put(folder: string, file: string, text: string): void {
  const [name = '', ...rest] = file.split('/');
  const next = path.join(folder, name);
  const isFolder = lstatSync(next, { throwIfNoEntry: false })?.isDirectory();
  if (rest.length === 0 || !isFolder) rmSync(next, { recursive: isFolder === true, force: true });
  if (rest.length === 0) return writeFileSync(next, text, { flag: 'wx' });
  if (!isFolder) mkdirSync(next);
  put(next, rest.join('/'), text);
}

/** Muster's own MCP server, and those of the owner's. */
export const serversOf = ({ tools, servers = [] }: SessionSetup) => [
  { name: 'muster', url: tools.url },
  ...servers.filter(({ name }) => name !== 'muster'),
];

/** Where a repository's instructions may be: from the top down to the working folder. */
export function foldersDownTo(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [] : [...foldersDownTo(parent), folder];
}

/** Reports each step of a plan once, when it is completed. Each call gives all completed steps. */
export function trackPlan(emit: Emit) {
  let done = new Set<string>();
  return (completed: readonly string[]) => {
    const before = done;
    done = new Set(completed);
    for (const text of done) if (!before.has(text)) emit({ type: 'step-done', text });
  };
}

/** Text by id, both of the engine's choosing, so the oldest goes when there is too much. */
export const boundedMap = () =>
  new LRUCache<string, string>({
    maxSize: 1 << 18,
    sizeCalculation: (text, id) => text.length + id.length + 64,
  });

const MAX_TOOL_LINE = 300;

/** Counts the tool calls that are running, and shows each as one line. */
export function trackTools(emit: Emit) {
  const running = boundedMap();
  const report = () => emit({ type: 'commands', running: running.size });
  return {
    started(id: string, title: string) {
      if (running.has(id)) return;
      const line = title.trim().replace(/\n.*/s, ' …');
      // A secret that was cut in two could not be masked, so a long line ends at a space.
      const text = line.length > MAX_TOOL_LINE ? line.slice(0, MAX_TOOL_LINE).replace(/\S*$/, '…') : line;
      emit({ type: 'activity', activity: { kind: 'tool', text } });
      running.set(id, '');
      report();
    },
    ended(id: string) {
      if (running.delete(id)) report();
    },
    endAll() {
      if (running.size === 0) return;
      running.clear();
      report();
    },
  };
}
