import type { Denial } from '../../node/reach/denials.ts';
import { type TrialStep, tryProject } from '../../node/reach/trial.ts';
import { readSettings } from '../../node/settings.ts';
import type { Answer, Context } from '../command.ts';
import { findProject } from '../project-lookup.ts';
import { section, table, tell } from '../terminal.ts';

const SHOWN_LINES = 30;

export const verdictOf = ({ name, passed, ending, reused }: TrialStep): string =>
  `The ${name} command ${passed ? `passed${reused ? ', with the dependencies of an earlier one' : ''}` : ending}.`;

function stepLines(step: TrialStep): string[] {
  const end = step.passed ? [] : step.output.split('\n').slice(-SHOWN_LINES);
  return [verdictOf(step), ...end.filter(Boolean).map((line) => `  ${line}`)];
}

const denialLines = (title: string, denied: Denial[]) =>
  section(
    title,
    table(
      denied.map(({ what, command }) => [what, command ?? 'best left denied']),
      '  ',
    ),
  );

export async function test({ home }: Context, channel: string, tag: string): Promise<Answer> {
  const project = await findProject(home, { channel, tag });
  // An interrupted run clears its workspace away.
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort(new Error('Stopped.')));
  const settings = readSettings(home);
  const trial = await tryProject({ home, settings, channel, project, signal: stop.signal, onProgress: tell });
  const { passed, steps, denied, notes } = trial;
  const idle = `The workspace opens, and there is no command to run. Set one: muster project set ${channel} ${tag} --check COMMAND`;
  return {
    value: trial,
    lines: [
      ...notes,
      ...(steps.length > 0 ? steps.flatMap(stepLines) : [idle]),
      ...denialLines(
        'Denied, and what allows it',
        denied.filter(({ certain }) => certain),
      ),
      ...denialLines(
        'Named in the output and out of reach, and what allows it',
        denied.filter(({ certain }) => !certain),
      ),
    ],
    failure: passed ? undefined : `[${tag}] does not pass on this computer.`,
  };
}
