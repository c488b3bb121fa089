import fs from 'node:fs';
import path from 'node:path';
import type { Mount } from '../system/confined.ts';

/** One piece of a session's file system, with the bubblewrap arguments that put it at `target`. */
export interface Layer {
  target: string;
  args: string[];
  /** It is left out where a mount already shows the folder around it. */
  yields?: boolean;
}

export const contains = (folder: string, file: string): boolean =>
  file === folder || file.startsWith(folder === '/' ? folder : `${folder}/`);

export const bind = ({ source, target, writable }: Mount): Layer => ({
  target,
  args: [writable ? '--bind' : '--ro-bind', source, target],
});

export const emptyFolder = (target: string): Layer => ({ target, args: ['--tmpfs', target] });

/** Outer layers go first, or they would cover the inner ones. Of two at one place the later wins. */
export const stack = (layers: readonly Layer[]): string[] =>
  layers.toSorted((a, b) => a.target.length - b.target.length).flatMap(({ args }) => args);

function refuseLinks(folder: string, relative: string): void {
  let current = folder;
  for (const name of relative.split('/').filter(Boolean)) {
    current = path.join(current, name);
    if (fs.lstatSync(current, { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new Error(`${current} is a link, which the sandbox does not follow. Put a real folder there.`);
    }
  }
}

function refuseHidden(source: string, hidden: readonly string[]): void {
  const real = fs.realpathSync.native(source);
  const secret = hidden.find((file) => contains(real, file));
  if (secret)
    throw new Error(`${source} would show ${secret}, which no session may see. Choose a narrower folder.`);
}

function normalise(mount: Mount): Mount {
  const relative = [mount.source, mount.target].find((file) => !path.isAbsolute(file));
  if (relative !== undefined) throw new Error(`A mount needs absolute paths, and "${relative}" is not one.`);
  return { ...mount, source: path.resolve(mount.source), target: path.resolve(mount.target) };
}

/** The folder as it is on this computer, as a toolchain is shown. */
export const showsAsItIs = ({ source, target, writable }: Mount): boolean => !writable && source === target;

/** A program inside a toolchain needs no mount of its own, which could not be made where a link is. */
function withoutNeedless(mounts: readonly Mount[]): Mount[] {
  const byTarget = new Map(mounts.map((mount) => [mount.target, mount]));
  return mounts.filter(({ source, target, writable }) => {
    const outer = [...parents(target)].map((folder) => byTarget.get(folder)).find(Boolean);
    if (writable || !outer || !showsAsItIs(outer) || !fs.existsSync(target)) return true;
    return fs.realpathSync.native(target) !== source;
  });
}

/**
 * Bubblewrap follows links while it mounts, with the owner's rights. So a mount that comes from
 * a writable one, or lands in any other, must not lead through a link that a session may have left.
 */
export function mountLayers(given: readonly Mount[], hidden: readonly string[]): Layer[] {
  const mounts = withoutNeedless(given.map(normalise));
  const bySource = new Set(mounts.filter(({ writable }) => writable).map(({ source }) => source));
  const byTarget = new Map(mounts.map(({ source, target }) => [target, source]));
  for (const { source, target } of mounts) {
    for (const folder of parents(source)) {
      if (bySource.has(folder)) refuseLinks(folder, path.relative(folder, source));
    }
    for (const folder of parents(target)) {
      const outer = byTarget.get(folder);
      if (outer) refuseLinks(outer, path.relative(folder, target));
    }
    refuseHidden(source, hidden);
  }
  return mounts.map(bind);
}

function* parents(file: string): Generator<string> {
  for (let folder = file; folder !== '/';) yield (folder = path.dirname(folder));
}
