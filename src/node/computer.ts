import { homedir } from 'node:os';
import type { Owner } from '../engines/engine.ts';
import { proveSandbox } from '../sandbox/prove.ts';
import type { Home } from '../system/home.ts';
import { createEngineShelf, type ShelfOptions } from './engine-shelf.ts';
import { createKeys } from './keys.ts';
import { createReach } from './reach/reach.ts';
import { createToolShelf } from './reach/tool-shelf.ts';
import type { Settings } from './settings.ts';
import { openLedger } from './spending.ts';
import type { NodeStatus } from './status.ts';

export type Survey = Pick<NodeStatus, 'sandbox' | 'engines' | 'profiles' | 'tools' | 'warnings'>;

export interface ComputerOptions {
  scratchDir: string;
  /** Where engines and their sign-ins are looked for. The default is this user's own. */
  owner?: Owner;
  onProgress?: (line: string) => void;
  onEngineLost?: ShelfOptions['onLost'];
}

/** What this computer has to work with: a proven sandbox, engines and tools. */
export async function openComputer(home: Home, settings: Settings, options: ComputerOptions) {
  const { scratchDir, onProgress, owner = { env: { ...process.env }, home: homedir() } } = options;
  const proof = await proveSandbox({ scratchDir, onProgress, hidden: [home.root] });
  const sandbox = proof.holds ? proof.sandbox : null;
  const keys = createKeys(home);
  const shelf = createEngineShelf({ home, owner, sandbox, keys, onLost: options.onEngineLost });
  const site = { home, owner, sandbox, scratchDir };
  const toolShelf = createToolShelf(site, settings);
  const reach = createReach(site, settings, { keys, toolShelf, engineSecrets: () => shelf.secrets() });
  shelf.stock(settings);

  /** Why it can take no work at all. */
  function unable(): string | null {
    if (!proof.holds) return `${proof.cause} \`muster doctor\` on that computer says how to mend it.`;
    if (shelf.isDetecting()) return 'It is still looking for its engines.';
    if (shelf.profiles().length > 0) return null;
    const why = shelf
      .engines()
      .filter(({ state }) => state !== 'not-installed')
      .map(({ name, state, detail }) => `${name}: ${detail ?? state}`);
    return `It has no usable engine. ${why.join(' ') || '`muster doctor` on that computer says how to install one.'}`;
  }

  function survey({ defaultProfile }: Settings): Survey {
    const profiles = shelf.profiles().map(({ name }) => name);
    const lacksDefault = defaultProfile !== null && profiles.length > 0 && !profiles.includes(defaultProfile);
    const tools = toolShelf.tried();
    return {
      sandbox: proof.holds ? { holds: true } : proof,
      engines: shelf.engines().map(({ usable: _, ...engine }) => engine),
      profiles,
      tools: tools.filter(({ found }) => found).map(({ found: _, ...tool }) => tool),
      warnings: [
        ...(lacksDefault
          ? [`The default profile ${defaultProfile} cannot be used, so ${String(profiles[0])} stands in.`]
          : []),
        ...tools
          .filter(({ on, found }) => on && !found)
          .map(({ name, detail }) => `The tool ${name} is switched on, but not offered. ${detail}`),
      ],
    };
  }

  return {
    sandbox,
    shelf,
    keys,
    ledger: openLedger(home),
    unable,
    survey,
    /** After a change of settings. */
    stock(changed: Settings): void {
      for (const part of [shelf, toolShelf, reach]) part.stock(changed);
    },
    /** Detects whatever is due. */
    async detect(): Promise<void> {
      await Promise.all([shelf.detect(), toolShelf.detect()]);
    },
    /** Those that are advertised. */
    tools: (): string[] => toolShelf.offered(),
    toolShelf,
    /** Opens a sandbox with all that the owner allows a project. */
    furnish: reach.furnish,
    /** Those among the allowed variables and files, for masking. */
    secrets: reach.secrets,
    trimCaches: reach.trimCaches,
    close: async () => sandbox?.close(),
  };
}

export type Computer = Awaited<ReturnType<typeof openComputer>>;
