import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, it } from 'vitest';
import { admit } from '../../src/node/admission.ts';
import { Settings } from '../../src/node/settings.ts';
import { homeAt } from '../../src/system/home.ts';

it('admits only a served channel, and only folders granted to that channel, whatever the hub sends', async ({
  onTestFinished,
}) => {
  const dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'muster-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const settings = Settings.parse({
    serves: ['general', 'other'],
    roots: [{ path: dir, channels: ['general', 'unticked'], readOnly: false }],
  });
  const project = { dirs: [dir], readDirs: [], repo: null, base: null };
  const ask = (channel, folders) => admit(homeAt(`${dir}-home`), settings, channel, folders);
  expect(await ask('general', project)).toHaveProperty('folders.cwd', dir);
  expect(await ask('other', null)).toEqual({ folders: null });
  expect((await ask('other', project)).refusal).toMatch(/grant/);
  expect((await ask('unticked', project)).refusal).toBe('It does not serve #unticked.');
});

it('refuses a project that needs Docker where it is not switched on for that project', async () => {
  const settings = Settings.parse({
    serves: ['general', 'other'],
    docker: [{ channel: 'general', tag: 'core' }],
  });
  const ask = (channel, tag, needs) =>
    admit(homeAt(tmpdir()), settings, channel, {
      dirs: [],
      readDirs: [],
      repo: null,
      base: null,
      tag,
      needs,
    });
  expect(await ask('general', 'core', ['docker'])).toEqual({ folders: null });
  expect(await ask('general', 'site', ['ffmpeg'])).toEqual({ folders: null });
  expect((await ask('general', 'site', ['docker'])).refusal).toContain(
    'muster node tool on docker general site',
  );
  expect((await ask('other', 'core', ['docker'])).refusal).toContain('Docker is not switched on for [core]');
});
