import { defineConfig } from 'vite';

export default defineConfig({
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    chunkSizeWarningLimit: 800,
    // Libraries say "use client", which means nothing without a React server.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
