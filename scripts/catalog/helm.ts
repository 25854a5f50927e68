import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { UsageError } from '../../src/base/errors.ts';
import { essenceOfResource } from '../../src/catalog/resource-essence.ts';
import { isKubeObject, type KubeObject } from '../../src/kube/object.ts';
import { type JsonObject, objectAt } from '../../src/repo/json.ts';
import { parseYaml } from '../../src/repo/yaml.ts';

const HELM = process.env.HELM ?? 'helm';
const MONITORING_KINDS = ['ServiceMonitor', 'PodMonitor', 'PrometheusRule'];

/** The custom APIs that charts commonly look for. */
export const CUSTOM_APIS = [
  ...MONITORING_KINDS.map((kind) => `monitoring.coreos.com/v1/${kind}`),
  ...['Certificate', 'Issuer'].map((kind) => `cert-manager.io/v1/${kind}`),
  ...['GatewayClass', 'Gateway', 'HTTPRoute'].map((kind) => `gateway.networking.k8s.io/v1/${kind}`),
];
const BUILT_IN_APIS = ['apiregistration.k8s.io/v1/APIService', 'networking.k8s.io/v1/IngressClass'];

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
  const served = [...BUILT_IN_APIS, ...apis].flatMap((api) => [api, api.slice(0, api.lastIndexOf('/'))]);
  const flags = ['--include-crds', '--skip-tests', '--skip-schema-validation', '--kube-version=1.34.0', '--values=-'];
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

  let inCrdsFolder = false;
  return result.stdout.split(/^---[ \t]*$/m).flatMap((text) => {
    // A file of the crds folder has one such comment for all its documents.
    const file = /^# Source: (.*)/m.exec(text)?.[1];
    if (file) inCrdsFolder = /^[^/]+(\/charts\/[^/]+)*\/crds\//.test(file);
    return objectsIn(text).map((object) => ({ object, inCrdsFolder }));
  });
}

// Most of a rendering is CRDs that no switch changes.
const parsed = new Map<string, KubeObject[]>();

function objectsIn(text: string): KubeObject[] {
  const key = createHash('sha1').update(text).digest('hex');
  const known = parsed.get(key);
  if (known) return known;
  const { documents, error } = parseYaml(text, 'kubectl');
  if (error) throw new UsageError(`helm printed something that is not YAML: ${error.message}`);
  const objects = documents.flatMap(({ value }) => (isKubeObject(value) ? [essenceOfResource(value)] : []));
  parsed.set(key, JSON.parse(JSON.stringify(objects)));
  return parsed.get(key) ?? [];
}
