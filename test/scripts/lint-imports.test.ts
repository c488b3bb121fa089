import { cpSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { put, scratch } from '../programs/support.ts';

const REFUSED = {
  'src/rules/static.ts': "import '../bus/connect.ts';",
  'src/rules/impure.ts': "import 'node:fs';",
  'src/web/deep/er/dynamic.ts': "export const hub = import('../../../hub/start.ts');",
  'src/git/passed-on.ts': "export * from '../protocol/ids.ts';",
  'src/node/types.ts': "export type { Hub } from '../hub/start.ts';",
  'src/sandbox/from-tests.ts': "import '../../test/support/programs.ts';",
  'src/unlisted/any.ts': "import '../protocol/ids.ts';",
};

const ALLOWED = {
  'src/rules/fine.ts': "import '../protocol/ids.ts';",
  'src/web/deep/own-views.ts': "import '../views/list.ts';",
  'src/cli/any.ts': "import '../hub/start.ts';",
  'test/any.ts': "import '../src/hub/start.ts';",
};

it("refuses exactly the imports that a folder's job does not allow", async () => {
  const root = scratch();
  for (const file of ['.oxlintrc.json', 'package.json', 'scripts/lint-imports.js'])
    cpSync(file, path.join(root, file));
  for (const [file, code] of Object.entries({ ...REFUSED, ...ALLOWED })) put(path.join(root, file), code);

  const { stdout, exitCode } = await execa(path.resolve('node_modules/.bin/oxlint'), ['--format=json'], {
    cwd: root,
    reject: false,
  });
  const refused = JSON.parse(stdout).diagnostics.filter(({ code }) => code === 'muster(imports)');
  expect(refused.map(({ filename }) => filename).toSorted()).toEqual(Object.keys(REFUSED).toSorted());
  expect(exitCode).toBe(1);
});
