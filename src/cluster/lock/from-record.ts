// What a release installed, from the record that Helm keeps of it.

import { uniqueBy } from '../../base/collections.ts';
import { isCrd } from '../../kube/crd.ts';
import type { KubeObject } from '../../kube/object.ts';
import { groupOf } from '../../kube/object.ts';
import { scalarsIn } from '../../kube/secret-paths.ts';
import { markedValuesOf } from '../../render/chart.ts';
import type { LocalChart } from '../../render/helm/local-chart.ts';
import { writesKind } from '../../render/helm/questions.ts';
import type { ChartRelease } from '../../render/helm/release.ts';
import { highestMatch } from '../../render/remote/versions.ts';
import type { Json, JsonObject } from '../../repo/json.ts';
import { listAt, textAt, valueAt } from '../../repo/json.ts';
import { filesIn, manifestsOfRecord, objectsInRecord } from '../releases.ts';
import { compare } from './compare.ts';
import type { Installed } from './storable.ts';
import { NotRecorded } from './storable.ts';

export interface RecordContext {
  /** The CRDs of its `crds/` folders, as far as marks on the cluster tell. */
  readonly markedCrds: readonly KubeObject[];
  /** The names of CRDs that Helm installed for some release that cannot be told. */
  readonly strayCrds: readonly string[];
}

const FIRST_INSTALL_ONLY = /\blookup\b|\.IsInstall|\.IsUpgrade/;
const ASKS_THE_CLUSTER = /capabilities|\blookup\b/i;
const ORDERING_KINDS = ['Namespace', 'CustomResourceDefinition', 'ServiceAccount'];

function objectsIn(text: string): KubeObject[] {
  const { objects, isWhole } = objectsInRecord(text);
  if (!isWhole) throw new NotRecorded("the manifest in Helm's record cannot be read");
  return objects;
}

export const hasSubcharts = (record: JsonObject): boolean =>
  listAt(record, 'chart', 'metadata', 'dependencies').length > 0;

function ownCrdsIn(record: JsonObject): KubeObject[] {
  return [...filesIn(record, 'files')].flatMap(([path, text]) =>
    /^crds\/.*\.(ya?ml|json)$/i.test(path) ? objectsIn(text) : [],
  );
}

/** Throws NotRecorded where the release is not the one that the repository asks for. */
export function installedByRecord(
  release: ChartRelease,
  record: JsonObject,
  { markedCrds, strayCrds }: RecordContext,
): Installed {
  const { request } = release;
  const version = textAt(record, 'chart', 'metadata', 'version') ?? '';
  const sources = filesIn(record, 'templates');
  demandSameChart(release, record, version);
  const { differsAt, unknowns } = compare(markedValuesOf(request), record.config);
  // A key further down may be a Secret's own, such as a user's name.
  const key =
    differsAt?.[0] !== undefined && valueAt(request.values, differsAt[0]) !== undefined && !request.secretKeys?.length
      ? `, under ${differsAt[0]}`
      : '';
  if (differsAt) throw new NotRecorded(`the cluster has it with other values${key}`);

  const templates = manifestsOfRecord(record).flatMap(objectsIn);
  const crds = uniqueBy([...ownCrdsIn(record), ...markedCrds], ({ metadata }) => metadata.name).filter(
    ({ metadata }) => !templates.some((each) => isCrd(each) && each.metadata.name === metadata.name),
  );
  const writing = (kind: string): string[] => [...sources.values()].filter((text) => writesKind(text, kind));
  const helpers = [...sources].flatMap(([path, text]) =>
    /(^|\/)_[^/]*$/.test(path) && ASKS_THE_CLUSTER.test(text) ? text : [],
  );
  const skipped = ORDERING_KINDS.find(
    (kind) =>
      !templates.some((each) => each.kind === kind) && writing(kind).some((text) => FIRST_INSTALL_ONLY.test(text)),
  );
  const stray = hasSubcharts(record) && strayCrds[0];
  const secretPaths = request.secretPaths ?? [];
  return {
    version,
    crds,
    templates,
    secrets: [
      ...unknowns,
      ...secretPaths.flatMap((path) => scalarsIn(valueAt(record.config, ...path)).map(([, text]) => text)),
      ...(request.secretKeys ?? [])
        .map((path) => `${path.at(-1)}`)
        .filter((word) => ![...sources.values()].some((text) => text.includes(word))),
    ],
    mayBeGated: ({ apiVersion, kind }) =>
      hasSubcharts(record) ||
      writing(kind).length === 0 ||
      writing(kind).some((text) => ASKS_THE_CLUSTER.test(text)) ||
      helpers.some((text) => text.includes(groupOf(apiVersion))),
    doubt:
      (skipped && `on an empty cluster it may create a ${skipped} that the recorded release lacks`) ||
      (stray && `Helm does not record the CRDs of its subcharts, of which ${stray} may be one`) ||
      undefined,
  };
}

function demandSameChart(
  { name, version: wanted, local, request }: ChartRelease,
  record: JsonObject,
  version: string,
): void {
  const recorded = textAt(record, 'chart', 'metadata', 'name');
  // The last part of an OCI address need not be the chart's name.
  if (request.chart.type !== 'oci' && recorded !== name.split('/').at(-1))
    throw new NotRecorded(`the cluster has chart ${recorded} under that name`);
  // Flux appends a digest or a commit to the version.
  const [plain = '', suffix] = version.split('+');
  if (wanted && !highestMatch([plain], wanted.replace(/[+_].*/, '')))
    throw new NotRecorded(`the cluster has version ${version} of its chart, not ${wanted}`);
  const digest = request.chart.type === 'oci' && request.chart.digest;
  if (digest && !(suffix && digest.includes(`:${suffix}`)))
    throw new NotRecorded('the record does not show that its chart has that digest');
  if (local && !isSameAsLocal(local, record))
    throw new NotRecorded("the cluster has it from other files than this checkout's");
}

/** A chart in Git changes without a new version. */
function isSameAsLocal({ files, metadata }: LocalChart, record: JsonObject): boolean {
  if (files.has('')) return true;
  const isTemplate = (path: string): boolean => /^(templates|crds)\/[^.]/.test(path);
  const recorded = [...filesIn(record, 'templates'), ...filesIn(record, 'files')].filter(([path]) => isTemplate(path));
  const versionsOf = (chart: Json | undefined): string[] =>
    listAt(chart, 'dependencies').map((each) => `${valueAt(each, 'version')}`);
  const defaults = files.get('values.yaml')?.yaml('kubectl').documents[0]?.value;
  return (
    recorded.length === [...files.keys()].filter(isTemplate).length &&
    recorded.every(([path, text]) => files.get(path)?.text.replaceAll('\r', '') === text.replaceAll('\r', '')) &&
    versionsOf(valueAt(record, 'chart', 'metadata')).every((each) => versionsOf(metadata).includes(each)) &&
    !compare(defaults, valueAt(record, 'chart', 'values'), true).differsAt
  );
}
