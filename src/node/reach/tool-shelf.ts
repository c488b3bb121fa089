import { HOUR, MINUTE, SECOND } from '../../protocol/limits.ts';
import { type KnownTool, TOOL_NAMES } from '../../protocol/tools.ts';
import { oneLine } from '../../rules/shorten.ts';
import { coalesce } from '../../system/coalesce.ts';
import type { ProjectName } from '../reach-settings.ts';
import type { Settings } from '../settings.ts';
import { openOutfitted, placesAt, type Site } from './outfit.ts';
import { runScript } from './script.ts';
import { TOOLS } from './tool-list.ts';
import { type Candidate, candidatesFor, toolOutfit } from './tool-search.ts';
import { hasDocker, isOn } from './tool-switches.ts';

const TIMEOUT = 45 * SECOND;
/** A tool is run again after this long, and at once when its files have changed. */
const RUN_AGAIN = { working: 10 * MINUTE, failing: MINUTE, off: HOUR };
/** Nothing waits for the tools that are switched off, so they are looked for at leisure. */
const LOOK_AT_OTHERS = 30 * SECOND;

export interface ToolState {
  name: KnownTool;
  on: boolean;
  found: boolean;
  /** Its version, or why it was not found. */
  detail: string;
}

interface Trial {
  working: Candidate | null;
  detail: string;
  /** It was made to do real work, as a tool that is switched on is. */
  thorough: boolean;
  circumstances: string;
  due: number;
}

/** The tools of this computer, as found by running them in the sandbox. */
export function createToolShelf(site: Site, first: Settings) {
  let settings = first;
  let othersDue = Date.now() + LOOK_AT_OTHERS;
  const trials = new Map<KnownTool, Trial>();
  const outfitOf = (name: KnownTool, candidate: Candidate) =>
    toolOutfit(name, candidate, { owner: site.owner, grants: settings, places: placesAt(site) });

  /** Gives its version, or throws. Docker's engine is not touched until its owner has agreed. */
  async function run(name: KnownTool, candidate: Candidate, thorough: boolean): Promise<string> {
    const { version, proof } = TOOLS[name];
    const cell = await openOutfitted(site, [
      outfitOf(name, thorough ? candidate : { ...candidate, socket: undefined }),
    ]);
    const script = thorough ? `${version} && { ${proof}; } >/dev/null` : version;
    const { code, output, errors } = await runScript(cell, script, { timeout: TIMEOUT }).finally(() =>
      cell.close(),
    );
    if (code === 0) return oneLine(output.trim().split('\n')[0] ?? '', 200);
    const why = errors.trim().split('\n').at(-1) || (code === null ? 'it did not finish' : 'it made nothing');
    throw new Error(`${candidate.program} does not work in the sandbox: ${oneLine(why, 300)}`);
  }

  async function firstWorking(name: KnownTool, candidates: readonly Candidate[], thorough: boolean) {
    let failure: string | undefined;
    for (const candidate of candidates) {
      try {
        return { working: candidate, detail: await run(name, candidate, thorough) };
      } catch (error) {
        failure ??= (error as Error).message;
      }
    }
    return { working: null, detail: failure ?? '' };
  }

  const lookers = new Map(
    TOOL_NAMES.map((name) => [
      name,
      coalesce(async () => {
        const thorough = isOn(settings, name);
        const found = candidatesFor(name, site.owner);
        const circumstances = JSON.stringify([
          found,
          thorough,
          settings.roots.filter(({ readOnly }) => readOnly),
        ]);
        const last = trials.get(name);
        if (last?.circumstances === circumstances && last.due > Date.now()) return;
        const outcome =
          typeof found === 'string'
            ? { working: null, detail: found }
            : await firstWorking(name, found, thorough);
        const due = Date.now() + RUN_AGAIN[!thorough ? 'off' : outcome.working ? 'working' : 'failing'];
        trials.set(name, { ...outcome, thorough, circumstances, due });
      }),
    ]),
  );
  const look = (names: readonly KnownTool[]) => Promise.all(names.map(async (name) => lookers.get(name)?.()));

  function working(name: KnownTool): Candidate | null {
    const trial = trials.get(name);
    return isOn(settings, name) && trial?.thorough ? trial.working : null;
  }

  return {
    stock: (changed: Settings) => void (settings = changed),

    /** Settles once those that are switched on are known. */
    detect(): Promise<unknown> {
      if (othersDue <= Date.now()) {
        othersDue = Date.now() + LOOK_AT_OTHERS;
        look(TOOL_NAMES.filter((name) => !isOn(settings, name))).catch(() => {});
      }
      return look(TOOL_NAMES.filter((name) => isOn(settings, name)));
    },
    detectAll: (names: readonly KnownTool[] = TOOL_NAMES) => look(names),

    /** Those that have been looked for so far. */
    tried: (): ToolState[] =>
      TOOL_NAMES.flatMap((name) => {
        const trial = trials.get(name);
        return trial
          ? [{ name, on: isOn(settings, name), found: trial.working !== null, detail: trial.detail }]
          : [];
      }),

    offered: (): KnownTool[] => TOOL_NAMES.filter(working),

    /** Those that a session of this project gets. */
    given: (project: ProjectName | null) =>
      TOOL_NAMES.flatMap((name) => {
        const candidate = working(name);
        if (!candidate || (name === 'docker' && !(project && hasDocker(settings, project)))) return [];
        // What has just gone cannot be mounted, and would keep the whole session from starting.
        const now = candidatesFor(name, site.owner);
        const current =
          typeof now === 'string' ? undefined : now.find(({ program }) => program === candidate.program);
        return current ? [{ name, outfit: outfitOf(name, current), guide: TOOLS[name].guide }] : [];
      }),
  };
}

export type ToolShelf = ReturnType<typeof createToolShelf>;
