import { expect, it } from 'vitest';
import { repositoryId, withoutCredentials } from '../../src/git/url.ts';

it.each([
  ['https://Forge.invalid/Team/App.git/', 'forge.invalid/team/app'],
  [' git@forge.invalid:team/app.git\n', 'forge.invalid/team/app'],
  ['ssh://git@forge.invalid:2222/team/app', 'forge.invalid/team/app'],
  ['https://owner:p@ss@forge.invalid/team/app', 'forge.invalid/team/app'],
  ['file:///srv/App.git', '/srv/App'],
  ['/srv/App/.git', '/srv/App'],
])('knows %s as %s', (url, id) => expect(repositoryId(url)).toBe(id));

it.each([
  ["no access to 'https://token@forge.invalid/app'", "no access to 'https://forge.invalid/app'"],
  ['https://owner:p@ss@forge.invalid/a@b', 'https://forge.invalid/a@b'],
  ['ssh://git:dummy@forge.invalid:22/app', 'ssh://git@forge.invalid:22/app'],
  ['git@forge.invalid:app', 'git@forge.invalid:app'],
])('shows %s as %s', (text, shown) => expect(withoutCredentials(text)).toBe(shown));
