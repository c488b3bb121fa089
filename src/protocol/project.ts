import { z } from 'zod';
import { AgentId, ProjectTag, ToolName } from './ids.ts';
import { LIMITS } from './limits.ts';
import { Prose } from './prose.ts';

const line = (what: string, most: number) =>
  z
    .string()
    .trim()
    .min(1, `${what} cannot be empty.`)
    .max(most, `${what} has at most ${most} characters.`)
    .regex(/^\P{Cc}*$/u, `${what} is one line, without control characters.`);

const Dirs = z
  .array(line('A folder', 1024))
  .max(LIMITS.foldersPerProject, `A project has at most ${LIMITS.foldersPerProject} folders of each kind.`);

const RepositoryUrl = line('A repository URL', 1024)
  .regex(
    /^(https:\/\/|ssh:\/\/|[\w.]+@)\w\S+$/i,
    'A repository URL is https://host/path, ssh://host/path or user@host:path.',
  )
  .refine(
    (url) => !/^(https:\/\/|ssh:\/\/[^/@]*:)[^/]*@/i.test(url),
    'Leave the credentials out of the repository URL: each computer uses its own.',
  );

const Branch = line('A base branch', 200).regex(
  /^(?![-/])(?!.*(\.\.|\/\/|@\{))[^\s~^:?*[\\]+(?<![./])$/,
  'This is not a name that git allows for a branch.',
);

/** Where a project's files are. With `repo`, the folders are relative to that repository. */
export const Folders = z.object({
  dirs: Dirs,
  readDirs: Dirs,
  repo: RepositoryUrl.nullable(),
  base: Branch.nullable(),
});
export type Folders = z.infer<typeof Folders>;

/** What a task takes from its project when it starts, apart from the instructions. */
export const ProjectSetup = Folders.extend({
  tag: ProjectTag,
  setup: line('A set-up command', 1024).nullable(),
  check: line('A check command', 1024).nullable(),
  needs: z.array(ToolName).max(20),
  /** Logins on the forge whose comments a watcher acts on, although they have no write access. */
  bots: z.array(line("A review bot's login", 100)).max(20),
});
export type ProjectSetup = z.infer<typeof ProjectSetup>;

export const Role = z.object({ role: z.enum(['preferred', 'allowed', 'blocked']), deploy: z.boolean() });
export type Role = z.infer<typeof Role>;

export const USUAL_ROLE: Role = { role: 'allowed', deploy: false };

export const Project = ProjectSetup.extend({ prefix: Prose, suffix: Prose, roles: z.record(AgentId, Role) });
export type Project = z.infer<typeof Project>;

export const hasFolders = ({ dirs, readDirs, repo }: Folders): boolean =>
  repo !== null || dirs.length + readDirs.length > 0;
