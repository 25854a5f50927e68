// Works out the objects that a command applies, through the renderers that every tool uses.

import { groupBy } from '../base/collections.ts';
import { withoutComments } from '../base/words.ts';
import { isEngineChart, targetNamespaceOf } from '../catalog/engines.ts';
import { resourceEntryOf } from '../catalog/entries.ts';
import { standIn } from '../catalog/objects.ts';
import { platformObjects } from '../catalog/platforms/index.ts';
import { runningChart } from '../catalog/running-chart.ts';
import { definitionOf, isCrd } from '../kube/crd.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { expandLists, groupKind, isKubeObject } from '../kube/object.ts';
import { isOpaque } from '../kube/opaque.ts';
import { type ClusterBuilder, standIns } from '../model/builder.ts';
import type { BlindSpot, Category, Unit, Unseen } from '../model/types.ts';
import { ANYTHING } from '../model/types.ts';
import { chartsOf } from '../model/units.ts';
import type { AppliedRelease, AppliedSource } from '../render/applied-sources.ts';
import { chartNameOf, chartSource, ReleaseValues, unseenPlatform } from '../render/applied-sources.ts';
import type { ChartResult, RenderedChart } from '../render/chart.ts';
import { whyUnrendered } from '../render/chart.ts';
import type { UnseenPart } from '../render/kustomize/types.ts';
import { whyUnbuilt } from '../render/kustomize/types.ts';
import { hasPlaceholder, readable } from '../render/placeholders.ts';
import { buildApplied, fetchApplied, kustomizationTitle, readAppliedFile } from '../render/read-applied.ts';
import type { Workspace } from '../render/workspace.ts';
import type { Json } from '../repo/json.ts';
import { objectAt, textAt, valueAt } from '../repo/json.ts';
import { type Origin, type SourceFile, textIfReadable } from '../repo/source-file.ts';
import type { FileTree } from '../repo/tree.ts';
import { joinPath } from '../repo/tree.ts';
import { renderApplied } from '../tools/helm/install/applied.ts';
import { contentsOf } from '../tools/helm/install/steps.ts';
import { ENGINE_RELEASE, isEngine } from './marks.ts';
import type { BootstrapCommand } from './reader.ts';

const BUNDLES = [
  {
    url: /prometheus-operator\/prometheus-operator\/?(.*(crds|bundle)\.yaml|\?ref=|$)/,
    group: 'monitoring.coreos.com',
    chart: 'prometheus-operator-crds',
  },
  {
    url: /kubernetes-sigs\/gateway-api\/.*(-install\.yaml|config\/crd(\/experimental)?(\?|$))/,
    group: 'gateway.networking.k8s.io',
    chart: 'gateway-helm',
  },
  {
    url: /external-snapshotter\/.*client\/config\/crd(\?|$)/,
    group: 'snapshot.storage.k8s.io',
    chart: 'snapshot-controller',
  },
];
const OWN_FILE = /^https:\/\/raw\.githubusercontent\.com\/[^/]+\/[^/]+\/(?:refs\/heads\/)?(?:main|master)\/(.+\/.+)$/;

/** The cluster that bootstraps are added to. */
export interface BootstrapTarget {
  readonly workspace: Workspace;
  readonly cluster: ClusterBuilder;
  /** Of every cluster in the repository, this one first. */
  readonly entries: readonly string[];
  /** The paths that the model holds already. */
  readonly judged: readonly string[];
  /** The folder and file names that tell this cluster from the others. */
  readonly names: readonly string[];
}

/** Objects that are applied together, such as a release. */
export interface AppliedPart {
  readonly title: string;
  readonly manifests: readonly Manifest[];
  readonly origin?: Origin;
  /** The name of the chart that they come from. */
  readonly chart?: string;
  readonly release?: { readonly name: string; readonly namespace: string; readonly onlyCrds?: boolean };
  /** What it may provide beyond `manifests`. */
  readonly blindSpot?: BlindSpot;
}

export type UnseenSource = Unseen & { readonly categories?: readonly Category[] };

/** All that one source holds. */
export class Contents {
  readonly parts: AppliedPart[] = [];
  readonly unseen: UnseenSource[] = [];
  /** A helmfile's hooks, which apply sources of their own. */
  readonly hooks: BootstrapCommand[] = [];

  /** @param title Names the bootstrap. A guess takes a chart as the engine has rendered it, where it has. */
  constructor(
    readonly target: BootstrapTarget,
    readonly title: string,
    readonly origin: Origin,
    readonly isGuess: boolean,
  ) {}

