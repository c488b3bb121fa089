import { fetchProse, stowProse } from '../../bus/blobs.ts';
import type { Inspection } from '../../forges/forge.ts';
import type { Duty, DutyOutcome } from '../../protocol/duty.ts';
import type { Case } from '../../protocol/tagged.ts';
import { readBrief, runSession } from '../session.ts';
import { WorkspaceError } from '../workspaces/workspace.ts';
import { collectWork } from '../wrap-up.ts';
import { atCommit, reportChange, type WorkAt } from './at-commit.ts';
import { forgeReader, patiently, permitted } from './forge-use.ts';
import { FIX_GUIDE, fixText, type Troubles } from './prompts.ts';
import type { Watching } from './watching.ts';

type Fix = Case<Duty, 'fix'>;

const MOST_LOGS = 5;

async function troublesOf({ hold, workspace }: WorkAt, duty: Fix, inspection: Inspection): Promise<Troubles> {
  const merged = duty.conflict ? await workspace.mergeBase() : { conflicts: [], outside: [] };
  if (merged.outside.length > 0) {
    throw new WorkspaceError(
      `The branch conflicts with its base outside this project's folders, in ${merged.outside.slice(0, 10).join(', ')}. Merge the base into it yourself, then retry.`,
    );
  }
  const logs = await Promise.all(
    inspection.failed
      .slice(0, MOST_LOGS)
      .map(async (check) => ({ name: check.name, log: await check.log() })),
  );
  if (duty.checkLog !== null)
    logs.push({
      name: String(hold.grant().project?.check),
      log: await fetchProse(hold.chunks, duty.checkLog),
    });
  return {
    logs,
    conflicts: merged.conflicts,
    requestedChanges:
      duty.requestedChanges === null ? null : await fetchProse(hold.chunks, duty.requestedChanges),
    feedback: inspection.feedback.filter(({ id }) => duty.feedback.includes(id)),
  };
}

/** Has a session mend the branch, and pushes what it did. Gives the session's account of it. */
async function mend(
  work: WorkAt,
  { markOutdated }: Watching,
  number: number,
  duty: Fix,
  inspection: Inspection,
): Promise<string> {
  const { hold, state, reporter, workspace, signal } = work;
  const troubles = await troublesOf(work, duty, inspection);
  await runSession(work, {
    guide: [FIX_GUIDE],
    tools: { read_forge: forgeReader(work) },
    steeringFrom: duty.repliesFrom,
    opening: async () => ({
      text: reporter.safe(fixText((await readBrief(work)).brief, troubles), Infinity),
    }),
  });
  state.commits = 0;
  const { tip, commits } = await collectWork(work, workspace);
  if (tip === null || commits.length === 0) return state.result ?? '';

  await reporter.flush();
  await hold.permit({ pushes: tip, duty: number }, signal);
  const landing = await workspace.land();
  if (landing?.refused) throw new WorkspaceError(landing.note ?? 'The fix could not be pushed.');
  markOutdated(duty.commit);
  await reportChange({ ...work, commit: tip });
  return state.result ?? '';
}

export async function fix(
  work: Watching['work'],
  watching: Watching,
  number: number,
  duty: Fix,
): Promise<DutyOutcome> {
  const { forge, pull, inspect } = watching;
  const { hold } = work;
  const look = () => patiently(work, inspect);

  async function attempt({ head, ...rest }: Inspection): Promise<string | null> {
    if (duty.pushed.includes(head)) return `The fix is ${head}.`;
    if (head !== duty.commit || rest.state !== 'open') return null;
    try {
      return await atCommit(work, pull, duty.commit, (at) =>
        mend(at, watching, number, duty, { head, ...rest }),
      );
    } catch (error) {
      // A push is refused when somebody else has pushed first, which may be an earlier watcher, late.
      const now = error instanceof WorkspaceError ? await look() : null;
      if (!now || (now.head === duty.commit && now.state === 'open')) throw error;
      return attempt(now);
    }
  }

  const result = await attempt(await look());
  if (result === null) return { type: 'overtaken' };
  if (duty.feedback.length > 0) {
    const text = `The agent \`${work.shop.agent()}\` has acted on the comments.\n\n${result}`;
    await permitted(work, () => forge.comment(pull, `fix-${String(duty.feedback[0])}`, text), {
      duty: number,
    });
  }
  return { type: 'fixed', text: await stowProse(hold.chunks, hold.part, result) };
}
