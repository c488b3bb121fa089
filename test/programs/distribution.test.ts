import { expect, it } from 'vitest';
import { installAdvice, readDistribution } from '../../src/programs/distribution.ts';

it.each([
  ['ID=ubuntu\nID_LIKE=debian\n', 'sudo apt-get install bubblewrap'],
  ['NAME="Rocky Linux"\nID="rocky"\nID_LIKE="rhel centos fedora"\n', 'sudo dnf install bubblewrap'],
  ['ID="opensuse-tumbleweed"\nID_LIKE="opensuse suse"\n', 'sudo zypper install bubblewrap'],
  ['ID=arch\n', 'sudo pacman -S bubblewrap'],
  ['', `your system's "bubblewrap" package`],
])('advises the system described by %j', (osRelease, advice) => {
  expect(installAdvice(readDistribution(osRelease), 'bubblewrap')).toContain(advice);
});
