// Built-in kinds: their fields come from a real server's OpenAPI, and their rules are written by hand.

import data from '../../../../data/kubernetes.json' with { type: 'json' };
import { type Json, type JsonObject, objectAt, valueAt } from '../../../repo/json.ts';
import { apiOf, groupKind, type KubeObject } from '../../object.ts';
import { isOpaque } from '../../opaque.ts';
import { isQuantity } from '../../quantity.ts';
import { ANNOTATION_LIMIT } from '../../size.ts';
import { unpacked } from '../packed.ts';
import { type Site, StructureCheck } from '../structure.ts';
import { invalid, looksLikePlaceholder, type Violation } from '../violation.ts';
import { DEFINITION_RULES } from './definitions.ts';
import { Fields, type TypeRules } from './fields.ts';
import { all, atMost, type Form, label, noLeadingDigit, pathSegment, serviceName, subdomain } from './forms.ts';
import { NETWORK_RULES } from './network.ts';
import { POD_RULES } from './pods.ts';
import { SETTINGS_RULES } from './settings.ts';
import { WORKLOAD_RULES } from './workloads.ts';

/** The release whose schemas we hold, as `1.34`. */
export const SCHEMA_RELEASE: string = data.release;

const RULES: TypeRules = { ...POD_RULES, ...WORKLOAD_RULES, ...NETWORK_RULES, ...SETTINGS_RULES, ...DEFINITION_RULES };

const NAMES: Readonly<Record<string, Form>> = {
  Namespace: label,
  Service: serviceName,
  'batch/CronJob': all(atMost(52), subdomain),
  ...Object.fromEntries(
    [
      'ConfigMap Secret ServiceAccount Pod PersistentVolume PersistentVolumeClaim LimitRange ResourceQuota',
      'apps/Deployment apps/DaemonSet apps/StatefulSet batch/Job autoscaling/HorizontalPodAutoscaler',
      'networking.k8s.io/Ingress networking.k8s.io/NetworkPolicy storage.k8s.io/StorageClass',
    ].flatMap((types) => types.split(' ').map((type) => [type, subdomain])),
  ),
};

let schemas: JsonObject[] | undefined;

function schemaAt(row: Json | undefined): JsonObject | undefined {
  schemas ??= unpacked(data.schemas as Json);
  return typeof row === 'number' ? schemas[row] : undefined;
}

function decodingError({ value, schema, path }: Site): Violation | undefined {
  const fails = (detail: string): Violation => ({
    type: 'mistyped',
    path,
    detail,
    isPlaceholder: looksLikePlaceholder(value) || undefined,
  });
  if (typeof value === 'number')
    return schema.format === 'int32' && Math.abs(value) > 2 ** 31 ? fails('int32') : undefined;
  if (typeof value !== 'string') return undefined;
  if (schema.type === 'quantity') return isQuantity(value) ? undefined : fails('quantity');
  const letters = schema.format === 'byte' ? value.replace(/[\r\n]/g, '') : '';
  return letters.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(letters) ? undefined : fails('base64');
}

/** Undefined for a kind whose schema we do not hold. */
export function builtInViolations(object: KubeObject): Violation[] | undefined {
  const schema = schemaAt(valueAt(data.kinds, apiOf(object)));
  if (!schema) return undefined;
  const broken: Violation[] = [];
  const structure = new StructureCheck(false, (site) => {
    const { name } = site.schema;
    const error = typeof name === 'string' ? void RULES[name]?.(new Fields(site, object, broken)) : decodingError(site);
    if (error) structure.violations.push(error);
  });
  // Some tools remove the status, and the server ignores it.
  structure.walk({ ...object, status: undefined }, schema, []);
  // Until lately, the server did not look into a StatefulSet's templates.
  const isLate = ({ path: [, field] }: Violation): boolean =>
    object.kind === 'StatefulSet' && (field === 'template' || field === 'volumeClaimTemplates');
  return [
    ...structure.violations,
    ...broken.map((each) => (isLate(each) && each.path[2] !== 'metadata' ? { ...each, isVersionBound: true } : each)),
    ...metadataRules(object, NAMES[groupKind(object)] ?? pathSegment),
  ];
}

export function customMetadataViolations(object: KubeObject): Violation[] {
  const structure = new StructureCheck(false, () => {});
  structure.walk(object.metadata, schemaAt(data.metadata) ?? {}, ['metadata']);
  return [...structure.violations, ...metadataRules(object, subdomain)];
}

function metadataRules(object: KubeObject, name: Form): Violation[] {
  const violations: Violation[] = [];
  const fields = new Fields({ value: object, schema: {}, path: [] }, object, violations).metadata();
  // A generated name is only a prefix here.
  if (!object.metadata.generateName) {
    fields.form('metadata.name', name);
    // The server puts a Job's name into a label of its Pods.
    if (groupKind(object) === 'batch/Job' && !fields.get('spec.manualSelector'))
      fields.form('metadata.name', atMost(63));
    // Later releases let a Service's name start with a digit.
    const complaint =
      groupKind(object) === 'Service' && violations.length === 0 && noLeadingDigit(object.metadata.name);
    if (complaint && !isOpaque(object.metadata.name))
      fields.report({ ...invalid(['metadata', 'name'], object.metadata.name, complaint), isVersionBound: true });
  }
  const annotations = Object.entries(objectAt(object.metadata.annotations));
  const size = annotations.reduce((sum, [key, value]) => sum + key.length + String(value).length, 0);
  if (size > ANNOTATION_LIMIT && !isOpaque(object.metadata.annotations))
    violations.push(
      invalid(['metadata', 'annotations'], undefined, `may not be more than ${ANNOTATION_LIMIT} bytes`, 'Too long'),
    );
  return violations;
}
