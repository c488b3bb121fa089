// The journal of engines and deploy commands. It is kept outside Muster, on one clock, and can hold them in mid-work.

import { once } from 'node:events';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { builtFile } from '../system/installation.ts';

/** Node cuts a longer one short without a word. */
const LONGEST_SOCKET_PATH = 107;

/**
 * `part` is a job's name. A share, a `fix` and a `review` have a suffix after a dot. For a deploy command it
 * is the channel and the target.
 */
export type Testimony = { part: string; session: string } & (
  | { type: 'prompt'; heard: string[]; commit?: string; task?: string }
  | { type: 'midway' }
  | { type: 'answer'; answer: string }
);

/** One process of the engine, or of the deploy command. */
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
  /** What a review or a deploy found checked out. */
  commit?: string;
  /** Only a deploy command is told this. */
  task?: string;
}

export function createWitness() {
  const runs: EngineRun[] = [];
  const deploys: EngineRun[] = [];
  const servers: Server[] = [];
  const lines = new Map<Socket, EngineRun | null>();
  const holds = new Map<string, number>();
  const waiting = new Map<EngineRun, () => void>();
  const heldOn = (part: string) => [...waiting.keys()].filter((run) => run.part === part);

  function letGo(run: EngineRun): void {
    waiting.get(run)?.();
    waiting.delete(run);
  }

  return {
    runs,
    deploys,
    /** The engines that wait in the middle of this part, oldest first. */
    heldOn,
    letGo,

    /** Ends this computer's deploy commands, and what would record their outcome. */
    hangUpOn(computer: string): void {
      for (const [socket, run] of lines) if (run?.task && run.computer === computer) socket.destroy();
    },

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

    /** Installs the engine in this computer's folder, and gives the commands that testify. */
    async attend(computer: string, folder: string) {
      const server = createServer((socket) => {
        let run: EngineRun | undefined;
        const goOn = () => void socket.write('\n');
        lines.set(socket, null);
        socket.on('close', () => {
          lines.delete(socket);
          if (!run) return;
          run.to = Date.now();
          waiting.delete(run);
        });
        createInterface(socket)
          .on('error', () => {})
          .on('line', (line) => {
            const [said, at] = [JSON.parse(line) as Testimony, Date.now()];
            const { part, session } = said;
            if (!run) {
              const { commit, task } = said.type === 'prompt' ? said : {};
              run = { computer, part, session, from: at, to: null, heard: [], answers: [], commit, task };
              (task ? deploys : runs).push(run);
              lines.set(socket, run);
            }
            if (said.type === 'prompt') run.heard.push(...said.heard.map((text) => ({ at, text })));
            if (said.type === 'answer') run.answers.push({ at, text: said.answer });
            if (said.type === 'midway' && holds.get(part)) waiting.set(run, goOn);
            else goOn();
          });
      });
      servers.push(server);
      // A session sees all of its engine's package, and so the socket.
      const dir = path.join(folder, 'node_modules', 'engine');
      mkdirSync(dir, { recursive: true });
      writeFileSync(path.join(dir, 'package.json'), '{}');
      const address = path.join(dir, 'socket');
      if (Buffer.byteLength(address) > LONGEST_SOCKET_PATH)
        throw new Error(`${address} is too long for a socket. Name a shorter folder in TMPDIR.`);
      await once(server.listen(address), 'listening');
      const engine = path.join(dir, 'engine.mjs');
      copyFileSync(builtFile('chaos-engine.js'), engine);
      return { engine, deploy: [process.execPath, builtFile('chaos-deploy.js'), address] };
    },

    close(): void {
      for (const server of servers) server.close();
      for (const socket of lines.keys()) socket.destroy();
    },
  };
}
