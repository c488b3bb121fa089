import { type Mount, sourceOf } from '../../system/confined.ts';
import { contains } from '../layout.ts';

const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Puts sources in place of targets, wherever a path is a whole value: by itself, after `name=`, as a string
 * in JSON, or in a variable's list. Prose and scripts stay as they are, since a source may need quoting there.
 */
export function translator(mounts: readonly Mount[]) {
  function file(text: string): string {
    const depth = (side: 'source' | 'target') =>
      Math.max(0, ...mounts.map((mount) => (contains(mount[side], text) ? mount[side].length : 0)));
    // A caller may have found the source already, and a source may lie under a target.
    return depth('source') > depth('target') ? text : sourceOf(mounts, text);
  }

  function inJson(literal: string): string {
    const text = JSON.parse(literal) as string;
    return file(text) === text ? literal : JSON.stringify(file(text));
  }

  const value = (text: string): string => (isJson(text) ? text.replaceAll(JSON_STRING, inJson) : file(text));

  return {
    file,
    argument(text: string): string {
      const name = /^[\w.-]+=/.exec(text)?.[0] ?? '';
      return name + value(text.slice(name.length));
    },
    variable(name: string, text: string): string {
      return /(PATH|DIRS|DIRECTORIES)$/.test(name) ? text.split(':').map(file).join(':') : value(text);
    },
  };
}
