import path from 'node:path';
import { z } from 'zod';
import type { SessionSetup } from '../engine.ts';
import { EngineError } from '../failure.ts';
import { foldersDownTo, serversOf } from '../session.ts';
import { Declined, type Rpc } from './rpc.ts';

/** Codex's own limit for one file. */
const MAX_INSTRUCTIONS = 32 * 1024;

async function instructionsIn(rpc: Rpc, folder: string): Promise<string[]> {
  for (const name of ['AGENTS.override.md', 'AGENTS.md']) {
    const file = path.join(folder, name);
    // Codex reads it, inside the sandbox, so a link leads to nothing that the session could not read.
    const answer = await rpc.request('fs/readFile', { path: file }).catch(() => undefined);
    const { data } = z.object({ dataBase64: z.string() }).safeParse(answer);
    const text = Buffer.from(data?.dataBase64 ?? '', 'base64').toString('utf8', 0, MAX_INSTRUCTIONS);
    if (text.trim()) return [`The repository's instructions in ${file}:\n\n${text}`];
  }
  return [];
}

/** Codex leaves AGENTS.md out together with the repository's settings, and does not list MCP tools. */
async function guideFor(rpc: Rpc, setup: SessionSetup): Promise<string> {
  const folders = setup.hasFiles ? foldersDownTo(setup.cwd) : [];
  const instructions = await Promise.all(folders.map((folder) => instructionsIn(rpc, folder)));
  const tools = setup.tools.names.map((name) => `mcp__muster__${name}`).join(', ');
  const servers = serversOf(setup).map(({ name }) => name);
  const listing = `Your MCP servers are: ${servers.join(', ')}. Muster's tools are: ${tools}.`;
  return [setup.guide, listing, ...instructions.flat()].join('\n\n');
}

const Skills = z.object({ data: z.array(z.object({ skills: z.array(z.object({ path: z.string() })) })) });

/** `$name` in a message calls a repository's skill, as a slash command would. */
async function skillsOff(rpc: Rpc, { cwd, hasFiles }: SessionSetup) {
  if (!hasFiles) return undefined;
  const { data } = Skills.parse(await rpc.request('skills/list', { cwds: [cwd] }));
  return {
    'skills.config': data.flatMap(({ skills }) => skills.map((skill) => ({ ...skill, enabled: false }))),
  };
}

/** Starts or resumes the session's thread, and gives its id. */
export async function openThread(rpc: Rpc, setup: SessionSetup, model?: string): Promise<string> {
  const { cwd, hasFiles, resume: threadId } = setup;
  const [guide, config] = await Promise.all([guideFor(rpc, setup), skillsOff(rpc, setup)]);
  // The sandbox is the guard. Without files, Codex's own keeps its one remaining tool from writing.
  const sandbox = hasFiles ? 'danger-full-access' : 'read-only';
  const place = { cwd, model, config, approvalPolicy: 'never', sandbox, developerInstructions: guide };
  if (!threadId) {
    const started = await rpc.request('thread/start', { ...place, ...(!hasFiles && { environments: [] }) });
    return z.object({ thread: z.object({ id: z.string() }) }).parse(started).thread.id;
  }
  await rpc.request('thread/resume', { ...place, threadId, excludeTurns: true }).catch((error: unknown) => {
    throw error instanceof Declined ? new EngineError('no-session', error.message) : error;
  });
  // A resumed thread keeps its old instructions.
  const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text: guide }] }];
  await rpc.request('thread/inject_items', { threadId, items });
  return threadId;
}
