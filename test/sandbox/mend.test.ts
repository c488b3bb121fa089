import { execa } from 'execa';
import { expect, it } from 'vitest';
import { diagnose, type Host } from '../../src/sandbox/mend.ts';

const DENIED = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
const APPARMOR = { 'kernel.apparmor_restrict_unprivileged_userns': '1' };

const host = (settings: Record<string, string>, more: Partial<Host> = {}): Host => ({
  bubblewrap: '/usr/bin/bwrap',
  isRoot: false,
  inContainer: false,
  sysctl: (name) => settings[name],
  ...more,
});

it('mends AppArmor with a profile for this very program, whatever its path holds', async () => {
  const { mend } = diagnose(DENIED, host(APPARMOR, { bubblewrap: "/home/o'w ner/$x*/bwrap" }));
  const standIn = 'sudo() { echo "$*"; [ "$1" != tee ] || cat; }';
  const { stdout } = await execa('sh', ['-c', `${standIn}; ${mend}`], { env: { PATH: '/usr/bin:/bin' } });
  expect(stdout.replaceAll(/-[\da-f]{8}/g, '').split('\n')).toEqual([
    'tee /etc/apparmor.d/muster-bwrap',
    'abi <abi/4.0>,',
    String.raw`profile muster-bwrap "/home/o'w ner/$x\*/bwrap" flags=(unconfined) {`,
    '  userns,',
    '}',
    'apparmor_parser -r /etc/apparmor.d/muster-bwrap',
  ]);
});

it("mends Debian's switch for good", () => {
  const { mend } = diagnose(
    'bwrap: No permissions to create new namespace',
    host({ 'kernel.unprivileged_userns_clone': '0' }),
  );
  expect(mend).toMatch(
    /kernel.unprivileged_userns_clone=1' \| sudo tee \/etc\/sysctl.d\/.* && sudo sysctl -p/,
  );
});

it('blames the container, since a profile cannot be loaded from inside one', () => {
  expect(diagnose(DENIED, host(APPARMOR, { inContainer: true })).mend).toContain('--security-opt');
});

it('does not blame a restriction for another failure', () => {
  expect(diagnose('spawn /usr/bin/bwrap ENOENT', host(APPARMOR)).cause).toContain('ENOENT');
});
