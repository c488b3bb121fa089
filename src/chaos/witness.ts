// The engines' journal. It is kept outside Muster, on one clock, and can hold an engine in mid-work.
import { once } from 'node:events';
import { copyFileSync, mkdirSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { builtFile } from '../system/installation.ts';

/** Node cuts a longer one short without a word. */
const LONGEST_SOCKET_PATH = 107;

/** `part` is a job's name, or for a share that name with a suffix after a dot. */
export type Testimony = { part: string; session: string } & (
  | { type: 'prompt'; heard: string[] }
  | { type: 'midway' }
  | { type: 'answer'; answer: string }
);

/** One process of the engine. */
export interface EngineRun {
  computer: string;
  part: string;
  session: string;
  from: number;
  /** Null while it lives. */
  to: number | null;
  /** Replies and the results of shares, as they came. */
  heard: { at: number; text: string }[];
  answers: { at: number; text: string }[];
}

export function createWitness() {
  const runs: EngineRun[] = [];
  const servers: Server[] = [];
  const holds = new Map<string, number>();
  const waiting = new Map<EngineRun, () => void>();
  const heldOn = (part: string) => [...waiting.keys()].filter((run) => run.part === part);

  function letGo(run: EngineRun): void {
    waiting.get(run)?.();
    waiting.delete(run);
  }

  return {
    runs,
    /** The engines that wait in the middle of this part, oldest first. */
    heldOn,
    letGo,

    /** Keeps every engine of a part from finishing its turn, until the result is called. */
    hold(part: string): () => void {
      let counted = 1;
      holds.set(part, (holds.get(part) ?? 0) + 1);
      return () => {
        holds.set(part, (holds.get(part) ?? 0) - counted);
        counted = 0;
        if (holds.get(part) === 0) heldOn(part).forEach(letGo);
      };
    },

    /** Fills a folder that this computer's sessions may read, and gives the engine's file in it. */
    async attend(computer: string, dir: string): Promise<string> {
      const server = createServer((socket) => {
        let run: EngineRun | undefined;
        const goOn = () => void socket.write('\n');
        socket.on('close', () => {
          if (!run) return;
          run.to = Date.now();
          waiting.delete(run);
        });
        createInterface(socket)
          .on('error', () => {})
          .on('line', (line) => {
            const [said, at] = [JSON.parse(line) as Testimony, Date.now()];
            const { part, session } = said;
            if (!run)
              runs.push((run = { computer, part, session, from: at, to: null, heard: [], answers: [] }));
            if (said.type === 'prompt') run.heard.push(...said.heard.map((text) => ({ at, text })));
            if (said.type === 'answer') run.answers.push({ at, text: said.answer });
            if (said.type === 'midway' && holds.get(part)) waiting.set(run, goOn);
            else goOn();
          });
      });
      servers.push(server);
      mkdirSync(dir, { recursive: true });
      const address = path.join(dir, 'socket');
      if (Buffer.byteLength(address) > LONGEST_SOCKET_PATH)
        throw new Error(`${address} is too long for a socket. Name a shorter folder in TMPDIR.`);
      await once(server.listen(address), 'listening');
      const engine = path.join(dir, 'engine.mjs');
      copyFileSync(builtFile('chaos-engine.js'), engine);
      return engine;
    },

    close: () => servers.forEach((server) => server.close()),
  };
}

export type Witness = ReturnType<typeof createWitness>;
