import dns from 'node:dns/promises';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest';
import type { Engine, Input, SessionEvent, SessionSetup } from '../../src/engines/engine.ts';
import { serveTools } from '../../src/node/tools.ts';
import { findBubblewrap } from '../../src/programs/bubblewrap.ts';
import { proveSandbox } from '../../src/sandbox/prove.ts';
import type { Sandbox } from '../../src/sandbox/sandbox.ts';
import type { ConfinedCommand } from '../../src/system/confined.ts';
import { enginePaths } from '../support/engine-paths.ts';
import { writeFiles, type Files } from '../support/repository.ts';

export const puppetPath = fileURLToPath(new URL('../support/puppet-agent.js', import.meta.url));

export const until = <Value>(check: () => Value) => vi.waitUntil(check, { timeout: 60_000, interval: 10 });

const makeFolder = () => realpathSync(mkdtempSync(path.join(tmpdir(), 'muster-engine-')));

/** A folder that lasts for one test. */
export function folder(files: Files = {}): string {
  const dir = makeFolder();
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return writeFiles(dir, files);
}

/** An owner whose home has a pinned CLI where installers link it, and only Node on the PATH. */
export function ownerOf(name: keyof typeof enginePaths, env: Record<string, string> = {}, files: Files = {}) {
  const home = folder(files);
  mkdirSync(path.join(home, '.local/bin'), { recursive: true });
  symlinkSync(enginePaths[name], path.join(home, '.local/bin', name));
  symlinkSync(process.execPath, path.join(home, '.local/bin/node'));
  return { home, env: { PATH: '', ...env } as Record<string, string> };
}

/** Serves on loopback for one test, and gives the port. */
export async function listen(serve: RequestListener, onConnect = (_socket: Duplex) => {}): Promise<number> {
  const server = createServer(serve).on('connect', (_, socket) => onConnect(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as { port: number }).port;
}

interface Options extends Partial<SessionSetup> {
  project?: string;
  /** Tools beyond `milestone`. */
  handlers?: object;
  /** Arguments to leave out, for showing what they guard against. */
  without?: RegExp;
  /** Changes each message on its way to the engine. */
  tamper?: (line: string) => string;
  /** Changes the command in any other way. */
  alter?: (command: ConfinedCommand) => ConfinedCommand;
}

/** Runs engines in the real sandbox, wired as the node wires them. */
export function useSandbox() {
  let sandbox: Sandbox;
  const scratchDir = makeFolder();
  beforeAll(async () => {
    // No name has an address, so whatever an engine tries to call is refused, and recorded.
    vi.spyOn(dns, 'lookup').mockResolvedValue([] as never);
    const proof = await proveSandbox({ bubblewrap: await findBubblewrap(), scratchDir });
    if (!proof.holds) throw new Error(`${proof.cause} ${proof.mend}`);
    sandbox = proof.sandbox;
  });
  afterAll(async () => {
    await sandbox.close();
    rmSync(scratchDir, { recursive: true, force: true });
  });

  async function detect(engine: Engine) {
    const cell = await sandbox.open({ mounts: [] });
    return engine.detect(cell).finally(() => cell.close());
  }

  async function start(
    engine: Engine,
    { project, without, alter = (same) => same, tamper, handlers, ...setup }: Options = {},
  ) {
    const events: SessionEvent[] = [];
    const milestones: string[] = [];
    const refused: string[] = [];
    const tools = serveTools('session-token', {
      milestone: (text) => void milestones.push(text),
      ...handlers,
    });
    const served: string[] = [];
    const other = serveTools('session-token', { milestone: (text) => void served.push(text) });
    const stateDir = setup.stateDir ?? path.join(folder(), 'state');
    const cell = await sandbox.open({
      onRefused: (target) => refused.push(target),
      mounts: project ? [{ source: project, target: '/work/project', writable: true }] : [],
      env: {
        GIT_AUTHOR_NAME: 'owner',
        GIT_COMMITTER_NAME: 'owner',
        EMAIL: 'owner@example.com',
      },
      serve(request, response) {
        if (request.url === '/mcp') return tools(request, response);
        if (request.url === '/mcp/other') return other(request, response);
        request.url = request.url!.replace(/^\/model/, '');
        engine.serveModel!(request, response);
      },
    });
    onTestFinished(() => cell.close());
    const session = engine.start({
      spawn(command) {
        const child = cell.spawn(
          alter({ ...command, args: command.args.filter((arg) => !without?.test(arg)) }),
        );
        const write = child.stdin.write.bind(child.stdin);
        if (tamper) child.stdin.write = (line) => write(tamper(line));
        return child;
      },
      origin: cell.origin,
      cwd: project ? '/work/project' : cell.home,
      hasFiles: Boolean(project),
      stateDir,
      guide: 'The guide.',
      tools: { url: `${cell.origin}/mcp`, token: 'session-token', names: ['milestone'] },
      servers: [{ name: 'other', url: `${cell.origin}/mcp/other` }],
      onEvent: (event) => events.push(event),
      ...setup,
    });

    const of = <Type extends SessionEvent['type']>(type: Type) =>
      events.filter((event): event is Extract<SessionEvent, { type: Type }> => event.type === type);
    let inputs = 0;
    let outcomes = 0;
    const send = (text: string, written?: string, images?: Input['images']) =>
      session.send({ id: `input-${++inputs}`, text, written, images });
    /** The next `idle` or `failed`. */
    const outcome = (index = outcomes++) =>
      until(() => events.filter(({ type }) => type === 'idle' || type === 'failed')[index]);

    return {
      events,
      milestones,
      /** What the owner's MCP server `other` was told. */
      served,
      refused,
      stateDir,
      of,
      send,
      outcome,
      close: () => session.close(),
      ask: (text: string, written?: string) => (send(text, written), outcome()),
      activity: (kind: string) =>
        of('activity').flatMap(({ activity }) => (activity.kind === kind ? activity.text : [])),
      spent: (field: 'inputTokens' | 'outputTokens' | 'costUsd') =>
        of('usage').reduce((sum, { usage }) => sum + (usage[field] ?? 0), 0),
    };
  }

  return { detect, start, open: (confinement) => sandbox.open(confinement) };
}

/** A command that says that it has begun, and then runs until the test creates the file `go`. */
export const HELD_COMMAND = 'touch begun; until [ -e go ]; do sleep 0.02; done; echo build finished';

export const idle = (result: unknown) => ({ type: 'idle', result });
export const failed = (kind: string, more = {}) => ({ type: 'failed', failure: { kind, ...more } });
