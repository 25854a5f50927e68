import { groupBy } from '../../base/collections.ts';
import { kindDefinedBy } from '../../kube/crd.ts';
import { apiOf, groupKind, type KubeObject, type Manifest, originOf, refOf } from '../../kube/object.ts';
import { exists, ready } from '../../model/facts.ts';
import { after, following, inherently, needsKind } from '../../model/links.ts';
import type { Link, StepDraft, Unit } from '../../model/types.ts';
import { hookEventsOf, isHelmHook, isKept } from '../../render/chart.ts';
import { listAt, objectAt, textAt, valueAt } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import { valuesKeyDefect } from '../../rules/missing-object.ts';
import { addInstall, contentsOf, type Install } from '../helm/install/steps.ts';
import { secondsAt } from './api.ts';
import { hasHelm4Default, type Installation, since } from './installation.ts';
import { chartSourceOf, keepsRetrying, type RenderedRelease } from './release.ts';
import type { ReleaseUnit } from './rewrite/units.ts';
import { unresolvedValuesError, VALUE_SOURCES } from './values.ts';
import { type FluxContext, refuseCrossNamespace, settingsLinks, sourceLinks, startLinks } from './waits.ts';

const DEFAULT_TIMEOUT = 300;
const ORDER_OF_KINDS =
  'Flux 2.8 and later create webhooks before custom resources; the repository does not say which runs';
const MAY_ADOPT = 'Flux 2.4 and later adopt the object; the repository does not say which runs';

/** A test that is switched on decides readiness, unless its failures are ignored. */
function testsOf(release: KubeObject): Install['runsTest'] {
  const test = objectAt(release, 'spec', 'test');
  const isIgnored = valueAt(release, 'spec', 'install', 'remediation', 'ignoreTestFailures') ?? test.ignoreFailures;
  if (test.enable !== true || isIgnored === true) return undefined;
  const named = (exclude: boolean): (string | undefined)[] =>
    listAt(test, 'filters').flatMap((filter) =>
      !!valueAt(filter, 'exclude') === exclude ? textAt(filter, 'name') : [],
    );
  return (name) => !named(true).includes(name) && (named(false).length === 0 || named(false).includes(name));
}

function attemptsOf(release: KubeObject, flux: Installation): number {
  // RetryOnFailure keeps a failed install and retries it as an upgrade, so the upgrade's strategy decides from then on.
  if (keepsRetrying(release, 'install', flux.flags))
    return keepsRetrying(release, 'upgrade', flux.flags) ? Number.POSITIVE_INFINITY : 2;
  const retries = valueAt(release, 'spec', 'install', 'remediation', 'retries');
  if (typeof retries !== 'number') return 1;
  return retries < 0 ? Number.POSITIVE_INFINITY : retries + 1;
}

/** Where attempts run out, the last failure is left in place, and a reset goes on from there. */
function alwaysUninstalls(release: KubeObject, flux: Installation): boolean {
  const undoesLast = valueAt(release, 'spec', 'install', 'remediation', 'remediateLastFailure') === true;
  return !keepsRetrying(release, 'install', flux.flags) && (undoesLast || !Number.isFinite(attemptsOf(release, flux)));
}

function lineThatSkipsCrds(flux: Installation, manifest: Manifest): Origin | undefined {
  const install = objectAt(manifest.object, 'spec', 'install');
  if (install.crds) return install.crds === 'Skip' ? originOf(manifest, 'spec', 'install', 'crds') : undefined;
  // The field skipCRDs is still accepted, but nothing has read it since Flux 2.2.
  const skips = install.skipCRDs === true && since(flux, 2) === false;
  return skips ? originOf(manifest, 'spec', 'install', 'skipCRDs') : undefined;
}

/** Whether a wait polls each object's status, as it does from Flux 2.8. Undefined where the version is not known. */
function readsStatus(release: KubeObject, flux: Installation): boolean | undefined {
  return textAt(release, 'spec', 'waitStrategy', 'name') !== 'legacy' && hasHelm4Default(flux);
}

function installOf(flux: Installation, manifest: Manifest, { chart, namespace, doubt }: RenderedRelease): Install {
  const { object } = manifest;
  const isSet = (field: string): boolean => valueAt(object, 'spec', 'install', field) === true;
  const target = textAt(object, 'spec', 'targetNamespace');
  const storage = textAt(object, 'spec', 'storageNamespace');
  const helm4 = hasHelm4Default(flux) !== false;
  const rerun = keepsRetrying(object, 'install', flux.flags) ? 'by-tool' : 'by-person';
  const adopts = !isSet('disableTakeOwnership') && since(flux, 4);
  const awaited: Install['waitsFor'][number][] = ['workloads'];
  if (!isSet('disableWaitForJobs')) awaited.push('jobs');
  awaited.push(readsStatus(object, flux) ? 'resources' : 'addresses');
  const timeout =
    secondsAt(object, 'spec', 'install', 'timeout') ?? secondsAt(object, 'spec', 'timeout') ?? DEFAULT_TIMEOUT;
  return {
    chart,
    helm: helm4 ? 4 : 3,
    namespace,
    namespaceOrigin: originOf(manifest, ...(target ? ['spec', 'targetNamespace'] : ['metadata', 'namespace'])),
    storageNamespace: storage ? { name: storage, origin: originOf(manifest, 'spec', 'storageNamespace') } : undefined,
    createNamespace: !!target && isSet('createNamespace'),
    skipCrds: lineThatSkipsCrds(flux, manifest),
    hooks: !isSet('disableHooks'),
    runsTest: testsOf(object),
    upgradesFailure: alwaysUninstalls(object, flux) ? undefined : rerun,
    uninstallsFailure: alwaysUninstalls(object, flux)
      ? { doubt: helm4 && !since(flux, 8) ? ORDER_OF_KINDS : undefined }
      : undefined,
    waitsFor: isSet('disableWait') ? [] : awaited,
    patience: timeout * attemptsOf(object, flux),
    earlyFailuresAreFree: since(flux, 2) === true,
    checksOwnership: adopts ? undefined : { doubt: adopts === undefined ? MAY_ADOPT : undefined },
    doubt,
  };
}

