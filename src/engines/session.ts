import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import type { EngineFailure } from '../protocol/session.ts';
import type { ConfinedCommand } from '../system/confined.ts';
import type { EngineSession, SessionEvent, SessionSetup } from './engine.ts';
import { failureOf } from './failure.ts';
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
  /** The files, by name, that this folder starts with. */
  firstState?: Record<string, string>;
  command(): ConfinedCommand;
  converse(wire: Wire, emit: Emit): Conversation;
}

/** What all drivers share: one process, its state folder, at most one failure, and silence after the end. */
export function runSession(setup: SessionSetup, driver: Driver): EngineSession {
  let over = false;
  let wire: Wire | undefined;
  let conversation: Conversation;
  const emit: Emit = (event) => {
    if (!over) setup.onEvent(event);
  };
  const close = async () => {
    over = true;
    await wire?.close();
  };
  const fail = (failure: EngineFailure) => {
    if (over) return;
    void close();
    setup.onEvent({ type: 'failed', failure });
  };

  try {
    const command = driver.command();
    const source = prepareState(setup.stateDir, driver);
    const mounts = [...(command.mounts ?? []), { source, target: STATE_MOUNT, writable: true }];
    wire = openWire(setup.spawn({ ...command, mounts, cwd: setup.cwd }));
    conversation = driver.converse(wire, emit);
  } catch (error) {
    conversation = { send() {}, running: Promise.reject(error) };
  }
  conversation.running.catch((error: unknown) => fail(failureOf(error)));

  return {
    send(input) {
      if (!over) conversation.send(input);
    },
    close,
  };
}

/** Only a subfolder is mounted, and the node writes to it only while it is new, so it meets no planted link. */
function prepareState(stateDir: string, { kind, firstState = {} }: Driver): string {
  const folder = path.join(stateDir, kind);
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) {
    for (const [name, text] of Object.entries(firstState)) writeFileSync(path.join(folder, name), text);
  }
  return folder;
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
