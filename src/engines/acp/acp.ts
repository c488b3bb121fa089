import type { ConfinedSpawn } from '../../system/confined.ts';
import type { Detection, Engine, Owner } from '../engine.ts';
import { detectionOf } from '../failure.ts';
import { locateProgram, type Program } from '../install.ts';
import { runSession, STATE_MOUNT } from '../session.ts';
import { probe, type Wire } from '../wire.ts';
import { connect, rethrow } from './connection.ts';
import { converse } from './conversation.ts';

export interface AcpDefinition {
  name: string;
  command: string;
  args: readonly string[];
}

/** Any program that speaks the Agent Client Protocol on its standard input and output. */
export const acpEngine = ({ name, command, args }: AcpDefinition, owner: Owner): Engine =>
  acpEngineOf(name, () => locateProgram(command, args, owner));

export function acpEngineOf(name: string, locate: () => Program): Engine {
  const detect = async (spawn: ConfinedSpawn) => probe(spawn(locate()), handshake);
  return {
    name,
    detect: (spawn) => detect(spawn).catch(rethrow).catch(detectionOf),
    start: (setup) =>
      runSession(setup, () => ({
        kind: 'acp',
        // An agent keeps its sessions somewhere in its home, so the whole home is kept for a resume.
        command: { ...locate(), env: { HOME: STATE_MOUNT, MUSTER_HAS_FILES: String(setup.hasFiles) } },
        converse: (wire, emit) => converse(setup, wire, emit),
      })),
  };
}

async function handshake(wire: Wire): Promise<Detection> {
  const { agent } = await connect(wire, () => {});
  // Only here does an agent say that it is not signed in.
  await agent.request('session/new', { cwd: '/tmp', mcpServers: [] });
  return { state: 'ready' };
}
