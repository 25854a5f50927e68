// The steps of a Helm install, for every engine that makes real releases.

import { operatorOf } from '../../../catalog/controllers.ts';
import { isNetworkPlugin } from '../../../catalog/known-chart.ts';
import { isBuiltInGroup } from '../../../kube/built-in.ts';
import { isCrd } from '../../../kube/crd.ts';
import {
  annotationOf,
  apiOf,
  groupKind,
  labelOf,
  type Manifest,
  namespaceOf,
  originOf,
  refOf,
} from '../../../kube/object.ts';
import { runsPods } from '../../../kube/pod.ts';
import { awaitAddressPool } from '../../../model/address-pools.ts';
import { type ClusterBuilder, mayProvide, standIns } from '../../../model/builder.ts';
import { inNamespace } from '../../../model/defaults.ts';
import { milestone, NEVER } from '../../../model/facts.ts';
import { after, awaitsHealth, following, needsKind, needsNamespace } from '../../../model/links.ts';
import { ANYTHING, type Link, type Step, type StepDraft, type Unit } from '../../../model/types.ts';
import type { ChartResult, RenderedChart } from '../../../render/chart.ts';
import { hookEventsOf, isHelmHook, RELEASE_NAME } from '../../../render/chart.ts';
import { requestOf } from '../../../render/chart-crds.ts';
import { doubtsAboutHelm } from '../../../render/old-releases.ts';
import { textAt } from '../../../repo/json.ts';
import type { Origin } from '../../../repo/source-file.ts';
import { absentVersionDefect, chartDefect } from '../../../rules/build-error.ts';
import { recordDefects } from './delivery.ts';
import { byInstallOrder, type HelmMajor, hooksFor, isAwaitedHook, runsOnUpgrade } from './order.ts';
import { ownershipRefusal } from './ownership.ts';

export interface Install {
  readonly chart: ChartResult;
  readonly helm: HelmMajor;
  readonly namespace: string;
  /** The line that sets `namespace`. */
  readonly namespaceOrigin?: Origin;
  /** Where the release record is kept, unless that namespace is sure to exist. */
  readonly storageNamespace?: { readonly name: string; readonly origin?: Origin; readonly doubt?: string };
  readonly createNamespace: boolean;
  /** The line that leaves out the `crds/` folder. */
  readonly skipCrds?: Origin;
  readonly hooks: boolean;
  /** Picks the test hooks that have to pass after the install. */
  readonly runsTest?: (name: string) => boolean;
  /** Set where a failed install is uninstalled before the next attempt; with a doubt, where the order of kinds is not known. */
  readonly uninstallsFailure?: { readonly doubt?: string };
  /** Who goes on from a failed install with an upgrade, which runs no install hook. */
  readonly upgradesFailure?: Step['skippedOnRerun'];
  /** Which objects must be ready before the install ends. */
  readonly waitsFor: readonly ('workloads' | 'jobs' | 'resources' | 'addresses')[];
  /** Seconds that a wait may last, all attempts together. */
  readonly patience?: number;
  /** Failures before the release is stored do not spend an attempt. */
  readonly earlyFailuresAreFree?: boolean;
  /** Set where Helm refuses an object that something else has created; with a doubt, where it may. */
  readonly checksOwnership?: { readonly doubt?: string };
  /** Hooks that are already known to fail. They are left out, so that the rest is judged. */
  readonly reported?: readonly Manifest[];
  /** Why the rendering may not be the real one, besides the chart's own doubt. */
  readonly doubt?: string;
}

/** `helm upgrade --install` on a command line. */
export interface HelmCommand
  extends Pick<Install, 'chart' | 'namespace' | 'namespaceOrigin' | 'createNamespace' | 'skipCrds' | 'doubt'> {
  /** Why the real command may name or create another namespace. */
  readonly namespaceDoubt?: string;
  /** Undefined where it may be either. */
  readonly helm: HelmMajor | undefined;
  readonly wait: boolean;
  readonly waitForJobs?: boolean;
  /** Helm 4 waits only for what Helm 3 would. */
  readonly legacyWait?: boolean;
  /** The caller waits for the workloads and Jobs, whether or not Helm does. With a doubt, it goes on if they fail. */
  readonly tracked?: { readonly doubt?: string };
  readonly takeOwnership?: boolean;
  readonly noHooks?: boolean;
}

