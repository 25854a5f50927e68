import { execFileSync, spawnSync } from 'node:child_process';
import { remember } from '../../src/base/collections.ts';
import { UsageError } from '../../src/base/errors.ts';
import { sha256 } from '../../src/base/sha256.ts';
import { essenceOfResource } from '../../src/catalog/resource-essence.ts';
import { BUILT_IN_APIS } from '../../src/kube/built-in.ts';
import { isKubeObject, type KubeObject } from '../../src/kube/object.ts';
import { DEFAULT_KUBE_VERSION, filesPrinted } from '../../src/render/helm/helm.ts';
import { type JsonObject, objectAt } from '../../src/repo/json.ts';
import { parseYaml } from '../../src/repo/yaml.ts';

const HELM = process.env.HELM ?? 'helm';
export const MONITORING_KINDS = ['ServiceMonitor', 'PodMonitor', 'PrometheusRule'];

/** The custom APIs that charts commonly look for. */
export const CUSTOM_APIS = [
  ...MONITORING_KINDS.map((kind) => `monitoring.coreos.com/v1/${kind}`),
  ...['Certificate', 'Issuer'].map((kind) => `cert-manager.io/v1/${kind}`),
  ...['GatewayClass', 'Gateway', 'HTTPRoute'].map((kind) => `gateway.networking.k8s.io/v1/${kind}`),
];

export interface Rendered {
  readonly object: KubeObject;
  readonly inCrdsFolder: boolean;
}

export interface RenderOptions {
  readonly releaseName: string;
  readonly namespace: string;
  readonly values: JsonObject;
  readonly apis: readonly string[];
}

export class RenderError extends UsageError {}

export function show(what: 'chart' | 'values', chart: string): JsonObject {
  const text = execFileSync(HELM, ['show', what, chart], { encoding: 'utf8', stdio: 'pipe' });
  return objectAt(parseYaml(text, 'kubectl').documents[0]?.value);
}

/** `chart` is an absolute path, so that helm takes it neither for an option nor for something to download. */
export function render(chart: string, { releaseName, namespace, values, apis }: RenderOptions): Rendered[] {
  const served = [...BUILT_IN_APIS, ...apis.flatMap((api) => [api, api.slice(0, api.lastIndexOf('/'))])];
  const flags = [
    '--include-crds',
    '--skip-tests',
    '--skip-schema-validation',
    `--kube-version=${DEFAULT_KUBE_VERSION}`,
    '--values=-',
  ];
  const args = [
    'template',
    releaseName,
    chart,
    `--namespace=${namespace}`,
    `--api-versions=${served.join()}`,
    ...flags,
  ];
  const result = spawnSync(HELM, args, { input: JSON.stringify(values), encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (result.error) throw result.error;
  if (result.status !== 0) throw new RenderError(/^Error: (.*)/m.exec(result.stderr)?.[1] ?? result.stderr);

  return filesPrinted(result.stdout, releaseName).flatMap(({ text, inCrds }) =>
    remember(parsed, sha256(text), () => objectsIn(text)).map((object) => ({ object, inCrdsFolder: inCrds })),
  );
}

// Most of a rendering is CRDs that no switch changes.
const parsed = new Map<string, KubeObject[]>();

function objectsIn(text: string): KubeObject[] {
  const { documents, error } = parseYaml(text, 'kubectl');
  if (error) throw new UsageError(`helm printed something that is not YAML: ${error.message}`);
  const objects = documents.flatMap(({ value }) => (isKubeObject(value) ? [essenceOfResource(value)] : []));
  return JSON.parse(JSON.stringify(objects));
}
