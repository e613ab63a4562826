import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const built = (path) => fileURLToPath(new URL(`../dist/esm/${path}`, import.meta.url));

export default defineConfig({
  // Relative addresses, so that the built site works from any folder of any static host.
  base: './',
  resolve: {
    alias: [
      { find: /^forbear$/, replacement: built('index.js') },
      { find: /^forbear\/testing$/, replacement: built('testing/index.js') },
    ],
  },
  server: { fs: { allow: ['.', '../package.json', built('')] } },
  worker: { format: 'es' },
  // The engine's wasm and the plotting library are both needed for the first screen.
  build: { chunkSizeWarningLimit: 1000 },
});
