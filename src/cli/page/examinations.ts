// `muster doctor` and `muster project test`, for the settings page.

import { tryProject } from '../../node/reach/trial.ts';
import { readSettings } from '../../node/settings.ts';
import type { ExaminationInput, ExaminationName } from '../../protocol/node-actions.ts';
import type { Examination } from '../../protocol/node-page.ts';
import type { Home } from '../../system/home.ts';
import { verdictOf } from '../commands/project-test.ts';
import { examine } from '../doctor/examine.ts';
import { isClear } from '../doctor/finding.ts';
import { findProject } from '../project-lookup.ts';

type Examinations = {
  [Name in ExaminationName]: (input: ExaminationInput<Name>, signal: AbortSignal) => Promise<Examination>;
};

const finding = (
  state: Examination['findings'][number]['state'],
  text: string,
  mend: string | null = null,
) => ({ state, text, mend });

export const createExaminations = (home: Home): Examinations => ({
  async doctor() {
    const { findings } = await examine(home);
    return { passed: isClear(findings), findings };
  },

  async testProject({ channel, tag }, signal) {
    const project = await findProject(home, { channel, tag });
    const request = { home, settings: readSettings(home), channel, project, signal, onProgress() {} };
    const { passed, steps, denied, notes } = await tryProject(request);
    const findings = [
      finding('ok', `The workspace opens${steps.length > 0 ? '' : ', and there is no command to run'}.`),
      ...notes.map((note) => finding('warning', note)),
      ...steps.map((step) => ({
        ...finding(step.passed ? 'ok' : 'problem', verdictOf(step)),
        output: step.passed ? undefined : step.output,
      })),
      ...denied.map(({ what, certain, command }) =>
        finding(
          'warning',
          `${certain ? 'Denied' : 'Named in the output, and out of reach'}: ${what}`,
          command ? `What allows it: \`${command}\`` : 'It is best left denied.',
        ),
      ),
    ];
    return { passed, findings };
  },
});
