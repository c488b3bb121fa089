import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Contents by path, relative to a folder. */
export type Files = Record<string, string | Buffer>;

function run(cwd: string, program: string, args: string[]): string {
  return execFileSync(program, args, {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
    env: {
      PATH: process.env.PATH,
      LC_ALL: 'C',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CONFIG_GLOBAL: '/dev/null',
      // A commit would otherwise start a second git, to look for work that is never there.
      GIT_CONFIG_PARAMETERS: "'maintenance.auto=false'",
      GIT_AUTHOR_NAME: 'member',
      GIT_AUTHOR_EMAIL: 'member@example.com',
      GIT_COMMITTER_NAME: 'member',
      GIT_COMMITTER_EMAIL: 'member@example.com',
    },
  }).trim();
}

/** Runs git with none of this machine's configuration, and gives what it printed. */
export const git = (cwd: string, ...args: string[]): string => run(cwd, 'git', args);

/** A shell starts git for half of what it costs a test's own process. */
const shell = (cwd: string, script: string, ...args: string[]) =>
  run(cwd, 'sh', ['-ec', script, 'sh', ...args]);

/** With no template, there are no sample hooks to copy and delete. */
const INIT = 'git init --quiet --template= --initial-branch=main';
const COMMIT = 'git add --all; git commit --quiet --allow-empty --message "$1"';

export function writeFiles(dir: string, files: Files): string {
  mkdirSync(dir, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    writeFileSync(path.join(dir, name), content);
  }
  return dir;
}

/** Writes the files, commits everything, and gives the commit's id. */
export function commitFiles(repository: string, files: Files, message = 'Change files'): string {
  return shell(writeFiles(repository, files), `${COMMIT}; git rev-parse HEAD`, message);
}

/** Makes `dir` a repository on `main`, with one commit of the files. With no files it has no commit. */
export function createRepository(dir: string, files: Files = { 'README.md': 'A project\n' }): string {
  shell(writeFiles(dir, files), Object.keys(files).length > 0 ? `${INIT}; ${COMMIT}` : INIT, 'Begin');
  mkdirSync(path.join(dir, '.git/hooks'), { recursive: true });
  return dir;
}

/** Makes `dir` a bare repository that is the `origin` of `repository`, and pushes `main` to it. */
export function createRemote(repository: string, dir: string): string {
  const push = 'if [ "$(git branch --list main)" ]; then git push --quiet -u origin main; fi';
  shell(repository, `${INIT} --bare "$1"; git remote add origin "$1"; ${push}`, dir);
  mkdirSync(path.join(dir, 'hooks'), { recursive: true });
  appendFileSync(path.join(dir, 'config'), '[receive]\nautogc = false\n');
  return dir;
}
