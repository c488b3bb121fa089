import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { createKeys } from '../../src/node/keys.ts';
import { homeAt } from '../../src/system/home.ts';
import { createRemote, createRepository, git } from '../support/repository.ts';
import { addPuppet, grant, startTeam } from '../support/team.ts';

/** The project `core`: a bare remote, of which each computer can get its own checkout at `~/core`. */
export async function addRepository(team) {
  const origin = createRepository(path.join(team.scratch.dir, 'origin'));
  const remote = createRemote(origin, path.join(team.scratch.dir, 'core.git'));
  await team.api.call('addProject', { channel: 'general', tag: 'core', dirs: ['~/core'] });
  async function checkOut(computer, url = remote) {
    git(computer.userHome, 'clone', '--quiet', url, 'core');
    await grant(computer, path.join(computer.userHome, 'core'));
  }
  return { origin, remote, checkOut };
}

/** A team whose computers (`account/name`) each have that project. The first is preferred. */
export async function teamWithRepository(onTestFinished, ...names) {
  const team = await startTeam({ node: false });
  onTestFinished(team.close);
  const { checkOut, ...repository } = await addRepository(team);
  const addComputer = (name) =>
    team.addComputer(...name.split('/'), (computer) =>
      Promise.all([addPuppet(computer), checkOut(computer)]),
    );
  const computers = await Promise.all(names.map(addComputer));
  await team.api.call('setRole', { channel: 'general', tag: 'core', agent: names[0], role: 'preferred' });
  return { team, computers, addComputer, ...repository };
}

/** The same for the tests of a suite, which take turns. */
export function useTeamWithRepository(...names) {
  const given = {} as Awaited<ReturnType<typeof teamWithRepository>>;
  let close;
  beforeAll(
    async () => void Object.assign(given, await teamWithRepository((ending) => (close = ending), ...names)),
  );
  afterAll(() => close?.());
  return given;
}

export const setKey = ({ home }, name, value) => createKeys(homeAt(home)).set(name, value, { file: true });

/** Gives a computer the target `staging`, whose command first notes its commit and its secret, and permits it. */
export async function addTarget(team, computer, then = 'true') {
  const journal = path.join(team.scratch.dir, 'deploys');
  await setKey(computer, 'DEPLOY_KEY', 'the-key-to-staging');
  const script = `echo "$(git rev-parse HEAD) $DEPLOY_KEY" >> ${journal}; echo "using $DEPLOY_KEY"; ${then}`;
  await computer.json(
    'node',
    'target',
    'add',
    'general',
    'core',
    'staging',
    '--secret',
    'DEPLOY_KEY',
    '--',
    'sh',
    '-c',
    script,
  );
  await team.owner.json('project', 'role', 'general', 'core', computer.agent, 'allowed', '--deploy');
  return () => (existsSync(journal) ? readFileSync(journal, 'utf8').trim().split('\n') : []);
}
