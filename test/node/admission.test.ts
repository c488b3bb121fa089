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
