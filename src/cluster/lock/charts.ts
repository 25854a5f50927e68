// Finds on the cluster the releases whose charts could not be seen.

import { UnreadableError } from '../../base/errors.ts';
import type { KubeObject } from '../../kube/object.ts';
import { annotationOf, describe, groupKind, keyOf, keyOfManifest, kindAndName, refOf } from '../../kube/object.ts';
import { hasLabels } from '../../kube/selector.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import { chartsOf, isRunByTool } from '../../model/units.ts';
import type { RenderedChart } from '../../render/chart.ts';
import { RELEASE_NAME } from '../../render/chart.ts';
import type { Knowledge } from '../../render/helm/facts.ts';
import type { ChartRelease } from '../../render/helm/release.ts';
import { labelOfRelease, storableOf } from '../../render/helm/release.ts';
import type { JsonObject } from '../../repo/json.ts';
import { objectAt, textAt } from '../../repo/json.ts';
import { TOOLS } from '../../tools/index.ts';
import type { ChartInstallation } from '../../tools/live.ts';
import { writersOf } from '../audit/writers.ts';
import { DEFINITIONS } from '../discovery.ts';
import type { Listed } from '../listing.ts';
import type { LiveObjects } from '../live-objects.ts';
import type { ReleaseRecord } from '../releases.ts';
import { listReleases, namesOfOwnCrds } from '../releases.ts';
import { compare } from './compare.ts';
import { installedAsObjects } from './from-objects.ts';
import type { RecordContext } from './from-record.ts';
import { hasSubcharts, installedByRecord } from './from-record.ts';
import type { Installed } from './storable.ts';
import { knowledgeOf, NotRecorded } from './storable.ts';

export interface ChartContext {
  readonly objects: LiveObjects;
  readonly model: ClusterModel;
  /** The keys of the releases that a commit asks for. Undefined if the checkout lacks it. */
  keysAt(commit: string): Promise<ReadonlySet<string> | undefined>;
}

type Content = ReleaseRecord & {
  readonly content?: JsonObject;
  readonly firstDeployed: number;
  readonly hasSubcharts: boolean;
  readonly crds: readonly string[];
};

/** Helm applies the `crds/` folders, waits up to a minute for them, and then notes the time of the release. */
const CRDS_BEFORE_RELEASE = 90_000;

/** For each release, what may be stored of it, or why nothing may. */
export async function recordCharts(
  wanted: ReadonlyMap<string, ChartRelease>,
  context: ChartContext,
): Promise<Map<string, Knowledge | string>> {
  let records: Promise<Listed<Content>> | undefined;
  const recordsOf = (): Promise<Listed<Content>> => (records ??= readRecords([...wanted.values()], context.objects));
  const entries = [...wanted].map(async ([key, release]): Promise<[string, Knowledge | string]> => {
    try {
      return [key, knowledgeOf(release, await installedBy(key, release, context, recordsOf))];
    } catch (error) {
      if (error instanceof NotRecorded || error instanceof UnreadableError) return [key, error.message];
      throw error;
    }
  });
  return new Map(await Promise.all(entries));
}

/** Only the records of `wanted` are kept whole. */
function readRecords(wanted: readonly ChartRelease[], { client }: LiveObjects): Promise<Listed<Content>> {
  const labels = new Set(wanted.map(labelOfRelease));
  return listReleases(client, (content, { namespace, name }) => ({
    content: labels.has(`${namespace}/${name}`) ? content : undefined,
    firstDeployed: Date.parse(textAt(content, 'info', 'first_deployed') ?? ''),
    hasSubcharts: !!content && hasSubcharts(content),
    crds: content ? namesOfOwnCrds(content) : [],
  }));
}

async function installedBy(
  key: string,
  release: ChartRelease,
  context: ChartContext,
  recordsOf: () => Promise<Listed<Content>>,
): Promise<Installed> {
  const { declaredBy, templateOnly, postRenderers = [], namespace, releaseName } = release.request;
  if (!storableOf(release)) throw new NotRecorded("a Secret's value is in its name or its settings");
  const { installation, unknowns } = declaredBy
    ? await installationOf(declaredBy, release, context.objects)
    : { installation: undefined, unknowns: [] };
  let installed: Installed;
  if (declaredBy && installation?.applied) {
    for (const commit of installation.applied.commits) await demandSameAt(commit, key, context);
    installed = await installedAsObjects(
      installation.applied,
      otherSourcesOf(declaredBy, release, context.model),
      context.objects,
    );
  } else {
    if (templateOnly) throw new NotRecorded('it is only rendered, so the cluster has no record of it');
    if (!declaredBy && postRenderers.length > 0) throw new NotRecorded('the cluster does not show how it was patched');
    const { items, unlisted } = await recordsOf();
    const record = items.find((each) => each.namespace === namespace && each.name === releaseName);
    if (!record)
      throw new NotRecorded(
        unlisted[0]
          ? `Helm's records are in ${unlisted[0].what}, and ${unlisted[0].why}`
          : 'the cluster has no such release',
      );
    if (!record.content) throw new NotRecorded("Helm's record of it is damaged");
    installed = installedByRecord(
      release,
      record.content,
      await subchartCrdsOf(record, items, installation?.crdLabels, context),
    );
  }
  return { ...installed, secrets: [...installed.secrets, ...unknowns] };
}

