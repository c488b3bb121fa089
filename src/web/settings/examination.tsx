import { CircleCheck, CircleX, LoaderCircle, TriangleAlert } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { ExaminationInput, ExaminationName } from '../../protocol/node-actions.ts';
import type { Examination } from '../../protocol/node-page.ts';
import { Dialog } from '../forms/dialog.tsx';
import type { Closable } from '../forms/form.tsx';
import { SCROLLS } from '../ui/keys.ts';
import { Problem } from '../ui/problem.tsx';
import { Prose } from '../ui/prose.tsx';
import { call } from './calls.ts';

const MARKS = {
  ok: { tone: 'good', Icon: CircleCheck, label: 'Fine' },
  warning: { tone: 'warn', Icon: TriangleAlert, label: 'Warning' },
  problem: { tone: 'bad', Icon: CircleX, label: 'Problem' },
};

interface Props<Name extends ExaminationName> extends Closable {
  title: string;
  name: Name;
  input: ExaminationInput<Name>;
  verdicts: { passed: string; failed: string };
}

/** Runs while it is open: closing it stops the examination. */
export function Examine<Name extends ExaminationName>({
  title,
  name,
  input,
  verdicts,
  onClose,
}: Props<Name>) {
  const [outcome, setOutcome] = useState<Examination | Error>();
  const start = useEffectEvent((signal: AbortSignal) =>
    call<Examination>(`/examinations/${name}`, input, signal).then(setOutcome, setOutcome),
  );
  useEffect(() => {
    const leaving = new AbortController();
    void start(leaving.signal);
    return () => leaving.abort();
  }, []);
  const report = outcome instanceof Error ? undefined : outcome;
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="form-fields" {...SCROLLS}>
        {!outcome && (
          <p className="faint">
            <LoaderCircle className="spin" /> Running. It spends no tokens.
          </p>
        )}
        {outcome instanceof Error && <Problem text={outcome.message} />}
        {report && (
          <ul className="findings" aria-label="Findings">
            {report.findings.map((finding, index) => (
              <Finding key={index} {...finding} />
            ))}
          </ul>
        )}
      </div>
      <footer className="form-footer">
        <output className="form-status">
          {report && (
            <span data-tone={report.passed ? 'good' : 'bad'}>
              {verdicts[report.passed ? 'passed' : 'failed']}
            </span>
          )}
        </output>
        <button type="button" className="button" onClick={onClose}>
          {outcome ? 'Done' : 'Stop'}
        </button>
      </footer>
    </Dialog>
  );
}

function Finding({ step, state, text, mend, output }: Examination['findings'][number]) {
  const { tone, Icon, label } = MARKS[state];
  return (
    <li>
      <span data-tone={tone}>
        <Icon aria-label={label} />
      </span>
      <div className="plain">
        <p>
          {step && <b>{step}: </b>}
          <Prose text={text} />
        </p>
        {mend && (
          <p className="faint">
            <Prose text={mend} />
          </p>
        )}
        {output && <pre className="panel-text">{output}</pre>}
      </div>
    </li>
  );
}
