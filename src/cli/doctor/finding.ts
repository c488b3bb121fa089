import { type Line, styled, table } from '../terminal.ts';

export interface Finding {
  step:
    | 'sign-in'
    | 'hub'
    | 'node'
    | 'sandbox'
    | 'engines'
    | 'channel'
    | 'serving'
    | 'roster'
    | 'project'
    | 'approval'
    | 'task'
    | 'schedule'
    | 'parked';
  /** A problem keeps all work away. A warning leaves a way for some. */
  state: 'ok' | 'warning' | 'problem';
  text: string;
  mend: string | null;
}

const finding =
  (state: Finding['state']) =>
  (step: Finding['step'], text: string, mend: string | null = null): Finding => ({ step, state, text, mend });

export const ok = finding('ok');
export const warning = finding('warning');
export const problem = finding('problem');

export const isClear = (findings: Finding[]): boolean => findings.every(({ state }) => state !== 'problem');

/** The findings of several ways for work to come. While one is clear, the others' problems are warnings. */
export function anyOf(ways: Finding[][]): Finding[] {
  if (!ways.some(isClear)) return ways.flat();
  return ways.flat().map((found) => (found.state === 'problem' ? { ...found, state: 'warning' } : found));
}

const MARKS = { ok: styled('green', '✓'), warning: styled('yellow', '!'), problem: styled('red', '✗') };

export const findingLines = (findings: Finding[]): Line[] =>
  table(
    findings.map(({ step, state, text, mend }) => [MARKS[state], step, mend ? `${text}\n${mend}` : text]),
  );
