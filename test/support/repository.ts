import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Contents by path, relative to a folder. */
export type Files = Record<string, string | Buffer>;

/** Runs git with none of this machine's configuration, and gives what it printed. */
export function git(cwd: string, ...args: string[]): string {
  return execFileSync('git', args, {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
    env: {
      PATH: process.env.PATH,
      LC_ALL: 'C',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_AUTHOR_NAME: 'member',
      GIT_AUTHOR_EMAIL: 'member@example.com',
      GIT_COMMITTER_NAME: 'member',
      GIT_COMMITTER_EMAIL: 'member@example.com',
    },
  }).trim();
}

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
  writeFiles(repository, files);
  git(repository, 'add', '--all');
  git(repository, 'commit', '--quiet', '--allow-empty', '--message', message);
  return git(repository, 'rev-parse', 'HEAD');
}

/** Makes `dir` a repository on `main`, with one commit of the files. With no files it has no commit. */
export function createRepository(dir: string, files: Files = { 'README.md': 'A project\n' }): string {
  git(writeFiles(dir, {}), 'init', '--quiet', '--initial-branch=main');
  if (Object.keys(files).length > 0) commitFiles(dir, files, 'Begin');
  return dir;
}

/** Makes `dir` a bare repository that is the `origin` of `repository`, and pushes `main` to it. */
export function createRemote(repository: string, dir: string): string {
  git(writeFiles(dir, {}), 'init', '--quiet', '--bare', '--initial-branch=main');
  git(repository, 'remote', 'add', 'origin', dir);
  if (git(repository, 'branch', '--list', 'main')) git(repository, 'push', '--quiet', '-u', 'origin', 'main');
  return dir;
}
