import { UsageError } from '../../base/errors.ts';
import { adopt, planAdoption } from '../../cluster/crds/adopt.ts';
import { findChart } from '../../crds/charts.ts';
import { wholeRenderer } from '../../edit/crds/extract.ts';
import { isCrd } from '../../kube/crd.ts';
import { isOpaque } from '../../kube/opaque.ts';
import { isHelmHook } from '../../render/chart.ts';
import { adoptionText } from '../../report/crds.ts';
import { lifecycleOf } from '../../tools/index.ts';
import { type ClusterFlags, withCluster } from '../cluster-flags.ts';
import { print } from '../print.ts';
import type { OutputFlags } from '../repo-flags.ts';
import { announceContext, printJson, textOptionsOf } from '../session.ts';
import { type ChartFlags, chartOptionsOf } from './crds-run.ts';

export interface AdoptFlags extends ChartFlags, ClusterFlags, OutputFlags<'text' | 'json'> {
  readonly write?: boolean;
  readonly force?: boolean;
}

/** Gives the exit code: 1 while a CRD is still in the way. */
export async function runAdopt(name: string, flags: AdoptFlags): Promise<number> {
  const { request, unit, renderOptions } = await findChart(name, await chartOptionsOf(flags));
  if (unit && !lifecycleOf(unit).release)
    throw new UsageError(`${unit.title} only renders its chart, and makes no Helm release that could own a CRD`);
  const release = { name: request.releaseName, namespace: request.namespace };
  // A guess would hand the CRDs to a release that never comes.
  if ((unit ? isOpaque(release) : !flags.release || !flags.namespace) || !release.name || !release.namespace)
    throw new UsageError(`which release of ${name} is to own the CRDs?`, 'name it with --release NAME -n NAMESPACE');
  const chart = await wholeRenderer(renderOptions)(request);
  const templates = chart.templates.filter((each) => isCrd(each.object) && !isHelmHook(each));
  const objects = templates.map(({ object }) => object);

  return withCluster(flags, async (client) => {
    announceContext(client.target, `${flags.write ? 'Adopting' : 'Reading'} CRDs on`);
    const crds = await planAdoption(client, release, objects, flags.force);
    const wanted = crds.filter(({ state }) => state === 'adoptable');
    const isRefused = crds.some(({ state }) => state === 'refused');
    const written = !!flags.write && !isRefused;
    if (written) for (const adoption of wanted) await adopt(client, adoption);
    if (flags.format === 'json') printJson({ schemaVersion: 1, release, written, crds });
    else print(adoptionText(crds, `${release.namespace}/${release.name}`, written, textOptionsOf(flags)));
    return isRefused || (wanted.length > 0 && !written) ? 1 : 0;
  });
}