/** The fields of a release's unit that follow from its chart. */
export function contentsOf(
  install: Pick<Install, 'chart' | 'skipCrds' | 'hooks' | 'runsTest' | 'namespace' | 'namespaceOrigin' | 'doubt'>,
  origin?: Origin,
): Pick<Unit, 'manifests' | 'charts' | 'values'> {
  const { chart, skipCrds, hooks, runsTest, namespace, namespaceOrigin } = install;
  const request = requestOf(chart);
  const values = request && { request, doubt: install.doubt };
  if (chart.status !== 'rendered') return { manifests: [], values };
  const runs = (manifest: Manifest): boolean => {
    const events = hookEventsOf(manifest);
    if (events.includes('test') && runsTest?.(manifest.object.metadata.name)) return true;
    return events.length === 0 || (hooks && (events.includes('pre-install') || events.includes('post-install')));
  };
  const templates = chart.templates.filter(runs).map((manifest) => inNamespace(manifest, namespace, namespaceOrigin));
  return {
    manifests: [...(skipCrds ? [] : chart.crds), ...templates],
    charts: [{ chart, origin, crdsLeftOut: skipCrds }],
    values,
  };
}

/** Adds the install of a unit made with `contentsOf`, and returns its last step. */
export function addInstall(cluster: ClusterBuilder, unit: Unit, install: Install, start: readonly Link[]): StepDraft {
  const { chart } = install;
  if (isNetworkPlugin(chart.name)) addNetworkPlugin(cluster, unit, chart);
  return chart.status === 'rendered'
    ? addRenderedInstall(cluster, unit, install, chart, start)
    : addBlindInstall(cluster, unit, install, start);
}

function addRenderedInstall(
  cluster: ClusterBuilder,
  unit: Unit,
  install: Install,
  chart: RenderedChart,
  start: readonly Link[],
): StepDraft {
  const doubt = chart.doubt ?? install.doubt;
  const free = install.earlyFailuresAreFree;
  cluster.defects.push(...recordDefects(unit, chart, doubt));
  const crds = install.skipCrds ? [] : chart.crds;
  const templates = unit.manifests.slice(crds.length).filter((manifest) => !install.reported?.includes(manifest));
  const ordinary = templates.filter((manifest) => !isHelmHook(manifest));

  const prepared =
    crds.length > 0
      ? [after(cluster.step(unit, 'applies its crds/ folder', start, { applies: crds, free, doubt }))]
      : start;
  const gatedApis = new Set(chart.gated.map(({ api }) => api));
  const looksUp = ordinary.filter(({ object }) => !gatedApis.has(apiOf(object)));
  const links = [...prepared, ...capabilityLinks(unit, chart)];
  const resolved = cluster.step(unit, 'resolves every kind before it creates anything', links, {
    looksUp,
    free,
    doubt,
  });
  if (install.checksOwnership) addOwnershipConflicts(cluster, resolved, ordinary, install.checksOwnership.doubt);

  let last = addHooks(cluster, install, 'pre-install', templates, addStorage(cluster, install, resolved), doubt);
  const hooked = after(last);
  const keptIf = install.uninstallsFailure && { ...install.uninstallsFailure, fact: milestone() };
  const writes = byInstallOrder(ordinary, install.helm).map(([kind, applies]) => {
    last = cluster.step(unit, `creates its ${kind} objects`, [hooked, following(last)], {
      applies,
      looksUp: [],
      doubt,
      keptIf,
    });
    return last;
  });
  const created = cluster.step(unit, 'has created its objects', [hooked, ...writes.map(after)]);
  if (keptIf) created.provides.push(keptIf.fact);
  if (doubt) mayProvide(created, `chart ${chart.name} (${doubt})`, ANYTHING, { chart: chart.name });
  else if (chart.from === 'catalogue')
    mayProvide(created, `the parts of chart ${chart.name} that the catalogue leaves out`, ['object']);

  const awaited = ordinary
    .filter((manifest) => isAwaited(manifest, install))
    .map((manifest) => awaits(manifest, install));
  const balancers = install.waitsFor.includes('addresses')
    ? ordinary.filter(({ object }) => object.kind === 'Service' && textAt(object, 'spec', 'type') === 'LoadBalancer')
    : [];
  const settled =
    awaited.length + balancers.length > 0
      ? cluster.step(unit, 'waits for its objects', [after(created), ...awaited], { doubt })
      : created;
  for (const service of balancers) {
    const error = `Service does not have load balancer ingress IP address: ${namespaceOf(service.object)}/${service.object.metadata.name}`;
    cluster.later.push((inventory) => awaitAddressPool(cluster, inventory, settled, service, error));
  }
  const installed = addHooks(cluster, install, 'post-install', templates, settled, doubt);
  const tests = templates.filter(({ object }) => install.runsTest?.(object.metadata.name));
  return addHooks(cluster, install, 'test', tests, installed, doubt);
}

