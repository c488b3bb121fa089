import path from 'node:path';
import { createRemote, createRepository, git } from '../support/repository.ts';

/** The project `core`: a bare remote, of which each computer can get its own checkout at `~/core`. */
export async function addRepository(team) {
  const remote = createRemote(
    createRepository(path.join(team.scratch.dir, 'origin')),
    path.join(team.scratch.dir, 'core.git'),
  );
  await team.api.call('addProject', { channel: 'general', tag: 'core', dirs: ['~/core'] });
  async function checkOut(computer) {
    git(computer.userHome, 'clone', '--quiet', remote, 'core');
    await computer.json('node', 'grant', path.join(computer.userHome, 'core'));
  }
  return { remote, checkOut };
}
