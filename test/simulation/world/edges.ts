// The modules through which hubs and nodes reach the operating system. Each call goes to the simulated process
// that made it. Everything else is the product's own code.

import { vi } from 'vitest';

const standIn = vi.hoisted(() => (...names: string[]) => async (importOriginal) => {
  const { runningProcess } = await import('./clock.ts');
  const original = await importOriginal();
  const redirect =
    (name) =>
    (...given) =>
      runningProcess().edges[name](...given, original[name]);
  return { ...original, ...Object.fromEntries(names.map((name) => [name, redirect(name)])) };
});

vi.mock('../../../src/bus/credentials.ts', standIn('createNodeKey'));
vi.mock('../../../src/bus/node-side.ts', standIn('dial'));
vi.mock('../../../src/node/attachments.ts', standIn('attachmentsMount'));
vi.mock('../../../src/node/transcripts.ts', standIn('keepTranscript', 'takeTranscript', 'pruneTranscripts'));
vi.mock('../../../src/node/confined-command.ts', standIn('runCommand'));
vi.mock('../../../src/node/deploys/prepare.ts', standIn('prepareDeploy'));
vi.mock(
  '../../../src/node/deploys/run.ts',
  standIn('startDeploy', 'awaitDeploy', 'haltDeploy', 'removeDeploy'),
);
vi.mock('../../../src/node/job-file.ts', standIn('jobFile', 'readJobFiles'));
vi.mock('../../../src/node/slots.ts', standIn('createSlots'));
vi.mock('../../../src/node/tools.ts', standIn('serveTools'));
vi.mock('../../../src/node/workspaces/disk.ts', standIn('sizeOf'));
vi.mock('../../../src/node/workspaces/folders.ts', standIn('resolveFolders'));
vi.mock('../../../src/node/workspaces/workspaces.ts', standIn('createWorkspaces'));
vi.mock('../../../src/system/ids.ts', standIn('randomId'));
vi.mock('node:timers/promises', standIn('setTimeout'));

// Only the inspector reads this index.
vi.mock('../../../src/views/steps.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  indexStep() {},
}));

// Making tables and preparing statements would take a good part of each history, so databases are used again.
vi.mock('../../../src/system/sqlite.ts', async (importOriginal) => {
  const { openSqlite } = await importOriginal();
  const spare = [];
  return {
    openSqlite(file) {
      const used = spare.pop();
      const database = used ?? openSqlite(file);
      function close() {
        for (const { name } of database.all("SELECT name FROM sqlite_schema WHERE type = 'table'"))
          database.run(`DELETE FROM ${name}`);
        spare.push(database);
      }
      return { ...database, close, ...(used && { exec() {} }) };
    },
  };
});
