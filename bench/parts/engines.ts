import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { CLIS } from '../../src/engines/catalogue.ts';
import { cliEngine } from '../../src/engines/cli.ts';
import type { Engine } from '../../src/engines/engine.ts';
import { STATE_MOUNT } from '../../src/engines/session.ts';
import { serveTools } from '../../src/node/tools.ts';
import type { ConfinedSpawn } from '../../src/system/confined.ts';
import { enginePaths } from '../../test/support/engine-paths.ts';
import { startMockModel } from '../../test/support/mock-model.ts';
import { type Figure, median, type Part, sample } from '../figures.ts';
import { startMuster, withTasks } from '../muster.ts';

const MODELS = {
  claude: 'claude-sonnet-5-5',
  codex: 'gpt-5.5',
  gemini: 'gemini-2.5-pro',
  opencode: 'a-local-model',
};

/** Starts the engine's own command as a plain child process, with nothing of the sandbox. */
const unconfined =
  (home: string, proxy: string): ConfinedSpawn =>
  ({ command, args, env = {}, mounts = [], cwd }) => {
    const state = mounts.find(({ target }) => target === STATE_MOUNT)?.source ?? '';
    const here = (text: string) => text.replaceAll(STATE_MOUNT, state);
    const own = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, here(value)]));
    const child = spawn(command, args.map(here), {
      cwd,
      env: { PATH: '/usr/bin:/bin', HOME: home, HTTPS_PROXY: proxy, NO_PROXY: '127.0.0.1', ...own },
      detached: true,
    });
    const exited = once(child, 'exit').then(() => ({ code: null }));
    const kill = () => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-Number(child.pid), 'SIGKILL');
    };
    return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, exited, kill };
  };

/**
 * From a mention with no project to the engine's first request for its model. Against the same command with
 * the same arguments, started directly: no hub, no bus and no sandbox. The two take turns.
 */
export const engines: Part = async (scratch, { samples }) => {
  const model = await startMockModel();
  const muster = await startMuster(scratch, 'owner');
  const { owner } = muster;
  const tools = serveTools('token', { milestone() {} });
  let current: Engine | undefined;
  const serve: RequestListener = (request, response) => {
    if (request.url === '/mcp') tools(request, response);
    else
      current?.serveModel?.(Object.assign(request, { url: request.url?.slice('/model'.length) }), response);
  };
  const server = createServer(serve);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function untilAsked(work: () => Promise<unknown>): Promise<number> {
    let asked = NaN;
    model.rescript(() => ((asked = performance.now()), '{}'));
    const start = performance.now();
    await work();
    if (Number.isNaN(asked)) throw new Error('The engine never asked its model.');
    return asked - start;
  }

  async function direct(engine: Engine, name: string, home: string): Promise<void> {
    current = engine;
    await new Promise<void>((resolve) => {
      const session = engine.start({
        spawn: unconfined(home, origin),
        origin,
        cwd: home,
        hasFiles: false,
        stateDir: path.join(home, 'state'),
        model: name,
        guide: 'Answer.',
        tools: { url: `${origin}/mcp`, token: 'token', names: ['milestone'] },
        onEvent: ({ type }) => void (['idle', 'failed'].includes(type) && session.close().then(resolve)),
      });
      session.send({ id: 'brief', text: 'go' });
    });
  }

  const figures: Figure[] = [];
  try {
    mkdirSync(path.join(owner.userHome, '.local/bin'), { recursive: true });
    for (const cli of CLIS) {
      const name = cli.name as keyof typeof MODELS;
      symlinkSync(enginePaths[name], path.join(owner.userHome, '.local/bin', name));
      await owner.json(
        'node',
        'profile',
        'add',
        `my-${name}`,
        name,
        '--url',
        model.url,
        '--model',
        MODELS[name],
      );
      const options = { model: MODELS[name], endpoint: { api: cli.apis[0], url: model.url } };
      const engine = cliEngine(cli, { home: owner.userHome, env: owner.env }, options);
      const pairs = await withTasks(muster, (run) =>
        sample(Math.ceil(samples / 10), async () => {
          const home = mkdtempSync(path.join(scratch.dir, 'direct-'));
          const own = await untilAsked(() => direct(engine, MODELS[name], home));
          return { own, whole: await untilAsked(() => run(`@agent [@my-${name}] go`)) };
        }),
      );
      const against = { name: 'its own start', value: median(pairs.map(({ own }) => own)) };
      const value = median(pairs.map(({ own, whole }) => whole - own));
      figures.push({ name: `added to the start of ${cli.title}`, value, unit: 'ms', against });
    }
  } finally {
    server.close().closeAllConnections();
    await model.close();
  }
  return figures;
};
