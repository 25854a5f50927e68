// The rows of the benchmark, in groups that can be run alone.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { loadAll } from 'js-yaml';
import { isNetworkPlugin } from '../src/catalog/known-chart.ts';
import type { CheckResult } from '../src/index.ts';
import type { KubeObject } from '../src/kube/object.ts';
import { textAt } from '../src/repo/json.ts';
import { program } from '../tests/support/programs.ts';
import { startRegistry } from '../tests/support/registry.ts';
import { kustomization, repoWith } from '../tests/support/repos.ts';
import { folderWith, SCRATCH } from '../tests/support/scratch.ts';
import { delayed } from './delay.ts';
import { chart, crdsFor, fleet, matrix, oneCluster, publishedChart, releasesFrom } from './repositories.ts';
import { type Contender, race, report, run } from './timing.ts';

export interface Settings {
  /** A folder of checkouts. */
  readonly corpus: string;
  readonly rounds: number;
}

export const CLI = join(SCRATCH, 'dist', 'cli.js');
/** For the rows that take many seconds. */
const FEW_ROUNDS = 3;
const READ_AND_PARSE = `
  const { readdirSync, readFileSync } = require('node:fs'), { loadAll } = require(${JSON.stringify(resolve('node_modules/js-yaml'))});
  for (const path of readdirSync('.', { recursive: true })) if (/\\.ya?ml$/.test(path)) try { loadAll(readFileSync(path, 'utf8')) } catch {}`;

const node = (cwd: string | undefined, ...args: string[]): Contender => ({
  cwd,
  commands: [[process.execPath, ...args]],
});
const checkOnline = (cwd: string, ...flags: string[]): Contender =>
  node(cwd, CLI, 'check', '--root', '.', '--fail-on', 'never', ...flags);
const check = (cwd: string, ...flags: string[]): Contender => checkOnline(cwd, '--offline', ...flags);
const withHelm = (contender: Contender): Contender => ({
  ...contender,
  env: { PATH: [dirname(program('helm4')), process.env.PATH].join(delimiter) },
});

/** A generated repository that does not get the intended answer would time some other work. */
async function expectAnswer(contender: Contender, isRight: (result: CheckResult) => boolean): Promise<void> {
  const commands = contender.commands.map((command) => [...command, '--format', 'json'] as const);
  const result: CheckResult = JSON.parse(await run({ ...contender, commands }));
  if (isRight(result)) return;
  const said = [...result.clusters.map(({ verdict }) => verdict), ...result.findings.map(({ message }) => message)];
  throw new Error(`${contender.cwd} gets another answer than intended:\n${said.slice(0, 10).join('\n')}`);
}

function copyOf(checkout: string): string {
  const copy = folderWith();
  cpSync(checkout, copy, { recursive: true });
  execFileSync('chmod', ['-R', 'u+w', copy]);
  return copy;
}

/** On a copy of its own, since it rewrites kustomization files while it runs. */
function fluxBuild(checkout: string, path: string, source: string): Contender {
  const root = repoWith({
    'root.yaml': kustomization('root', { path, sourceRef: { kind: 'GitRepository', name: source } }),
  });
  const flags = [
    `--path=${path}`,
    `--kustomization-file=${join(root, 'root.yaml')}`,
    '--dry-run',
    '--recursive',
    `--local-sources=GitRepository/flux-system/${source}=.`,
  ];
  return {
    cwd: copyOf(checkout),
    env: { KUBECONFIG: '/dev/null' },
    commands: [[program('flux'), 'build', 'kustomization', 'root', ...flags]],
  };
}

/** A copy with a lock file that holds a stand-in for each of its OCI charts. */
async function withLockedCharts(checkout: string): Promise<string> {
  const copy = copyOf(checkout);
  const rendered = loadAll(
    await run(node(copy, CLI, 'render', '--partial', '--offline', '--root', '.')),
  ) as KubeObject[];
  const sources = new Map(
    rendered
      .filter(({ kind }) => kind === 'OCIRepository')
      .map((source) => {
        const url = textAt(source, 'spec', 'url') ?? '';
        const name = url.split('/').at(-1) ?? '';
        // The network plugin comes first, so with all CRDs in it the run is not spent on reporting missing kinds.
        const crds = isNetworkPlugin(name) ? crdsFor(rendered) : {};
        return [url, repoWith({ ...chart(name, textAt(source, 'spec', 'ref', 'tag') ?? '1.0.0'), ...crds })];
      }),
  );
  writeFileSync(
    join(copy, 'coldstart.toml'),
    `[sources]\n${[...sources].map(([url, path]) => `"${url}" = "${path}"\n`).join('')}`,
  );
  await run(withHelm(node(copy, CLI, 'lock', '--offline', '--root', '.')));
  rmSync(join(copy, 'coldstart.toml'));
  return copy;
}