  add(source: AppliedSource): void {
    switch (source.type) {
      case 'file':
        this.#addFile(source.file);
        break;
      case 'objects':
        this.#addObjects(source.objects);
        break;
      case 'url':
        this.#addUrl(source.url);
        break;
      case 'kustomization':
        this.#addKustomization(source.path);
        break;
      case 'chart':
        this.#addRelease(source.release, isEngine(source));
        break;
      case 'platform':
        this.#addPlatform(source.name);
        break;
      case 'unknown':
        this.cannotSee(source.isPlaced ? source.what : `${source.what}, in ${this.title}`, source.why, source.hints);
        break;
    }
  }

  cannotSee(what: string, why: string, hints = what, origin = this.origin): void {
    // Without hints, it would be taken for a whole platform.
    this.unseen.push({ what, why, hints: hints.trim() || what, origin });
  }

  #addPart(part: AppliedPart): void {
    const byType = groupBy(part.manifests, ({ object }) => groupKind(object) === 'helm.cattle.io/HelmChart');
    this.parts.push({ ...part, manifests: byType.get(false) ?? [] });
    for (const { object } of byType.get(true) ?? []) this.add(releaseOfHelmChart(this.target.workspace.tree, object));
  }

  #addObjects(values: readonly Json[], title = this.title): void {
    const objects = values.flatMap((value) => expandLists(value, this.origin)).map(({ value }) => value);
    this.#addPart({ title, manifests: standIns(objects.filter(isKubeObject), this.origin), origin: this.origin });
    if (objects.some((object) => !isKubeObject(object) && isOpaque(object)))
      this.cannotSee(`a manifest in ${title}`, 'it cannot be worked out');
  }

  #addFile(file: SourceFile): void {
    const { manifests, unread } = readAppliedFile(file);
    this.#addManifests(file.path, manifests, file.external);
    if (unread) this.cannotSee(file.path, unread.why, unread.hints);
  }

  /** Objects from outside the repository are shown at the line that applies them. */
  #addManifests(title: string, manifests: readonly Manifest[], isExternal?: boolean): void {
    const objects = manifests.map(({ object }) => object);
    if (isExternal) this.#addObjects(objects, title);
    else this.#addPart({ title, manifests, origin: this.origin });
  }

  #addUrl(url: string): void {
    const { workspace } = this.target;
    if (ENGINE_RELEASE.test(url)) return;
    // A repository often points its nodes at its own files, on its main branch.
    const own = workspace.tree.file(joinPath(OWN_FILE.exec(url)?.[1] ?? '..'));
    const found = own ? { value: own } : fetchApplied(workspace, url, this.origin);
    if ('value' in found) this.#addFile(found.value);
    else this.#cannotFetch(found);
  }

  /** The kinds in a well-known release file are known without it, from a chart of the catalogue that has them too. */
  #cannotFetch(part: UnseenPart): void {
    const { what, origin } = part;
    this.unseen.push({ ...part, hints: what });
    const bundle = BUNDLES.find(({ url }) => url.test(what));
    const crds = (bundle && runningChart(bundle.chart))?.filter(
      (object) => definitionOf(object)?.group === bundle?.group,
    );
    if (crds) this.#addPart({ title: what, manifests: standIns(crds, origin), origin });
  }

  #addKustomization(path: string): void {
    const { workspace } = this.target;
    const title = kustomizationTitle(path);
    const build = buildApplied(workspace, path, this.origin);
    if (build.status !== 'built') {
      const hints = [path, ...build.kustomizations.map((file) => withoutComments(textIfReadable(file)))].join('\n');
      this.unseen.push({ what: title, ...whyUnbuilt(build), hints: hints.trim() || title, origin: this.origin });
      return;
    }
    this.#addManifests(title, build.manifests, !workspace.tree.list(path));
    for (const part of build.unseen)
      if (!ENGINE_RELEASE.test(part.what) && !isEngineChart(part.chart ?? '')) this.#cannotFetch(part);
  }

  #addRelease(release: AppliedRelease, isTheEngine: boolean): void {
    const { workspace, cluster } = this.target;
    const { origin } = this;
    const chartName = chartNameOf(release.chart);
    const chart =
      (this.isGuess ? adopterOf(cluster.units, release, chartName) : undefined) ??
      renderApplied(workspace, cluster, release, origin);
    const title = `bootstrap release ${readable(release.namespace)}/${hasPlaceholder(release.name) ? chartName : release.name}`;
    this.addChart({ ...release, title, chart, doubt: release.valuesDoubt, origin, isTheEngine });
  }

  addChart(release: RenderedBootstrapRelease): void {
    const { title, chart, namespace, doubt, origin, onlyCrds } = release;
    const own = chart.status === 'rendered' ? chart : undefined;
    const adopted = own && !doubt ? undefined : adopterOf(this.target.cluster.units, release, chart.name);
    const rendered = adopted ?? own;
    const categories: readonly Category[] = onlyCrds ? ['kind'] : ANYTHING;
    const { manifests } = contentsOf({
      chart: rendered ?? chart,
      namespace,
      hooks: true,
      skipCrds: release.skipsCrds ? origin : undefined,
    });
    const created = release.createsNamespace ? standIns([standIn('v1', 'Namespace', namespace)], origin) : [];
    const blindSpot = rendered && blindSpotOf(rendered, adopted ? undefined : doubt, categories);
    const all = [...manifests, ...created].filter(({ object }) => !onlyCrds || isCrd(object));
    this.#addPart({
      title,
      manifests: all,
      origin,
      chart: chart.name,
      release: { name: release.name, namespace, onlyCrds },
      blindSpot,
    });
    if (rendered || release.isTheEngine) return;
    const unseen = whyUnrendered(chart, 'Helm rejects it with the values that we could read');
    const [what, hints] = [`chart ${chart.name} of ${title}`, `${chart.name} ${release.name}`];
    this.unseen.push({ what, chart: chart.name, ...unseen, hints, origin, categories, partOf: title });
  }

  /** The config's `platform` says what it provides. */
  #addPlatform(name: string): void {
    if (this.target.cluster.settings.platform) return;
    const objects = platformObjects(name);
    if (objects) this.#addObjects(objects, name);
    else this.unseen.push({ ...unseenPlatform(name), origin: this.origin });
  }
}

