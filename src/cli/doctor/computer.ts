import which from 'which';
import { NOTIFIER } from '../../node/desktop.ts';
import type { Computer } from '../computer.ts';
import { type Finding, ok, problem, warning } from './finding.ts';

export function nodeFindings(
  { settings, running, connected, name, agent }: Computer,
  start: string,
): Finding[] {
  const found = [
    ...(settings.enabled ? [] : [problem('node', 'It is switched off.', 'Run: muster node set enabled on')]),
    ...(running ? [] : [problem('node', 'It is not running.', `Run: ${start}`)]),
  ];
  if (found.length > 0) return found;
  return connected
    ? [ok('node', `It is online as @${name} (${agent}).`)]
    : [problem('node', 'It runs, but is not connected to the hub.', 'See why: muster node log')];
}

export function abilityFindings({ sandbox, engines, profiles, warnings }: Computer): Finding[] {
  // One engine is enough, and then nobody needs to hear how to install the others.
  const states = engines
    .filter(({ state }) => profiles.length === 0 || state !== 'not-installed')
    .map(({ name, state, detail }) => `${name}: ${state}${detail ? `. ${detail}` : ''}`);
  const mend = 'To try Muster without one, run: muster node set scripted on';
  return [
    sandbox.holds ? ok('sandbox', 'It holds.') : problem('sandbox', sandbox.cause, sandbox.mend),
    profiles.length > 0
      ? ok('engines', states.join('\n'))
      : problem('engines', ['No engine is ready.', ...states].join('\n'), sandbox.holds ? mend : null),
    ...warnings.map((text) => warning('node', text)),
  ];
}

export function oversightFindings({ settings: { ask }, approvals }: Computer): Finding[] {
  const unseen = `${NOTIFIER} is not installed, so the desktop cannot tell you of a task that waits for your yes.`;
  return [
    ...(ask === 'off'
      ? []
      : [ok('approval', `${ask === 'on' ? 'All' : "Others'"} new tasks wait for your yes.`)]),
    ...(ask === 'off' || which.sync(NOTIFIER, { nothrow: true })
      ? []
      : [warning('approval', unseen, 'Install libnotify, or look with: muster node approvals')]),
    ...approvals.map(({ task }) =>
      warning('approval', `${task} waits for your yes.`, `Run: muster node approve ${task}`),
    ),
  ];
}
