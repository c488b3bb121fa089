import { defineConfig } from 'vite';

export default defineConfig({
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The content policy allows no `data:` address.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 800,
    // Libraries say "use client", which means nothing without a React server. Laying out the charts is slow.
    rolldownOptions: { checks: { moduleLevelDirective: false, bundlerTimings: false } },
  },
});
