// Bundles the product into dist/, or into the folder given as the first argument.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import own from '../package.json';
import { fileOf, LARGE_LIBRARIES, lazyLibraries } from './libraries.ts';
import { asAscii, asScriptToo, withPlainWrappers, withSharedShapes } from './tune.ts';

const outdir = process.argv[2] ?? 'dist';

/** `import text from './file?inline'` gives the file, bundled for a browser, as a string. */
const inline: Plugin = {
  name: 'inline',
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]page[\\/]/ }, async ({ path, suffix }) => {
      if (suffix !== '?inline') return undefined;
      const { outputFiles } = await build({ entryPoints: [path], bundle: true, minify: true, write: false });
      return { contents: outputFiles[0]?.text, loader: 'text' };
    });
  },
};

/** V8 reads JSON sooner than code. A recording stays text until a run asks about its chart. */
const dataAsText: Plugin = {
  name: 'data-as-text',
  setup(bundler) {
    const parsing = (value: unknown): string => `JSON.parse(${JSON.stringify(JSON.stringify(value))})`;
    bundler.onLoad({ filter: /[\\/]data[\\/]kubernetes\.json$/ }, ({ path }) => ({
      contents: `export default ${parsing(JSON.parse(readFileSync(path, 'utf8')))};`,
    }));
    bundler.onLoad({ filter: /[\\/]data[\\/]charts[\\/].*\.json$/ }, ({ path }) => {
      const { versions, facts } = JSON.parse(readFileSync(path, 'utf8'));
      const getter = `get facts() { return facts ??= ${parsing(facts)}; }`;
      return { contents: `let facts; export default { versions: ${JSON.stringify(versions)}, ${getter} };` };
    });
  },
};

// CommonJS throughout: Node starts it sooner than a module, and only a script's compiled code can be stored.
const common = {
  outdir,
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  supported: { 'dynamic-import': false },
  minifyWhitespace: true,
  lineLimit: 200,
  // The licences are in a file of their own.
  legalComments: 'none',
  logLevel: 'warning',
  metafile: true,
} as const satisfies BuildOptions;

rmSync(outdir, { recursive: true, force: true });
const bundles = await Promise.all([
  build({
    ...common,
    entryPoints: { cli: 'src/cli/main.ts', program: 'src/cli/program.ts', index: 'src/index.ts' },
    loader: { '.md': 'text' },
    plugins: [inline, dataAsText, lazyLibraries],
  }),
  build({ ...common, entryPoints: LARGE_LIBRARIES.map((name) => ({ in: name, out: fileOf(name) })) }),
]);
for (const name of ['program', ...LARGE_LIBRARIES.map(fileOf)]) {
  const file = join(outdir, `${name}.js`);
  const code = readFileSync(file, 'utf8');
  writeFileSync(file, asAscii(asScriptToo(name === 'program' ? withSharedShapes(withPlainWrappers(code)) : code)));
}
// With a name and a `bin`, the folder is a package by itself, which `coldstart init` copies for CI.
const manifest = { name: own.name, version: own.version, type: 'commonjs', bin: { coldstart: 'cli.js' } };
writeFileSync(join(outdir, 'package.json'), `${JSON.stringify(manifest)}\n`);
const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync(join(outdir, 'THIRD-PARTY-LICENSES.txt'), licensesOf(inputs));
// The bundle works without it, so a failure here is only shown.
spawnSync(process.execPath, ['--import', 'tsx', 'scripts/store-code.ts', outdir], {
  stdio: ['ignore', 'ignore', 'inherit'],
});

/** The bundle holds other people's code, whose licences ask to travel with it. */
function licensesOf(inputs: readonly string[]): string {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...packages]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
      return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
        '\n\n',
      );
    })
    .join(`\n${'-'.repeat(80)}\n`);
}
