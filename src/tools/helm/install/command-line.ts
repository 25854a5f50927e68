// `helm upgrade --install` as a person or Helmfile runs it: one attempt, and nothing awaited unless asked.

import { groupBy } from '../../../base/collections.ts';
import { definitionOf, isCrd, servedApis } from '../../../kube/crd.ts';
import { apiOf, type Manifest, type ObjectRef, originOf } from '../../../kube/object.ts';
import { runsPods } from '../../../kube/pod.ts';
import type { ClusterBuilder } from '../../../model/builder.ts';
import { after, needsKind } from '../../../model/links.ts';
import type { Link, Step, Unit } from '../../../model/types.ts';
import { hookEventsOf, isHelmHook, type RenderedChart } from '../../../render/chart.ts';
import { addFirstRunDefects, earlyHooks } from './first-run.ts';
import type { HelmMajor } from './order.ts';
import { addInstall, awaitsObject, contentsOf, type HelmCommand, type Install } from './steps.ts';

export const releaseRef = (namespace: string, name: string): ObjectRef => ({
  apiVersion: 'helm.sh/v3',
  kind: 'Release',
  namespace,
  name,
});

export function helmMajorOf({ engine, settings }: ClusterBuilder): HelmMajor | undefined {
  const version = (engine === 'helm' && settings.version) || settings.helm;
  if (!version) return undefined;
  return Number.parseInt(version.replace(/^v/, ''), 10) < 4 ? 3 : 4;
}

export function describeHelm(helm: HelmMajor | undefined): string {
  return `Helm ${helm ?? '3 or 4'}`;
}

function installOf(command: HelmCommand): Install {
  const { helm, wait, namespace, namespaceOrigin } = command;
  return {
    ...command,
    // Helm 4 creates webhooks earlier, so its order has every race that Helm 3's has.
    helm: helm ?? 4,
    hooks: !command.noHooks,
    storageNamespace: command.createNamespace
      ? undefined
      : { name: namespace, origin: namespaceOrigin, doubt: command.namespaceDoubt },
    waitsFor: wait
      ? [
          'workloads',
          ...(command.waitForJobs ? (['jobs'] as const) : []),
          ...(helm === 4 && !command.legacyWait ? (['resources'] as const) : (['addresses'] as const)),
        ]
      : [],
    checksOwnership: command.takeOwnership ? undefined : {},
  };
}

export function contentsOfCommand(
  command: HelmCommand,
  origin: Unit['origin'],
): Pick<Unit, 'manifests' | 'charts' | 'values' | 'serverSide'> {
  return { ...contentsOf(installOf(command), origin), serverSide: command.helm && command.helm === 4 };
}

/** Adds the steps of a unit made with `contentsOfCommand`, and returns the last. */
export function addCommand(cluster: ClusterBuilder, unit: Unit, command: HelmCommand, start: readonly Link[]): Step {
  const { chart } = command;
  if (chart.status !== 'rendered') return addInstall(cluster, unit, installOf(command), start);
  const begun = cluster.step(unit, 'starts', start);
  const early = earlyHooks(unit, chart);
  addFirstRunDefects(cluster, unit, command, chart, early);
  const last = addInstall(cluster, unit, { ...installOf(command), reported: early.map(({ hook }) => hook) }, [
    after(begun),
  ]);
  const unawaited = unawaitedKinds(unit, chart, command);
  if (unawaited.length > 0) {
    cluster.step(unit, 'looks up kinds that it has only just defined', [after(begun), ...unawaited], {
      doubt: chart.doubt ?? command.doubt,
    });
  }
  if (!command.tracked) return last;
  const doubt = command.tracked.doubt;
  const workloads = unit.manifests.filter((manifest) => runsPods(manifest.object) && !isHelmHook(manifest));
  const waits = workloads.map((manifest) => awaitsObject(manifest, doubt));
  return cluster.step(unit, 'has its workloads tracked', [after(last), ...waits]);
}

/** A CRD is served a moment after it is written. These are the look-ups for which Helm does not wait that long. */
function unawaitedKinds(
  { manifests, origin }: Unit,
  chart: RenderedChart,
  { helm, wait, skipCrds }: HelmCommand,
): Link[] {
  const apisOf = (crds: readonly Manifest[]): Set<string> =>
    new Set(crds.flatMap(({ object }) => definitionOf(object) ?? []).flatMap(servedApis));
  const needs = (users: readonly Manifest[], apis: Set<string>, purpose: string, doubt?: string): Link[] =>
    [...groupBy(users, ({ object }) => apiOf(object))]
      .filter(([api]) => apis.has(api))
      .map(([api, group]) =>
        needsKind(api, { manifests: group, origin: group[0] && originOf(group[0], 'kind'), purpose, doubt }),
      );

  const templates = manifests.slice(skipCrds ? 0 : chart.crds.length);
  const lateCrds = templates.filter(
    (manifest) => isCrd(manifest.object) && (isHelmHook(manifest) ? helm !== 4 || !wait : !wait),
  );
  const afterInstall = templates.filter(
    (manifest) => !hookEventsOf(manifest).includes('pre-install') && isHelmHook(manifest),
  );
  const hooks = needs(afterInstall, apisOf(lateCrds), 'hook');
  if (helm === 3 || wait || skipCrds) return hooks;

  const doubt = helm ? undefined : 'Helm 3 waits for crds/ and Helm 4 does not; coldstart.toml does not say which runs';
  const fromFolder = apisOf(chart.crds);
  const gated = chart.gated.filter(({ api }) => fromFolder.has(api));
  const sure = templates.filter(
    (manifest) => !isHelmHook(manifest) && !gated.some(({ api }) => api === apiOf(manifest.object)),
  );
  return [
    ...hooks,
    ...needs(sure, fromFolder, 'crds/', doubt),
    ...gated.map(
      ({ api, manifests }): Link => ({
        ...needsKind(api, { manifests, origin, purpose: 'crds/', doubt }),
        role: 'wish',
      }),
    ),
  ];
}
