import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { isInside, pathFrom } from '../../base/disk-paths.ts';
import { UsageError } from '../../base/errors.ts';
import { type ChartOptions, findChart } from '../../crds/charts.ts';
import { listCrds } from '../../crds/list.ts';
import { bundleOf, diffCommandFor, lossIn } from '../../edit/crds/bundle.ts';
import { extractCrds } from '../../edit/crds/extract.ts';
import { changesTo } from '../../edit/draft.ts';
import { writeFiles } from '../../fix/write.ts';
import { breakingIn } from '../../kube/crd-diff/compare.ts';
import { DiskTree } from '../../repo/disk-tree.ts';
import { valueAt } from '../../repo/json.ts';
import { entryAt } from '../../repo/tree.ts';
import { bundleText, listText } from '../../report/crds.ts';
import { print } from '../print.ts';
import type { OutputFlags, RepoFlags } from '../repo-flags.ts';
import { analyseOptionsOf, analyseWith, printJson, textOptionsOf, warn } from '../session.ts';

export interface ListFlags extends RepoFlags, OutputFlags<'text' | 'json'> {}

export interface ChartFlags extends RepoFlags {
  readonly repo?: string;
  readonly entry?: string;
  readonly release?: string;
}

export interface ExtractFlags extends ChartFlags {
  readonly output: string;
  readonly prune?: boolean;
  readonly allowFieldLoss?: boolean;
}

export async function chartOptionsOf(flags: ChartFlags): Promise<ChartOptions> {
  const options = await analyseOptionsOf(flags.entry ? [flags.entry] : [], flags);
  return { ...options, repo: flags.repo, releaseName: flags.release };
}

/** Gives the exit code. */
export async function runList(paths: readonly string[], flags: ListFlags): Promise<number> {
  const list = listCrds(await analyseWith(paths, flags));
  if (flags.format === 'json') printJson(list);
  else print(listText(list, textOptionsOf(flags)));
  return 0;
}

/** Gives the exit code. */
export async function runExtract(name: string, flags: ExtractFlags): Promise<number> {
  const { output, prune = false } = flags;
  const chart = await findChart(name, await chartOptionsOf(flags));
  const extraction = await extractCrds(chart.renderOptions, chart);
  const title = [extraction.chart, extraction.version].filter(Boolean).join(' ');
  if (extraction.crds.length === 0)
    throw new UsageError(`chart ${title} has no CRDs with these values`, 'turn them on with --set');

  const { tree, folder } = outputTree(resolve(output), chart.renderOptions.root);
  if (entryAt(tree, folder)?.type === 'file') throw new UsageError(`${output} is not a folder`);
  const bundle = bundleOf(extraction, tree, folder, { prune });
  const loss = flags.allowFieldLoss ? undefined : lossIn(bundle);
  if (loss)
    throw new UsageError(
      loss,
      'if the copy is the newer one, upgrade the release. Once no cluster has an object that relies on it, pass --allow-field-loss',
    );
  writeFiles(tree.root, changesTo(tree, bundle.files));
  print(bundleText(bundle, title, output, prune));

  for (const crd of prune ? [] : bundle.retired)
    warn(`the chart no longer has ${crd}. Once no object of its kind is left on any cluster, --prune removes it`);
  for (const { before, after } of bundle.updated) {
    const count = breakingIn(before, after).length;
    if (count > 0) warn(`${after.metadata.name} has breaking changes (${count}); see ${diffCommandFor(output)}`);
  }
  const caBundle = ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'];
  for (const crd of bundle.added.filter((each) => valueAt(each, ...caBundle)))
    warn(`${crd.metadata.name} holds a CA bundle, which is not the cluster's if the chart makes one at each install`);
  const isAtRisk = bundle.added.some(({ metadata }) => extraction.unkept.includes(metadata.name));
  if (isAtRisk && extraction.switchedOn.length === 0)
    warn(
      'let this copy reach every cluster before you switch the CRDs of the chart off, or Helm deletes them with their objects',
    );
  return 0;
}

/** Inside the repository, every link on the way is checked. Elsewhere, the user has named the place. */
function outputTree(output: string, root: string): { tree: DiskTree; folder: string } {
  if (isInside(output, root)) return { tree: new DiskTree(root), folder: pathFrom(root, output) };
  if (existsSync(dirname(output))) return { tree: new DiskTree(dirname(output)), folder: basename(output) };
  const { tree, folder } = outputTree(dirname(output), root);
  return { tree, folder: `${folder}/${basename(output)}` };
}
