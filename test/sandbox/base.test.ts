import fs from 'node:fs';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { folderWith, loneNode, provenSandbox, shell } from './tools.ts';

const openCell = async (hidden: string[] = []) => (await provenSandbox({ hidden })).open({ mounts: [] });

it('has a user with a name and no capabilities, and an empty home and /tmp for each process', async () => {
  const cell = await openCell();
  expect(await shell(cell, 'touch ~/note /tmp/note')).toMatchObject({ code: 0 });
  const { stdout } = await shell(
    cell,
    'id -un; pwd; find ~ /tmp -name note; grep -E "CapEff|NoNewPrivs" /proc/self/status',
  );
  expect(stdout.split(/\s+/)).toEqual(['session', cell.home, 'CapEff:', '0'.repeat(16), 'NoNewPrivs:', '1']);
});

it("can write nowhere else, the kernel's settings included", async () => {
  const places = '/ /etc /etc/passwd /usr/bin /home /proc/sys/kernel/core_pattern /tmp';
  expect((await shell(await openCell(), `for f in ${places}; do [ -w $f ] && echo $f; done`)).stdout).toBe(
    '/tmp',
  );
});

it('shows the certificates, and not the rest of /etc', async () => {
  const script = 'cat /etc/ssl/certs/* 2>/dev/null | grep -c "BEGIN CERT"';
  const cell = await openCell();
  expect(Number((await shell(cell, script)).stdout)).toBeGreaterThan(0);
  expect(fs.existsSync('/etc/shadow')).toBe(true);
  expect((await shell(cell, 'ls -d /etc/shadow /etc/ssl/private /etc/ssh /run /opt')).stdout).toBe('');
});

it('hides the folders and files that it is told to, even among the programs', async () => {
  const script = 'ls /usr/share | head -1; /usr/bin/id -un';
  expect((await shell(await openCell(), script)).stdout).toMatch(/^.+\nsession$/);
  expect((await shell(await openCell(['/usr/share', '/usr/bin/id', '/usr/absent']), script)).stdout).toBe('');
});

it('shows a Node that lives in the home, and nothing around it', async () => {
  const home = folderWith({
    'bin/private-script': '',
    'lib/node_modules/npm/cli.js': 'npm',
    'share/secret': '',
  });
  fs.copyFileSync(process.execPath, `${home}/bin/node`);
  fs.symlinkSync('../lib/node_modules/npm/cli.js', `${home}/bin/npm`);
  const args = (await loneNode())(
    `node -p process.execPath; cat ${home}/bin/npm; echo; cd ${home}; echo * bin/*`,
  );
  const { stdout } = await execa(`${home}/bin/node`, args, { env: { HOME: home } });
  expect(stdout).toBe(`${home}/bin/node\nnpm\nbin lib bin/node bin/npm`);

  // As with nvm, where that Node is also one of the owner's toolchains.
  const among = await execa(`${home}/bin/node`, [...args, `${home}/bin`, `${home}/lib`], {
    env: { HOME: home },
  });
  expect(among.stdout).toBe(`${stdout} bin/private-script`);
});