interface RenderedBootstrapRelease
  extends Pick<AppliedRelease, 'name' | 'namespace' | 'createsNamespace' | 'skipsCrds'> {
  readonly title: string;
  readonly chart: ChartResult;
  readonly origin: Origin;
  /** Why the real release may differ. */
  readonly doubt?: string;
  readonly onlyCrds?: boolean;
  /** The engine is taken as present, so nothing is missed where its chart cannot be rendered. */
  readonly isTheEngine?: boolean;
}

function blindSpotOf(
  { name, from, doubt }: RenderedChart,
  valuesDoubt: string | undefined,
  categories: readonly Category[],
): BlindSpot | undefined {
  const open = doubt ?? valuesDoubt;
  if (open) return { what: `chart ${name} (${open})`, chart: name, categories, hints: name };
  if (from !== 'catalogue' || !categories.includes('object')) return undefined;
  return { what: `the parts of chart ${name} that the catalogue leaves out`, categories: ['object'], hints: name };
}

/** The chart of the engine's release that takes this one over. */
function adopterOf(
  units: readonly Unit[],
  { name, namespace }: Pick<AppliedRelease, 'name' | 'namespace'>,
  chartName: string,
): RenderedChart | undefined {
  const isNamesake = ({ manifest, ref }: Unit): boolean => {
    const target = targetNamespaceOf(manifest?.object) ?? ref?.namespace;
    return (textAt(manifest?.object, 'spec', 'releaseName') ?? ref?.name) === name && target === namespace;
  };
  const charts = (among: readonly Unit[]): RenderedChart[] => chartsOf(among);
  return charts(units.filter(isNamesake))[0] ?? charts(units).find((chart) => chart.name === chartName);
}

/** The release that k3s's Helm controller makes of a HelmChart. */
function releaseOfHelmChart(tree: FileTree, chart: KubeObject): AppliedSource {
  const { metadata, spec } = chart;
  const values = new ReleaseValues();
  values.add(valueAt(spec, 'valuesContent') ?? null);
  for (const [key, value] of Object.entries(objectAt(spec, 'set'))) values.set(`${key}=${value}`);
  const reference = {
    chart: textAt(spec, 'chart') ?? '',
    repository: textAt(spec, 'repo'),
    version: valueAt(spec, 'version')?.toString(),
  };
  const namespace = resourceEntryOf(chart).release?.(chart).namespace || 'default';
  return chartSource(tree, reference, {
    ...values.fields,
    name: metadata.name,
    namespace,
    createsNamespace: valueAt(spec, 'createNamespace') === true,
  });
}