async function homeOps({ corpus, rounds }: Settings): Promise<void> {
  const checkout = join(corpus, 'home-ops');
  const ours = check(copyOf(checkout));
  const flux = fluxBuild(checkout, './kubernetes/flux/cluster', 'flux-system');
  const [seconds, ofFlux, floor] = await race([ours, flux, node(ours.cwd, '-e', READ_AND_PARSE)], rounds);
  await report('home-ops, against `flux build --recursive`', ours, [seconds, ofFlux], 0.35);
  await report('home-ops, against reading and parsing its files', ours, [seconds, floor], 2);
}

async function locked({ corpus, rounds }: Settings): Promise<void> {
  const checkout = join(corpus, 'home-ops');
  const ours = check(await withLockedCharts(checkout));
  await expectAnswer(ours, ({ findings }) => findings.every(({ severity }) => severity !== 'error'));
  const seconds = await race([ours, check(copyOf(checkout))], rounds);
  await report('home-ops with every chart locked, against without', ours, seconds, 1.3);
}

async function ankhmorpork({ corpus, rounds }: Settings): Promise<void> {
  const checkout = join(corpus, 'ankhmorpork');
  const ours = check(copyOf(checkout));
  const seconds = await race([ours, fluxBuild(checkout, './k8s/bootstrap', 'ankhmorpork')], rounds);
  await report('ankhmorpork, against `flux build --recursive`', ours, seconds, 1);
}

async function online({ rounds }: Settings): Promise<void> {
  const registry = await startRegistry();
  const { host, stop } = await delayed(registry.host, 50);
  try {
    const names = Array.from({ length: 70 }, (_, index) => `app-${index}`);
    for (const [index, name] of names.entries()) {
      registry.pushChart(publishedChart(name, index % 3 === 0));
      // The registry stops once nobody reads its log.
      await setImmediate();
    }
    const ours = withHelm(checkOnline(repoWith(releasesFrom(`oci://${host}/charts`, names))));
    await expectAnswer(ours, ({ clusters }) => clusters[0]?.verdict === 'clean');
    const helm = program('helm4');
    const commands = names.map(
      (name) => [helm, 'template', name, `oci://${host}/charts/${name}`, '--version=1.0.0', '--plain-http'] as const,
    );
    const seconds = await race([ours, { commands }], Math.min(rounds, FEW_ROUNDS));
    await report('a first run with 70 charts, against `helm template` on each', ours, seconds, 0.5);
  } finally {
    stop();
    registry.stop();
  }
}

async function applicationSet({ rounds }: Settings): Promise<void> {
  const [small, large] = [check(repoWith(matrix(300))), check(repoWith(matrix(3000)))];
  await expectAnswer(small, ({ clusters }) => clusters[0]?.verdict === 'gives-up');
  const seconds = await race([large, small], Math.min(rounds, FEW_ROUNDS));
  await report('3,000 Applications with one race, against 300', large, seconds, 12);
}

async function kustomizations(shape: 'wide' | 'chain', { rounds }: Settings): Promise<void> {
  const ofSize = (size: number): Contender => check(repoWith(oneCluster(size, shape)));
  const [medium, large] = [ofSize(1000), ofSize(10_000)];
  const seconds = await race([large, medium, ofSize(100)], Math.min(rounds, FEW_ROUNDS));
  await report(`1,000 Kustomizations, ${shape}, against 100`, medium, seconds.slice(1), 12);
  await report(`10,000 Kustomizations, ${shape}, against 1,000`, large, seconds, 12);
}

async function clusters({ rounds }: Settings): Promise<void> {
  const many = check(repoWith(fleet(50)));
  const seconds = await race([many, check(repoWith(fleet(1)))], rounds);
  await report('50 clusters that share their bases, against one', many, seconds, 10);
}

async function version(): Promise<void> {
  const ours = node(undefined, CLI, '--version');
  await report(
    '`--version`, against an empty Node process',
    ours,
    await race([ours, node(undefined, '-e', '')], 31),
    1.5,
  );
}

type Groups = Readonly<Record<string, (settings: Settings) => Promise<void>>>;

export const ON_CORPUS: Groups = { 'home-ops': homeOps, locked, ankhmorpork };
export const GENERATED: Groups = {
  online,
  matrix: applicationSet,
  wide: (settings) => kustomizations('wide', settings),
  chain: (settings) => kustomizations('chain', settings),
  clusters,
  version,
};