function addBlindInstall(cluster: ClusterBuilder, unit: Unit, install: Install, start: readonly Link[]): StepDraft {
  const { chart, namespace, namespaceOrigin } = install;
  const stored = addStorage(cluster, install, cluster.step(unit, 'renders its chart', start));
  const doubt = `chart ${chart.name} may create that namespace itself`;
  const needs = needsNamespace(namespace, { manifests: [], origin: namespaceOrigin, doubt });
  const step = cluster.step(unit, 'installs its chart', [after(stored), needs]);
  if (chart.status === 'unseen' && chart.absentVersion) {
    mayProvide(step, `chart ${chart.name}, which cannot be fetched`, ANYTHING, { chart: chart.name });
    cluster.defects.push({ ...absentVersionDefect(unit, chart.why, chart.absentVersion), doubt: install.doubt });
  } else if (chart.status === 'unseen') {
    const what = `chart ${chart.name}${chart.version ? ` ${chart.version}` : ''}`;
    cluster.cannotSee(step, {
      what,
      chart: chart.name,
      why: chart.why,
      cause: chart.cause,
      origin: unit.origin,
      isRecordable: chart.isRecordable,
    });
  } else if (chart.status === 'failed') {
    mayProvide(step, `chart ${chart.name}, which does not render`, ANYTHING, { chart: chart.name });
    cluster.defects.push({
      ...chartDefect(unit, 'Helm', chart),
      ...doubtsAboutHelm(chart.message),
      doubt: install.doubt,
    });
  }
  return step;
}

function addStorage(cluster: ClusterBuilder, install: Install, previous: StepDraft): StepDraft {
  const { unit } = previous;
  const { namespace, namespaceOrigin, storageNamespace, earlyFailuresAreFree: free } = install;
  let last = previous;
  if (install.createNamespace) {
    const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels: { name: namespace } } };
    const applies = standIns([object], namespaceOrigin ?? unit.origin ?? unit.title);
    last = cluster.step(unit, 'creates its namespace', [after(last)], { applies, free });
  }
  if (!storageNamespace) return last;
  const needs = needsNamespace(storageNamespace.name, {
    manifests: [],
    origin: storageNamespace.origin,
    purpose: 'release record',
    doubt: storageNamespace.doubt,
  });
  return cluster.step(unit, 'stores the release', [after(last), needs], { free });
}

