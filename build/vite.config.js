import { join } from 'node:path';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vite';
import { ROOT } from './project.js';

export default defineConfig({
  root: join(ROOT, 'renderer'),
  cacheDir: join(ROOT, '.cache/vite'),
  plugins: [svelte({ configFile: join(ROOT, 'svelte.config.js') })],
  // The CSP allows no data: URL, so nothing may be inlined.
  build: {
    cssCodeSplit: false,
    emptyOutDir: true,
    assetsInlineLimit: 0,
    target: 'chrome130',
    modulePreload: { polyfill: false },
  },
});
