// Keeps libraries that most runs do not use from costing start-up time.
import type { Plugin } from 'esbuild';

/** Each of these is bundled into a file of its own, which is read on first use. */
export const LARGE_LIBRARIES = [
  '@kubernetes/client-node/dist/oidc_auth.js',
  '@marcbachmann/cel-js',
  'smol-toml',
  'ajv',
  're2js',
  'socks-proxy-agent',
  'tar',
  'unbash',
  'undici',
  'yaml',
  'zod',
];

/** Synchronous code imports these, so `await import()` cannot put them off. They load when an export is first read. */
const DEFERRED = ['smol-toml', 'unbash', 're2js', 'yaml', 'node:child_process', 'node:crypto', 'node:os', 'node:zlib'];

export const fileOf = (library: string): string => `libraries/${library.replace(/\W+/g, '-').replace(/^-/, '')}`;

export const lazyLibraries: Plugin = {
  name: 'lazy-libraries',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, namespace }) => {
      if (DEFERRED.includes(path) && namespace !== 'deferred') return { path, namespace: 'deferred' };
      return LARGE_LIBRARIES.includes(path) ? { path: `./${fileOf(path)}.js`, external: true } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'deferred' }, async ({ path }) => ({
      resolveDir: '.',
      contents: `let library; for (const name of ${JSON.stringify(Object.keys(await import(path)))})
        Object.defineProperty(exports, name, { enumerable: true, get: () => (library ??= require(${JSON.stringify(path)}))[name] });`,
    }));
  },
};
