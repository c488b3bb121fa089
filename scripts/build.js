// Builds `dist`: the command, the scripted agent and the web app, each with its libraries bundled.
import { rm } from 'node:fs/promises';
import { build } from 'rolldown';
import { build as buildWeb } from 'vite';

await rm('dist', { recursive: true, force: true });
await Promise.all([
  build({
    input: { muster: 'src/cli/main.ts' },
    platform: 'node',
    external: ['libsql'],
    output: { dir: 'dist', chunkFileNames: 'parts/[name]-[hash].js' },
  }),
  buildWeb({ root: 'src/web', logLevel: 'warn' }),
]);
