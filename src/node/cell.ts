import type { RequestListener } from 'node:http';
import type { Mount } from '../system/confined.ts';
import { hostAdvice } from './reach/allowances.ts';
import type { FurnishedCell } from './reach/reach.ts';
import type { Work } from './work.ts';

const REFUSALS_LOGGED = 20;

interface Furnishing {
  serve?: RequestListener;
  mounts?: readonly Mount[];
}

/** The sandbox of one piece of work: its workspace, and all that the owner allows it. */
export async function openCell(work: Work, furnishing: Furnishing = {}): Promise<FurnishedCell> {
  const { shop, hold, file, state, reporter, workspace, signal } = work;
  const { channel, project, role, checkpoint } = hold.grant();
  const name = project && { channel, tag: project.tag };
  const isTask = role === 'lead' || role === 'share';
  const refused = new Set<string>();
  const cell = await shop.computer.furnish({
    ...furnishing,
    project: name,
    place:
      workspace && state.folders
        ? {
            workspace,
            folders: state.folders,
            jobDir: file.dir,
            hasSetup: Boolean(project?.setup),
            isTask,
            mayBeBase: role === 'lead' && !checkpoint,
          }
        : null,
    token: reporter.token,
    signal,
    onRefused(target, reason) {
      if (refused.size >= REFUSALS_LOGGED || refused.has(target)) return;
      refused.add(target);
      const advice = name && hostAdvice(name, target, reason);
      const mend = advice ? `. To allow it: ${advice}` : '';
      shop.log(state.task, `The session was kept from ${target}: ${reason}${mend}`);
    },
  });
  if (!state.session) for (const note of cell.notes) reporter.note(note);
  return cell;
}
