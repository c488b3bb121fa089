import { builtFile } from '../system/installation.ts';
import { acpCli } from './acp/acp.ts';
import { cliEngine } from './cli.ts';
import type { Engine, Owner } from './engine.ts';
import { locateProgram, type Program, readOnly } from './install.ts';

/** Muster's own stand-in for a coding engine. It needs no model and no key. */
export function scriptedEngine(owner: Owner): Engine {
  function locate(): Program {
    const node = locateProgram(process.execPath, [], owner);
    // The bundle needs nothing beside it, and under this name it is a module without a package.json.
    const bundle = readOnly(builtFile('scripted-agent.js'), '/opt/muster/scripted-agent.mjs');
    return { command: node.command, args: [bundle.target], mounts: [...node.mounts, bundle] };
  }
  return cliEngine(acpCli('scripted', locate), owner);
}
