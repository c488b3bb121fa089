import fs from 'node:fs';
import path from 'node:path';
import { type Mount, sourceOf } from '../../system/confined.ts';
import { contains, mountLayers } from '../layout.ts';
import type { Access, Area } from './profile.ts';

const real = (file: string): string => fs.realpathSync.native(file);
const inside = (folder: string, files: readonly string[]): string[] =>
  files.filter((file) => file !== folder && contains(folder, file));

/** The links that are followed on the way to an existing file, each in its real folder. */
export function linksTo(file: string): string[] {
  if (file === '/') return [];
  const folder = path.dirname(file);
  const here = path.join(real(folder), path.basename(file));
  const next = fs.lstatSync(here).isSymbolicLink() && path.resolve(real(folder), fs.readlinkSync(here));
  return [...linksTo(folder), ...(next ? [here, ...linksTo(next)] : [])];
}

const leadsTo = (file: string, source: string): boolean => fs.existsSync(file) && real(file) === source;

/** Mounts as Seatbelt can give them: `source` is real, and is where the program finds the mount. */
interface Arrangement {
  mounts: Mount[];
  /** Those whose target is a link to their source. A program may go by the name that it was started under. */
  linked: string[];
}

/**
 * Seatbelt moves nothing. So a mount that lands in another must really lie there, unless it lands in
 * `home`: that is new and the node's own, so a link is put there.
 */
export function arrange(given: readonly Mount[], hidden: readonly string[], home: Mount): Arrangement {
  // For its refusals, which hold on every system.
  mountLayers(given, hidden);
  const byTarget = new Map(given.map((mount) => [path.resolve(mount.target), mount]));
  const mounts = [home];
  const linked: string[] = [];
  for (const [target, mount] of [...byTarget].toSorted(([a], [b]) => a.length - b.length)) {
    const source = real(mount.source);
    const outer = mounts.findLast((other) => contains(other.target, target));
    const place = sourceOf(mounts, target);
    if (fs.statSync(source).isSocket())
      throw new Error(`${source} is a socket, which macOS gives to no session.`);
    if (leadsTo(target, source)) {
      if (target !== source) linked.push(target);
    } else if (outer === home && target !== home.target) {
      fs.mkdirSync(path.dirname(place), { recursive: true });
      fs.symlinkSync(source, place);
    } else if (outer && outer !== home && !leadsTo(place, source)) {
      throw new Error(
        `${mount.source} cannot be shown at ${target}: macOS cannot put one folder into another.`,
      );
    }
    mounts.push({ source, target, writable: mount.writable });
  }
  return { mounts, linked };
}

/** The system's `programs` without what is `hidden` among them, and the mounts. */
export function areasFor(
  programs: readonly string[],
  hidden: readonly string[],
  mounts: readonly Mount[],
): Pick<Access, 'readable' | 'writable'> {
  const sources = (writable: boolean) => [
    ...new Set(mounts.filter((mount) => mount.writable === writable).map(({ source }) => source)),
  ];
  const areas = (files: readonly string[], gaps: readonly string[]): Area[] =>
    files.map((file) => ({ path: file, except: inside(file, gaps) }));
  return {
    readable: [...areas(programs, hidden), ...areas([...sources(false), ...sources(true)], [])],
    writable: areas(sources(true), sources(false)),
  };
}
