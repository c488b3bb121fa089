// Builds `dist`: the command, its own engines, the deploy runner and the two web pages, with their libraries.
// With --clean, nothing of an earlier build stays.

import { chmod, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build } from 'rolldown';
import { build as buildWeb } from 'vite';
import { drawings } from './draw-charts.js';
import { collectLicences } from './licences.js';
import { dist, fingerprint, root, STAMP } from './sources.js';
import { swapIn } from './swap-in.js';

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;

// vite would otherwise bundle React's development build for whoever has another value set.
process.env.NODE_ENV = 'production';

const licences = collectLicences();

/** @type {import('rolldown').InputOptions} */
const forNode = {
  cwd: root,
  platform: 'node',
  transform: { target: 'node20.19' },
  plugins: [licences.plugin],
  // Left as a warning, this would be a crash on the computer of someone who has only `dist`.
  onLog: (level, log, handle) => handle(log.code === 'UNRESOLVED_IMPORT' ? 'error' : level, log),
};

/** @param {string} out */
async function buildCommand(out) {
  await build({
    ...forNode,
    input: { muster: 'src/cli/main.ts' },
    external: ['libsql'],
    output: { dir: out, chunkFileNames: 'parts/[name]-[hash].js' },
  });
  await chmod(path.join(out, 'muster.js'), 0o755);
}

/** Each is one file, since a sandbox shows it alone. */
const ENGINES = {
  'scripted-agent.js': 'src/demo/scripted-agent.ts',
  'chaos-engine.js': 'src/chaos/engine.ts',
  'chaos-deploy.js': 'src/chaos/deploy-command.ts',
};

/** @param {string} out */
const buildEngines = (out) =>
  Object.entries(ENGINES).map(([name, input]) =>
    build({ ...forNode, input, output: { file: path.join(out, name), codeSplitting: false } }),
  );

/** @param {string} out */
const buildDeployRunner = (out) =>
  build({
    ...forNode,
    input: 'src/node/deploys/runner.ts',
    external: ['libsql'],
    output: { file: path.join(out, 'deploy-runner.js'), codeSplitting: false },
  });

/** @param {string} out */
const buildApp = (out) =>
  buildWeb({
    root: path.join(root, 'src/web'),
    logLevel: 'warn',
    plugins: [drawings, licences.plugin],
    build: { outDir: path.join(out, 'web'), emptyOutDir: false, reportCompressedSize: false },
  });

/**
 * Apart from the app, so that no hub serves it.
 * @param {string} out
 */
const buildNodePage = (out) =>
  buildWeb({
    root: path.join(root, 'src/web'),
    logLevel: 'warn',
    plugins: [licences.plugin],
    build: {
      outDir: path.join(out, 'node-page'),
      emptyOutDir: false,
      reportCompressedSize: false,
      rolldownOptions: { input: path.join(root, 'src/web/settings.html') },
    },
  });

// Taken first, so that a file edited during the build leads to another.
const builtFrom = fingerprint();
await mkdir(path.join(root, '.cache'), { recursive: true });
const out = await mkdtemp(path.join(root, '.cache', 'build-'));
try {
  const results = await Promise.allSettled([
    buildCommand(out),
    ...buildEngines(out),
    buildDeployRunner(out),
    buildApp(out),
    buildNodePage(out),
  ]);
  const failures = results.filter((result) => result.status === 'rejected');
  for (const { reason } of failures) console.error(reason instanceof Error ? reason.message : reason);
  if (failures.length > 0) {
    process.exitCode = 1;
  } else {
    await writeFile(path.join(out, 'LICENSES.txt'), `${licences.text()}\n`);
    await writeFile(path.join(out, STAMP), builtFrom);
    const keepMs = process.argv.includes('--clean') ? 0 : WEEK_MS;
    swapIn(out, dist, { last: ['web/index.html', 'node-page/settings.html', 'muster.js', STAMP], keepMs });
  }
} finally {
  await rm(out, { recursive: true, force: true });
}
