// API keys, forge tokens and deploy secrets. A file lists them, so that the keychain is asked only for what it has.

import { randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { z } from 'zod';
import type { Home } from '../system/home.ts';
import { readJson, writeJson } from '../system/json-file.ts';
import { takeLock } from '../system/lock.ts';
import { askKeychain } from './keychain.ts';
import { realSecrets } from './masking.ts';
import { SecretName } from './settings.ts';

/** A program's environment takes 128 KiB for one variable. */
export const MAX_KEY_BYTES = 64 * 1024;
const READ_TIMEOUT_MS = 10_000;
/** Whoever changes a key is there to unlock the keychain. */
const CHANGE_TIMEOUT_MS = 120_000;

/** `version` is new with each value. `value` is there if the owner chose the file. */
const Entries = z.array(z.object({ name: z.string(), version: z.string(), value: z.string().optional() }));
type Entry = z.infer<typeof Entries>[number];

export interface Keys {
  /** Null if it is not set. Throws if the keychain has it, and does not give it. */
  get(name: string): Promise<string | null>;
  set(name: string, value: string, options?: { file?: boolean }): Promise<void>;
  /** False if it was not set. */
  remove(name: string): Promise<boolean>;
  list(): Promise<{ name: string; place: 'keychain' | 'file' }[]>;
  /** The values read so far, for masking. Those too short to tell from ordinary text are left out. */
  known(): string[];
  /** Reads all values. Never rejects, and gives up on a keychain that prompts. */
  load(): Promise<void>;
}

/** A variable's name as it is, or the host and port of an address. */
export function keyName(typed: string): string {
  const variable = SecretName.safeParse(typed);
  if (variable.success) return variable.data;
  const text = typed.trim().toLowerCase();
  if (/^([a-z\d][a-z\d.-]*|\[[\da-f:]+\])(:\d+)?\/?$/.test(text)) return text.replace(/\/$/, '');
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return new URL(text).host;
  // What was typed is not repeated, since it may be the key itself.
  throw new Error(
    "A key's name is a forge's host, such as github.com, or a variable's, such as DEPLOY_TOKEN.",
  );
}

function checkValue(value: string): void {
  if (!value.trim()) throw new Error('The key is empty. Give it on standard input.');
  if (value.includes('\0')) throw new Error('The key is not UTF-8 text. Encode it first, as with base64.');
  if (Buffer.byteLength(value) > MAX_KEY_BYTES)
    throw new Error(`The key is over the limit of ${MAX_KEY_BYTES / 1024} KiB.`);
}

const failing =
  (what: string, advice: string) =>
  (cause: Error): never => {
    throw new Error(`The system keychain ${what}: ${cause.message}.\n${advice}`, { cause });
  };

/** Keys that are kept apart: their file, their label in the keychain, and the command that sets one. */
interface Keyring {
  file: string;
  label: string;
  command: (name: string) => string;
}

export function createKeys(
  home: Home,
  env: NodeJS.ProcessEnv = process.env,
  { file, label, command }: Keyring = {
    file: home.node.keys,
    label: 'Muster',
    command: (name) => `muster node key set ${name}`,
  },
): Keys {
  /** By version. Earlier values stay, since they may still be valid. */
  const values = new Map<string, string>();
  const entries = () => Entries.parse(readJson(file) ?? []);
  const service = () => `${label} (${realpathSync(home.root)})`;

  async function read(wanted: readonly Entry[]): Promise<void> {
    for (const { version, value } of wanted) if (value) values.set(version, value);
    const missing = wanted.filter(({ version }) => !values.has(version));
    if (missing.length === 0) return;
    const answers = await askKeychain(
      missing.map(({ name }) => ['getPassword', service(), name]),
      env,
      READ_TIMEOUT_MS,
    );
    for (const [index, { version }] of missing.entries()) {
      const answer = answers[index];
      if (typeof answer === 'string') values.set(version, answer);
    }
  }

  /** Puts what `make` gives in the place of a name's entry, and gives the one before. */
  async function change(name: string, make: (before?: Entry) => Promise<Entry | null>) {
    const lock = await takeLock(`${file}.lock`, 30_000);
    if (!lock) throw new Error("Another command is changing this computer's keys. Try again.");
    try {
      const all = entries();
      const before = all.find((entry) => entry.name === name);
      const after = await make(before);
      await writeJson(file, [...all.filter((entry) => entry !== before), ...(after ? [after] : [])]);
      return before;
    } finally {
      lock.release();
    }
  }

  async function takeOutOfKeychain(entry?: Entry): Promise<void> {
    if (entry && !entry.value)
      await askKeychain([['deletePassword', service(), entry.name]], env, CHANGE_TIMEOUT_MS);
  }

  return {
    async get(typed) {
      const name = keyName(typed);
      const entry = entries().find((each) => each.name === name);
      if (!entry) return null;
      const advice = `Unlock it, or run \`${command(name)}\` again. With --file it needs no keychain.`;
      const fail = failing(`did not give ${name}`, advice);
      await read([entry]).catch(fail);
      return values.get(entry.version) ?? fail(new Error('it is locked, or no longer has it'));
    },
    async set(typed, value, options = {}) {
      const name = keyName(typed);
      checkValue(value);
      const version = randomUUID();
      await change(name, async (before) => {
        if (options.file) {
          // The file is also the way out for a key in a keychain that cannot be reached any more.
          await takeOutOfKeychain(before).catch(() => {});
          return { name, version, value };
        }
        const advice = `To keep it in a file that only you can read, run \`${command(name)} --file\`.`;
        await askKeychain([['setPassword', service(), name, value]], env, CHANGE_TIMEOUT_MS).catch(
          failing('cannot be used', advice),
        );
        return { name, version };
      });
      values.set(version, value);
    },
    async remove(typed) {
      const name = keyName(typed);
      const before = await change(name, async () => null);
      const advice = `Muster no longer uses it. Delete it there by hand, under "${service()}".`;
      await takeOutOfKeychain(before).catch(failing(`may still have ${name}`, advice));
      return before !== undefined;
    },
    list: async () => entries().map(({ name, value }) => ({ name, place: value ? 'file' : 'keychain' })),
    known: () => realSecrets([...new Set(values.values())]),
    async load() {
      try {
        await read(entries());
      } catch {
        // `get` says why, to whatever needs the key.
      }
    },
  };
}
