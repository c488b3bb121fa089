import { expect, it } from 'vitest';
import { nextStep } from '../../../src/web/channel/next-step.ts';
import { agent, channel, project } from '../resources.ts';

it.each([
  ['computer', { roster: [], projects: [] }],
  ['engine', { roster: [agent('build/laptop', { profiles: [] })], projects: [] }],
  ['project', { projects: [] }],
  ['message', {}],
])('names the %s as what is missing', (type, fields) => {
  expect(nextStep(channel(fields)).type).toBe(type);
});

it('suggests an agent that is ready, and a project whose folders it has', () => {
  const role = (folderProblem) => ({ agents: [{ agent: 'build/desktop', role: 'allowed', folderProblem }] });
  const { suggestion } = nextStep(
    channel({
      roster: [agent('build/laptop', { health: 'offline' }), agent('build/desktop')],
      projects: [project('core', role('The folder is missing.')), project('site', role(null))],
    }),
  );
  expect(suggestion).toMatch(/^@build\/desktop \[site\] /);
});
