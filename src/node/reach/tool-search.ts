// Looks at files alone, so that it can be repeated often.

import { statSync } from 'node:fs';
import path from 'node:path';
import type { Owner } from '../../engines/engine.ts';
import { findCommand } from '../../engines/install.ts';
import type { KnownTool } from '../../protocol/tools.ts';
import { isProgram } from '../../sandbox/base.ts';
import { type Places, whyNeverToolchain } from '../workspaces/grants.ts';
import { expand, real, within } from '../workspaces/paths.ts';
import type { FolderGrants } from '../workspaces/workspace.ts';
import type { Outfit } from './outfit.ts';
import { TOOLS } from './tool-list.ts';
import { namesIn, toolchainOutfit } from './toolchains.ts';

const DOCKER_SOCKET = '/muster/docker.sock';

/** One installation of a tool. */
export interface Candidate {
  program: string;
  socket?: string;
  /** Changes when it is replaced. */
  stamp: string;
}

function dockerSocket({ env, home }: Owner): string | undefined {
  const usual = ['/var/run/docker.sock', '~/.docker/run/docker.sock', '~/.docker/desktop/docker.sock'];
  const rootless = env.XDG_RUNTIME_DIR ? [`${env.XDG_RUNTIME_DIR}/docker.sock`] : [];
  const named = env.DOCKER_HOST?.startsWith('unix://') ? [env.DOCKER_HOST.slice('unix://'.length)] : [];
  return (env.DOCKER_HOST ? named : [...rootless, ...usual])
    .flatMap((file) => real(expand(file, home)) ?? [])
    .find((file) => statSync(file, { throwIfNoEntry: false })?.isSocket());
}

function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${file} ${stats?.ino} ${stats?.mtimeMs}`;
}

/** Or why there is none. */
export function candidatesFor(name: KnownTool, owner: Owner): Candidate[] | string {
  const programs = TOOLS[name].commands.flatMap((command) => findCommand(command, owner) ?? []);
  if (programs.length === 0) return 'It is not installed.';
  if (name !== 'docker') return programs.map((program) => ({ program, stamp: stampOf(program) }));
  const socket = dockerSocket(owner);
  if (!socket)
    return "No Docker engine has a socket here. Start one, or name its socket in the node's DOCKER_HOST.";
  return programs.map((program) => ({ program, socket, stamp: stampOf(program) + stampOf(socket) }));
}

/** The least that a program needs to be seen with, short of a toolchain. */
function installOf(program: string, marker: RegExp | undefined, places: Places): string {
  const dir = path.dirname(program);
  const own =
    /^.*?\.app(?=\/)/.exec(program)?.[0] ?? (namesIn(dir).some((name) => marker?.test(name)) && dir);
  return own && !whyNeverToolchain(own, places) ? own : program;
}

/** What makes it work in a session. A tool that is part of a toolchain or a read-only grant brings those along. */
export function toolOutfit(
  name: KnownTool,
  { program, socket }: Candidate,
  { owner, grants, places }: { owner: Owner; grants: FolderGrants; places: Places },
): Outfit {
  const { name: command, flags = [], companions = [], marker, env } = TOOLS[name];
  const file = real(program) ?? program;
  const toolchains = isProgram(file) ? [] : toolchainOutfit(owner, grants, places).programs;
  const isInToolchain = toolchains.some(({ target }) => within(target, file));
  const beside = companions.flatMap((each) => real(path.join(path.dirname(file), each)) ?? []);
  const own = [installOf(file, marker, places), ...beside].filter((each) => !isProgram(each));
  return {
    programs: isInToolchain
      ? toolchains
      : own.map((each) => ({ source: each, target: each, writable: false })),
    mounts: socket ? [{ source: socket, target: DOCKER_SOCKET, writable: true }] : [],
    env: { ...env, ...(socket && { DOCKER_HOST: `unix://${DOCKER_SOCKET}` }) },
    launchers: {
      [command]: [file, ...flags],
      ...Object.fromEntries(beside.map((each) => [path.basename(each), [each]])),
    },
  };
}
