import { builtFile } from '../system/installation.ts';
import { acpEngineOf } from './acp/acp.ts';
import type { Engine, Owner } from './engine.ts';
import { locateProgram, readOnly } from './install.ts';

/** Muster's own stand-in for a coding engine. It needs no model and no key. */
export const scriptedEngine = (owner: Owner): Engine =>
  acpEngineOf('scripted', () => {
    const node = locateProgram(process.execPath, [], owner);
    // The bundle needs nothing beside it, and under this name it is a module without a package.json.
    const bundle = readOnly(builtFile('scripted-agent.js'), '/opt/muster/scripted-agent.mjs');
    return { command: node.command, args: [bundle.target], mounts: [...node.mounts, bundle] };
  });
