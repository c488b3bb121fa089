import type { Forge, Inspection } from '../../forges/forge.ts';
import type { Sight } from '../../protocol/duty.ts';
import { MINUTE, SECOND } from '../../protocol/limits.ts';
import type { Pull } from '../../protocol/pull.ts';
import { shorten } from '../../rules/shorten.ts';
import type { Work } from '../work.ts';
import { patiently } from './forge-use.ts';
import { postVerdict } from './review.ts';

/** The pause between looks starts again at `least` after each change, and grows while there is none. */
export const PAUSE = { least: SECOND, whileChecksRun: 10 * SECOND, most: MINUTE, growth: 1.5 };
/** A forge can go on showing the old head for a moment after a push. */
const FORGE_LAG = MINUTE;

export type Watching = ReturnType<typeof startWatching>;

/** Looks at a pull request, quickly while checks run and slowly when idle, and reports what has changed. */
export function startWatching(work: Work, forge: Forge, pull: Pull) {
  const { shop, hold, reporter, signal } = work;
  const inspect = () => forge.inspect(pull, hold.grant().project?.bots ?? []);
  const dutyNumber = () => hold.grant().duty?.number ?? 0;
  let outdated = { head: '', until: 0 };
  /** The last duty that was reported as over. A look from before that says nothing about what follows it. */
  let over = -1;

  function sightOf({ state, head, mergedAs, closedBecause, checks, conflict, ...found }: Inspection): Sight {
    const { handled } = hold.grant();
    return {
      state,
      head,
      mergedAs,
      closedBecause: closedBecause && shorten(closedBecause, 1000),
      checks,
      conflict,
      failed: [...new Set(found.failed.map(({ name }) => reporter.safe(name, 200)))].sort().slice(0, 20),
      feedback: found.feedback
        .map(({ id }) => id)
        .filter((id) => !handled.includes(id))
        .slice(0, 50),
      policy: shop.settings().pullRequests,
    };
  }

  async function poll(): Promise<never> {
    let [reported, posted, pause] = ['', '', PAUSE.least];
    for (;;) {
      signal.throwIfAborted();
      const { verdict, duty } = hold.grant();
      const number = dutyNumber();
      if (verdict && posted !== JSON.stringify(verdict)) await postVerdict(work, forge, pull, verdict);
      posted = JSON.stringify(verdict);

      const sight = sightOf(await patiently(work, inspect));
      const lags = sight.state === 'open' && sight.head === outdated.head && Date.now() < outdated.until;
      const isAwaited = duty?.duty.type === 'wait' && duty.duty.for === 'sight';
      if (
        number === dutyNumber() &&
        number > over &&
        !lags &&
        (isAwaited || JSON.stringify(sight) !== reported)
      ) {
        [reported, pause] = [JSON.stringify(sight), PAUSE.least];
        reporter.add({ type: 'observed', sight });
        await reporter.flush();
      }

      const expectsChange = lags || hold.grant().duty?.duty.type === 'wait';
      const end =
        Date.now() +
        (pause = Math.min(pause * PAUSE.growth, expectsChange ? PAUSE.whileChecksRun : PAUSE.most));
      const asksForLook = ({ duty: next } = hold.grant()) =>
        next?.number !== number && next?.duty.type === 'wait' && next.duty.for === 'sight';
      while (Date.now() < end && !signal.aborted && !asksForLook())
        await hold.nextChange(signal, end - Date.now());
    }
  }

  return {
    work,
    forge,
    pull,
    inspect,
    poll,
    markOutdated: (head: string) => void (outdated = { head, until: Date.now() + FORGE_LAG }),
    markOver: (number: number) => void (over = number),
  };
}
