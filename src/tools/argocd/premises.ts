// What a repository leaves open about its Applications: who applies them, and onto what.

import { posix } from 'node:path';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import { definitionOf } from '../../kube/crd.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { groupKind, kindAndName } from '../../kube/object.ts';
import type { Guess, Unit } from '../../model/types.ts';
import { isScript } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textAt } from '../../repo/json.ts';
import { type SourceFile, textIfReadable } from '../../repo/source-file.ts';
import { joinPath } from '../../repo/tree.ts';
import { API_VERSION } from './api.ts';
import { isFromValues } from './embedded.ts';
import { blankValuesOf, chartAround, environmentFiles, renderRoot, rootChartAt } from './environments.ts';
import type { Deployer } from './load.ts';

export const mentionsFile = ({ text }: SourceFile, path: string): boolean => text.includes(posix.basename(path));

const ARGO_CHART = /argoproj(\.github\.io)?\/argo-helm|\bargo(-?cd)?\/argo(-cd|cd-apps)\b/;
const isAnyFile = (path: string): boolean => /\.(ya?ml|gotmpl|tf|md)$/.test(path) || isScript(path);

/** Values are read as Argo CD's own charts read them. Another chart may make something else of them. */
export function doubtAboutChart(workspace: Workspace, manifest: Manifest): string | undefined {
  if (!isFromValues(manifest)) return undefined;
  const { path } = manifest.origin.file;
  if (isUnmade(workspace, manifest))
    return `chart ${posix.dirname(path)} renders no ${manifest.object.kind} ${manifest.object.metadata.name} from these values`;
  const isAbout = (file: SourceFile): boolean =>
    posix.dirname(file.path) === posix.dirname(path) || file.text.includes(path.split('/').slice(-2).join('/'));
  const isKnown = workspace.survey
    .mentioning('argo', isAnyFile)
    .some((file) => isAbout(file) && ARGO_CHART.test(file.text));
  return isKnown
    ? undefined
    : `${path} holds values for a chart that we have not rendered, which may read them otherwise`;
}

/** Helm renders the chart whose defaults hold it, and it is not among the objects. */
function isUnmade(workspace: Workspace, { object, origin: { file } }: Manifest): boolean {
  const root = posix.basename(file.path) === 'values.yaml' && rootChartAt(workspace, posix.dirname(file.path));
  const chart = root && root.values.length === 0 ? renderRoot(workspace, root, {}) : undefined;
  if (chart?.status !== 'rendered' || chart.from === 'catalogue' || chart.doubt) return false;
  return !chart.templates.some((each) => kindAndName(each.object) === kindAndName(object));
}

/**
 * A root chart's sample values, such as `values.example.yaml`, show what is passed from outside.
 * The chart of one of its Applications may print such a value, which nothing that we render with sets.
 */
export function doubtAboutParameters(workspace: Workspace, node: Deployer): string | undefined {
  const { tree } = workspace;
  const { object, origin, generated } = node.manifest;
  const chart = generated ? chartAround(tree, origin.file.path) : undefined;
  if (chart === undefined || node.type !== 'application') return undefined;
  const environments = environmentFiles(tree, chart);
  if ([chart, ...environments].some((path) => rootChartAt(workspace, path)?.isDeclared)) return undefined;
  const samples = [...(tree.list(chart)?.keys() ?? [])]
    .filter((name) => name.includes('values') && /test|example|sample|template/.test(name))
    .flatMap((name) => tree.file(joinPath(chart, name)) ?? [])
    .filter(({ path }) => !environments.includes(path));
  if (samples.length === 0) return undefined;
  const given = [JSON.stringify(object.spec), ...node.output.files.map(textIfReadable)].join('\n');
  for (const blank of node.output.folders.flatMap((folder) => blankValuesOf(tree, folder))) {
    const key = new RegExp(String.raw`\b${blank.split('.').at(-1)}\b`);
    const sample = !key.test(given) && samples.find((file) => key.test(textIfReadable(file)));
    if (sample) return `nothing sets ${blank}, and ${sample.path} suggests that it is passed from outside`;
  }
  return undefined;
}

/** Only a kustomization that does not build fails whatever its Application says. */
export function doubtAboutAssumed(node: Deployer): string | undefined {
  const isBroken = node.type === 'application' && node.output.hasFailed && node.output.kustomizations.length > 0;
  return isBroken ? undefined : 'its Application is kept elsewhere, so its namespace, values and options are assumed';
}

const MANY_APPLICATIONS = 8;

const namesIssuer = (object: KubeObject): boolean =>
  !!textAt(object, 'metadata', 'annotations', 'cert-manager.io/cluster-issuer');

/** Applications that install no chart or CRD are a layer on a platform, if they are many or use several foreign kinds. */
export function guessOfLayer(units: readonly Unit[]): Guess | undefined {
  const objects = units.flatMap(({ manifests }) => manifests).map(({ object }) => object);
  if (units.some(({ charts }) => charts?.length) || objects.some(definitionOf)) return undefined;
  const foreign = objects.filter(({ apiVersion }) => !isBuiltInGroup(apiVersion) && apiVersion !== API_VERSION);
  // An Ingress uses cert-manager through an annotation, with no object of its kinds.
  const usesIssuer =
    objects.some(namesIssuer) && !foreign.some(({ apiVersion }) => apiVersion.startsWith('cert-manager.io/'));
  const kinds = new Set(foreign.map(groupKind)).size + Number(usesIssuer);
  if (foreign.length === 0 || kinds < (units.length < MANY_APPLICATIONS ? 2 : 1)) return undefined;
  return {
    what: 'the repository uses operators and installs none, so its platform may be set up elsewhere',
    settledBy: { complete: true },
    affects: 'absent',
    only: 'kind',
  };
}
