import { readFileSync, statSync } from 'node:fs';
import { expect, it } from 'vitest';
import { askKeychain } from '../../src/node/keychain.ts';
import { createKeys, keyName } from '../../src/node/keys.ts';
import { homeAt } from '../../src/system/home.ts';
import { scratch } from '../git/scratch.ts';
import { startKeyring, withoutKeyring } from '../support/keyring.ts';

it("keeps each home's keys in the keychain, where a running node sees every change", async () => {
  const { env } = await startKeyring();
  const [home, other] = [homeAt(scratch()), homeAt(scratch())];
  const [command, node] = [createKeys(home, env), createKeys(home, env)];
  const inKeychain = () => askKeychain([['getPassword', `Muster (${home.root})`, 'TOKEN']], env, 30_000);
  expect(await node.get('TOKEN')).toBeNull();
  await command.set('TOKEN', 'first-välue');
  await createKeys(other, env).set('TOKEN', 'of another home');
  expect(await node.get('TOKEN')).toBe('first-välue');
  expect(readFileSync(home.node.keys, 'utf8')).not.toContain('first');

  await command.set('TOKEN', 'second\nvalue');
  await command.set('STAGE', 'live');
  await node.load();
  expect(node.known()).toEqual(['first-välue', 'second\nvalue']);
  expect(await inKeychain()).toEqual(['second\nvalue']);
  expect(await command.remove('TOKEN')).toBe(true);
  expect(await node.get('TOKEN')).toBeNull();
  expect(await inKeychain()).toEqual([null]);
  expect(await node.list()).toEqual([{ name: 'STAGE', place: 'keychain' }]);
});

it('uses a file only when told to, and leaves no copy on a move', async () => {
  const home = homeAt(scratch());
  const keys = createKeys(home, withoutKeyring());
  await expect(keys.set('TOKEN', 'dummy-value')).rejects.toThrow(
    /cannot be used: .+\n.*key set TOKEN --file/,
  );
  expect(await keys.list()).toEqual([]);
  await keys.set('TOKEN', 'dummy-value', { file: true });
  expect(statSync(home.node.keys).mode & 0o777).toBe(0o600);
  expect(await createKeys(home, withoutKeyring()).get('TOKEN')).toBe('dummy-value');
  await createKeys(home, (await startKeyring()).env).set('TOKEN', 'dummy-value');
  expect(readFileSync(home.node.keys, 'utf8')).not.toContain('dummy-value');
  await expect(keys.get('TOKEN')).rejects.toThrow('did not give TOKEN');
});

it('gives up on a keychain that does not answer, and still reads the file', async () => {
  const { env, pid } = await startKeyring();
  const home = homeAt(scratch());
  await createKeys(home, env).set('ONE', 'in the keychain');
  await createKeys(home, env).set('TWO', 'in the file', { file: true });
  process.kill(pid, 'SIGSTOP');
  const node = createKeys(home, env);
  await Promise.all([node.load(), expect(node.get('ONE')).rejects.toThrow('no answer within 10 s')]);
  expect(node.known()).toEqual(['in the file']);
  process.kill(pid, 'SIGCONT');
  expect(await node.get('ONE')).toBe('in the keychain');
});

it.each([
  [' GitHub.com/ ', 'github.com'],
  ['https://Git.example.com:3000/team/site.git', 'git.example.com:3000'],
  ['[::1]:3000', '[::1]:3000'],
  ['Deploy_Token', 'Deploy_Token'],
])('reads the name "%s"', (typed, name) => expect(keyName(typed)).toBe(name));