export function releaseTraits(
  flux: Installation,
  manifest: Manifest,
  release?: RenderedRelease,
): Omit<ReleaseUnit, 'title'> {
  const contents = release ? contentsOf(installOf(flux, manifest, release), release.origin) : { manifests: [] };
  const attempts = attemptsOf(manifest.object, flux);
  const asked = valueAt(manifest.object, 'spec', 'install', 'serverSideApply');
  const serverSide = typeof asked === 'boolean' ? asked : hasHelm4Default(flux);
  return {
    type: 'flux-release',
    origin: release?.origin,
    attempts,
    workers: flux.workers.helm,
    serverSide,
    flags: flux.flags,
    ...contents,
  };
}

export function addReleaseSteps(context: FluxContext, manifest: Manifest, release: RenderedRelease, unit: Unit): void {
  const { cluster, flux } = context;
  const source = chartSourceOf(manifest);
  const sourceOrigin = originOf(manifest, ...(source?.path ?? []), 'name');
  const links = [
    ...startLinks(context, manifest),
    ...(source ? sourceLinks(context, source.ref, sourceOrigin) : []),
    ...settingsLinks(manifest, 'values', VALUE_SOURCES),
  ];
  if (source) refuseCrossNamespace(context, unit, source.ref, sourceOrigin);
  if (release.valuesFailure) {
    const clusterError = unresolvedValuesError(release.valuesFailure.target);
    cluster.defects.push({ ...valuesKeyDefect(unit, release.valuesFailure), clusterError });
  }
  if (source && valueAt(manifest.object, 'spec', 'chart')) {
    const { namespace, name } = manifest.object.metadata;
    const chart = { ...source.ref, kind: 'HelmChart', name: `${namespace}-${name}` };
    const waits = [inherently(exists(refOf(manifest.object))), inherently(exists(source.ref), 'unit')];
    cluster.step(unit, 'has its HelmChart built', waits, { provides: [exists(chart), ready(chart)], background: true });
  }
  const prepared = cluster.step(unit, 'gets its chart and values', links, { free: true });
  const start = [after(prepared), ...addCachedLookUps(context, manifest, prepared)];
  const installed = addInstall(cluster, unit, installOf(flux, manifest, release), start);
  cluster.step(unit, 'is Ready', [after(installed)], { provides: [ready(refOf(manifest.object))] });
}

/**
 * The controller keeps one list of kinds for a whole install, so a hook cannot use a CRD of the chart's templates.
 * With `persistentClient: false` only its wait does, and reads that list just after the CRD is created.
 * Returns the links that put the install after the list.
 */
function addCachedLookUps({ cluster, flux }: FluxContext, { object }: Manifest, prepared: StepDraft): Link[] {
  const { unit } = prepared;
  const chart = unit.charts?.[0]?.chart;
  const isPersistent = valueAt(object, 'spec', 'persistentClient') !== false;
  const waitsTheOldWay =
    readsStatus(object, flux) === false && valueAt(object, 'spec', 'install', 'disableWait') !== true;
  if (!chart || (!isPersistent && waitsTheOldWay)) return [];
  const hooks = unit.manifests.filter((manifest) => hookEventsOf(manifest).includes('post-install'));
  return [...groupBy(hooks, (hook) => apiOf(hook.object))].flatMap(([api, manifests]) => {
    const [first] = manifests as [Manifest];
    const crd = unit.manifests.find((each) => kindDefinedBy(each.object) === groupKind(first.object));
    if (!crd || chart.crds.includes(crd) || isHelmHook(crd)) return [];
    const link = needsKind(api, { manifests, origin: originOf(first, 'kind'), purpose: 'hook', doubt: chart.doubt });
    // A later attempt finds the CRD if the failure has left it in place.
    const isLeft = keepsRetrying(object, 'install', flux.flags) || isKept(crd.object);
    const step = cluster.step(unit, 'lists the kinds for its hooks', [after(prepared), link], {
      free: isLeft && unit.attempts > 1,
    });
    if (!isPersistent) return [];
    return alwaysUninstalls(object, flux) && !isLeft ? after(step) : following(step);
  });
}
