import type { Folder, Folders } from './folders.ts';
import { within } from './paths.ts';

/** A task that writes a folder could also swap what another reads from inside it. */
function disturbs(writer: Folder, other: Folder): boolean {
  return writer.writable && within(writer.path, other.path) && (other.writable || other.path !== writer.path);
}

/** Keeps each folder that is worked on in place to one task at a time. */
export function createLocks() {
  const held = new Map<string, Folder[]>();
  return {
    /** Takes a task's folders, or gives the reason why not. */
    take(task: string, { plain, repositories }: Folders): string | null {
      const checkouts = repositories.filter(({ cloned }) => !cloned);
      const wanted = [...plain, ...checkouts.map(({ root }) => ({ path: `${root}/.git`, writable: false }))];
      for (const [holder, folders] of held) {
        if (holder === task) continue;
        const busy = folders.find((theirs) =>
          wanted.some((ours) => disturbs(theirs, ours) || disturbs(ours, theirs)),
        );
        if (busy)
          return `Another task is using ${busy.path}, and a folder without git takes one task at a time.`;
      }
      held.set(task, wanted);
      return null;
    },
    free: (task: string): void => void held.delete(task),
  };
}