function addHooks(
  cluster: ClusterBuilder,
  install: Install,
  event: string,
  templates: readonly Manifest[],
  previous: StepDraft,
  doubt?: string,
): StepDraft {
  const { unit } = previous;
  return hooksFor(event, templates, install.helm).reduce((last, hook) => {
    const { kind, metadata } = hook.object;
    const name = `its ${event} hook ${kind} ${metadata.name}`;
    const repeats = event === 'test' || runsOnUpgrade(hook);
    const traits = { doubt, skippedOnRerun: repeats ? undefined : install.upgradesFailure };
    const created = cluster.step(unit, `creates ${name}`, [after(last)], { applies: [hook], ...traits });
    if (!isAwaitedHook(hook)) return created;
    return cluster.step(unit, `waits for ${name}`, [after(created), awaits(hook, install)], traits);
  }, previous);
}

function isAwaited({ object }: Manifest, { waitsFor }: Install): boolean {
  if (!isBuiltInGroup(object.apiVersion)) return waitsFor.includes('resources');
  if (object.kind === 'Job') return waitsFor.includes('jobs');
  return waitsFor.includes('workloads') && (runsPods(object) || groupKind(object) === 'PersistentVolumeClaim');
}

export const awaitsObject = (manifest: Manifest, doubt?: string): Link =>
  awaitsHealth(refOf(manifest.object), { manifests: [manifest], origin: originOf(manifest, 'kind'), doubt });

const awaits = (manifest: Manifest, { patience }: Install): Link => ({ ...awaitsObject(manifest), patience });

/** What the templates ask of `.Capabilities`. */
function capabilityLinks({ origin }: Unit, { gated, requires }: RenderedChart): Link[] {
  return [
    ...requires.map(({ api, message }) =>
      needsKind(api, { manifests: [], origin, purpose: 'rendering', clusterError: message }),
    ),
    ...gated.map(({ api, manifests }): Link => ({ ...needsKind(api, { manifests, origin }), role: 'wish' })),
  ];
}

function addOwnershipConflicts(
  cluster: ClusterBuilder,
  check: StepDraft,
  templates: readonly Manifest[],
  doubt?: string,
): void {
  cluster.later.push((inventory) => {
    for (const manifest of templates) {
      const target = inventory.refOf(manifest);
      for (const { step: other, manifest: copy } of inventory.find(target)) {
        const own = other.unit === check.unit && !other.unit.charts?.[0]?.chart.crds.includes(copy);
        if (
          own ||
          isSameRelease(other.unit, check.unit) ||
          other.unit.type === 'given' ||
          other.background ||
          isAdoptable(copy)
        )
          continue;
        const reason = {
          target,
          manifests: [manifest],
          origin: originOf(manifest, 'kind'),
          other,
          doubt: doubt ?? other.doubt,
        };
        check.links.push({
          fact: NEVER,
          role: 'need',
          once: other.done,
          reason: { ...reason, type: 'ownership', refusal: ownershipRefusal(target) },
        });
      }
    }
  });
}

/** A second install under one name is an upgrade, whichever tool made the first. */
function isSameRelease(first: Unit, second: Unit): boolean {
  const [one, other] = [first.ref, second.ref];
  return first !== second && one?.kind === 'Release' && one.name === other?.name && one.namespace === other.namespace;
}

/** Someone has written Helm's ownership marks by hand. */
function isAdoptable({ object }: Manifest): boolean {
  return labelOf(object, 'app.kubernetes.io/managed-by') === 'Helm' && !!annotationOf(object, RELEASE_NAME);
}

/** No Pod runs without the network plugin, the engine's included, so it was installed first and its kinds are served. */
export function addNetworkPlugin(cluster: ClusterBuilder, unit: Unit, chart: ChartResult): void {
  const what = `the network plugin ${chart.name}`;
  if (chart.status !== 'rendered') {
    mayProvide(cluster.given(what, [], unit.origin), what, ['kind'], { hints: chart.name });
    return;
  }
  const registered = chart.templates.flatMap(({ object }) => operatorOf(object)?.registers ?? []);
  const manifests = [...chart.crds, ...chart.templates, ...standIns(registered, unit.origin ?? what)];
  cluster.given(
    what,
    manifests.filter(({ object }) => isCrd(object)),
    unit.origin,
  );
}