async function installationOf(
  declared: KubeObject,
  { name }: ChartRelease,
  objects: LiveObjects,
): Promise<{ installation?: ChartInstallation; unknowns: string[] }> {
  const engine = TOOLS.find(({ live }) => live?.declaresCharts === groupKind(declared))?.live;
  if (!engine) return { unknowns: [] };
  const title = describe(refOf(declared));
  const live = await objects.get(refOf(declared));
  if (typeof live === 'string')
    throw new NotRecorded(`${title} ${live === 'absent' ? 'is not on the cluster' : 'cannot be read'}`);
  const { differsAt, unknowns } = compare(engine.chartSettingsOf(declared), engine.chartSettingsOf(live));
  if (differsAt) throw new NotRecorded(`the cluster has ${title} with another chart, version or values`);
  const installation = engine.installationOf(live, name);
  if (installation.whyNot) throw new NotRecorded(`${title}: ${installation.whyNot}`);
  return { installation, unknowns };
}

async function demandSameAt(commit: string, key: string, { keysAt }: ChartContext): Promise<void> {
  const keys = /^[0-9a-f]{40,64}$/.test(commit) ? await keysAt(commit) : undefined;
  const short = commit.replace(/[^0-9a-f]/g, '').slice(0, 7);
  if (!keys) throw new NotRecorded(`the cluster read its files at commit ${short}, which this checkout lacks`);
  if (!keys.has(key))
    throw new NotRecorded(`the cluster runs commit ${short}, where its chart or its values are other ones`);
}

/** The cluster lists a unit's objects as one, so at most one of its sources may be unseen. */
function otherSourcesOf(declared: KubeObject, release: ChartRelease, { units, steps }: ClusterModel): Set<string> {
  const unit = units.filter(isRunByTool).find(({ ref }) => ref && keyOf(ref) === keyOf(refOf(declared)));
  if (!unit) throw new NotRecorded('it is applied to another cluster');
  const isOwn = (chart: RenderedChart): boolean => chart.name === release.name;
  const charts = chartsOf([unit]);
  const unseen = steps.filter((step) => step.unit === unit && !step.background).flatMap(({ blindSpots }) => blindSpots);
  const isShared =
    unseen.some(
      ({ chart, categories }) => chart !== release.name && categories.includes('kind') && !charts.some(isOwn),
    ) || charts.some((chart) => !isOwn(chart) && chart.from === 'catalogue');
  if (isShared)
    throw new NotRecorded(
      `${unit.title} has another source that could not be seen, and the cluster does not tell their objects apart`,
    );
  const own = new Set(
    charts
      .filter(isOwn)
      .flatMap(({ crds, templates }) => [...crds, ...templates])
      .map(({ object }) => kindAndName(object)),
  );
  return new Set(unit.manifests.filter(({ object }) => !own.has(kindAndName(object))).map(keyOfManifest));
}

/** Helm records no subchart. Its CRDs bear the engine's labels, or else were made by Helm just before the release. */
async function subchartCrdsOf(
  record: Content,
  all: readonly Content[],
  labels: ChartInstallation['crdLabels'],
  { objects, model }: ChartContext,
): Promise<RecordContext> {
  if (!record.hasSubcharts) return { markedCrds: [], strayCrds: [] };
  const crds = await objects.list(DEFINITIONS);
  if (!crds) throw new NotRecorded('the CRDs of its subcharts cannot be listed');
  const outline = ({ apiVersion, kind, metadata, spec }: KubeObject): KubeObject => ({
    apiVersion,
    kind,
    metadata: { name: metadata.name },
    spec,
  });
  const fromFolders = crds.filter((crd) => !annotationOf(crd, RELEASE_NAME));
  if (labels)
    return {
      markedCrds: fromFolders.filter(({ metadata }) => hasLabels(objectAt(metadata, 'labels'), labels)).map(outline),
      strayCrds: [],
    };
  const unclaimed = fromFolders.filter(
    (crd) => writersOf(crd).creator?.manager === 'helm' && !all.some((each) => each.crds.includes(crd.metadata.name)),
  );
  const makersOf = ({ metadata }: KubeObject): Content[] =>
    all.filter(({ firstDeployed, hasSubcharts }) => {
      const lead = firstDeployed - Date.parse(`${metadata.creationTimestamp}`);
      return hasSubcharts && lead >= 0 && lead <= CRDS_BEFORE_RELEASE;
    });
  const isSure = (crd: KubeObject): boolean => makersOf(crd).length === 1;
  const isExplained = (crd: KubeObject): boolean => isSure(crd) || model.inventory.find(refOf(crd)).length > 0;
  return {
    markedCrds: unclaimed.filter((crd) => isSure(crd) && makersOf(crd)[0] === record).map(outline),
    strayCrds: unclaimed.filter((crd) => !isExplained(crd)).map(({ metadata }) => metadata.name),
  };
}
