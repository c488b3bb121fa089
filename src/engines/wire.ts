import type { ConfinedProcess } from '../system/confined.ts';
import { linesOf } from '../system/lines.ts';

const MAX_BUFFERED_MIB = 32;
const MAX_BUFFERED_BYTES = MAX_BUFFERED_MIB * 1024 * 1024;
const STDERR_TAIL = 2000;
const HANDSHAKE_SECONDS = 15;

/** JSON lines to and from an engine's process, in bounded memory. */
export interface Wire {
  /** Read no faster than they are asked for. Ends with a throw that says why the engine went. */
  messages: AsyncGenerator<unknown, never>;
  write(message: unknown): void;
  close(): Promise<void>;
}

export function openWire(process: ConfinedProcess): Wire {
  let stderr = '';
  process.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_TAIL)));
  // A broken pipe means that the engine went, which `messages` reports.
  process.stdin.on('error', () => {});

  async function* messages(): AsyncGenerator<unknown, never> {
    for await (const line of linesOf(process.stdout, 'The engine', MAX_BUFFERED_MIB)) {
      const message = parseLine(line);
      if (message !== undefined) yield message;
    }
    const { code } = await process.exited;
    const how = code === null ? 'was killed or could not start' : `exited with code ${code}`;
    throw new Error(`The engine ${how}. ${stderr.trim()}`.trim());
  }

  return {
    messages: messages(),
    write(message) {
      if (process.stdin.writableLength <= MAX_BUFFERED_BYTES)
        process.stdin.write(`${JSON.stringify(message)}\n`);
      else process.stdout.destroy(new Error(`The engine left ${MAX_BUFFERED_MIB} MiB of its input unread.`));
    },
    async close() {
      process.kill();
      process.stdout.destroy();
      await process.exited;
    },
  };
}

/** For a probe that needs no network. */
export const OFFLINE = { HTTP_PROXY: '', http_proxy: '', HTTPS_PROXY: '', https_proxy: '' };

/** Runs a handshake under a time limit, and ends the process whatever comes of it. */
export async function probe<Outcome>(process: ConfinedProcess, handshake: (wire: Wire) => Promise<Outcome>) {
  const wire = openWire(process);
  const silence = new Error(`The engine did not answer within ${HANDSHAKE_SECONDS} s.`);
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>(
    (_, reject) => (timer = setTimeout(reject, HANDSHAKE_SECONDS * 1000, silence)),
  );
  try {
    return await Promise.race([handshake(wire), late]);
  } finally {
    clearTimeout(timer);
    await wire.close();
  }
}

/** Engines and their launchers also print banners and warnings, which are skipped. */
function parseLine(line: string): unknown {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
