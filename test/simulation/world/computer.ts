// A computer that runs the real node from its shift down, on a disk, workspaces and an engine that are simulated.

import { Settings } from '../../../src/node/settings.ts';
import { startShift } from '../../../src/node/shift.ts';
import { SECOND } from '../../../src/protocol/limits.ts';
import { createBell } from '../../../src/system/bell.ts';
import type { Process } from './clock.ts';
import { type DeployFolder, deployCommands, endCommand, runCheck } from './commands.ts';
import { createEngine } from './engine.ts';
import { createForge } from './forge.ts';
import { dial } from './line.ts';
import type { Simulation } from './simulation.ts';
import { createWorkspaces, type Files } from './workspaces.ts';

const HOME = { root: '/muster', node: { sessions: '/muster/sessions', workspaces: '/muster/workspaces' } };

const FOLDERS = { plain: [], repositories: [{ root: '/site' }] };

export type Computer = ReturnType<typeof createComputer>;

function jobFiles({ clock, chance }: Simulation, disk: Map<string, string>) {
  function jobFile(_dir, state) {
    let removed = false;
    async function save() {
      const text = JSON.stringify(state);
      await clock.sleep(5);
      if (removed) disk.delete(state.part);
      else disk.set(state.part, text);
      await clock.sleep(chance.between(0, 3));
    }
    function remove() {
      removed = true;
      return save();
    }
    return { state, dir: state.part, save, remove };
  }
  return { jobFile, readJobFiles: (dir) => [...disk.values()].map((text) => jobFile(dir, JSON.parse(text))) };
}

function createShelf(sim: Simulation, engine, onReset: () => void) {
  let withdrawn = false;
  return {
    isDetecting: () => false,
    profiles: () => (withdrawn ? [] : [{ name: engine.name, engine }]),
    async withdraw() {
      const duration = sim.chance.span(SECOND, 30 * SECOND);
      withdrawn = true;
      setTimeout(() => {
        withdrawn = false;
        onReset();
      }, duration);
      return Date.now() + duration;
    },
  };
}

function runNode(sim: Simulation, computer: Computer, process: Process) {
  const { account, settings, disk } = computer;
  const run = { process, shift: undefined, slots: undefined, tools: new Map(), stopping: false };
  process.edges = {
    ...jobFiles(sim, disk.jobs),
    randomId: sim.chance.id,
    createNodeKey: () => ({ publicKey: '', seed: null }),
    dial: (options) => dial(sim, process, options),
    ...deployCommands(sim, computer, run),
    setTimeout: (duration, _value, { signal }) =>
      createBell()
        .next(duration, signal)
        .then(() => signal.throwIfAborted()),
    runCommand: ({ cwd }) => runCheck(sim, cwd),
    resolveFolders: async () => ({ usable: true, folders: FOLDERS }),
    attachmentsMount: () => ({}),
    keepTranscript: async () => {},
    takeTranscript: async () => null,
    pruneTranscripts: async () => {},
    sizeOf: async () => 0,
    createWorkspaces: () => createWorkspaces(sim, computer, run),
    createSlots: (limit, onFree, real) => (run.slots = real(limit, onFree)),
    serveTools: (token, handlers) => void run.tools.set(token, handlers),
  };
  const shelf = createShelf(sim, createEngine(sim, computer, run), () => void run.shift.refresh());
  const forge = createForge(sim, computer, run);
  run.shift = startShift({
    home: HOME,
    computer: {
      shelf,
      tools: () => [],
      ledger: { meter: () => () => {}, whyOverspent: () => null },
      sandbox: {},
      furnish: async ({ place }) => ({
        cwd: place?.workspace.cwd,
        home: '/home',
        origin: '',
        servers: [],
        guide: [],
        notes: [],
        close: async () => {},
      }),
      trimCaches: async () => {},
      unable: () => (shelf.profiles().length > 0 ? null : 'It has no usable engine.'),
    },
    client: { call: (route, input) => sim.callHub(process, account, route, input, 3 * SECOND) },
    forges: { forgeFor: async () => forge },
    keys: { load: async () => {}, get: async () => (sim.happens('secret missing') ? null : 'secret') },
    settings: () => settings,
    secrets: () => [],
    log: (task, text) => sim.trace(() => `${task ?? ''} ${text}`),
    onChange: () => sim.emit('node changed', run),
  });
  return run;
}

/** `identity` is `account/name`. `chosen` are its owner's settings. A second computer with the same one is a duplicate. */
export function createComputer(sim: Simulation, identity: string, chosen, label = identity) {
  const { clock, chance } = sim;
  const [account, name] = identity.split('/');
  let runs = 0;
  const computer = {
    identity,
    account,
    settings: Settings.parse({ name, driverId: name, serves: [sim.channel], ...chosen }),
    disk: {
      jobs: new Map<string, string>(),
      workspaces: new Map<string, Files>(),
      deploys: new Map<string, DeployFolder>(),
    },
    signedOut: false,
    /** Undefined while its node is not running. */
    run: undefined as ReturnType<typeof runNode> | undefined,

    start(): void {
      const process = { name: `${label}#${++runs}`, skew: chance.between(-3600, 3600) * SECOND };
      clock.after(0, process, () => (computer.run ??= runNode(sim, computer, process)));
    },
    kill(): void {
      const { run } = computer;
      if (!run) return;
      run.process.dead = true;
      computer.run = undefined;
      // The bus notices at once, unless the computer was out of its reach.
      if (!run.process.cutOff) computer.hangUp(run);
      sim.emit('killed', run);
    },
    /** Its deploy commands end too, and leave no outcome. */
    losePower(): void {
      computer.kill();
      for (const folder of computer.disk.deploys.values()) endCommand(sim, folder, { type: 'unknown' });
    },
    stop(): void {
      const { run } = computer;
      if (!run || run.stopping) return;
      run.stopping = true;
      clock.after(0, run.process, async () => {
        await run.shift.close('Its node was stopped.');
        computer.kill();
      });
    },
    hangUp: (run) => sim.lines.get(run.shift.link.boot)?.close(),
  };
  return computer;
}
