import { remember } from '../base/collections.ts';
import { listAt, objectAt, textAt, valueAt } from '../repo/json.ts';
import { pluralOf, type Scope } from './built-in.ts';
import { conditionIn } from './conditions.ts';
import type { KubeObject, ObjectType } from './object.ts';
import { type ServiceRef, serviceAt } from './webhook.ts';

/** What a CustomResourceDefinition says about its kind. */
export interface Definition {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly scope: Scope;
  readonly versions: readonly string[];
  readonly served: readonly string[];
  readonly storage?: string;
  /** Every write in a version other than `storage` goes through this Service. */
  readonly converter?: ServiceRef;
  /** A new object's default status reads as not ready, until its controller changes it. */
  readonly startsUnready: boolean;
}

export function isCrd({ apiVersion, kind }: ObjectType): boolean {
  return kind === 'CustomResourceDefinition' && apiVersion.startsWith('apiextensions.k8s.io/');
}

const definitions = new WeakMap<KubeObject, Definition | undefined>();

export function definitionOf(crd: KubeObject): Definition | undefined {
  return isCrd(crd) ? remember(definitions, crd, () => readDefinition(crd)) : undefined;
}

function readDefinition(crd: KubeObject): Definition | undefined {
  const group = groupDefinedBy(crd);
  const kind = textAt(crd, 'spec', 'names', 'kind');
  if (!group || !kind) return undefined;
  const listed = listAt(crd, 'spec', 'versions');
  // The beta API allowed one `version` in place of the list.
  const only = crd.apiVersion.endsWith('beta1') && listed.length === 0 && textAt(crd, 'spec', 'version');
  const versions = only ? [{ name: only, served: true, storage: true }] : listed;
  const names = (flag?: string): string[] =>
    versions
      .filter((version) => !flag || valueAt(version, flag) === true)
      .flatMap((each) => textAt(each, 'name') ?? []);
  const converts = textAt(crd, 'spec', 'conversion', 'strategy') === 'Webhook';
  return {
    group,
    kind,
    plural: textAt(crd, 'spec', 'names', 'plural') ?? pluralOf(kind),
    scope: textAt(crd, 'spec', 'scope') === 'Cluster' ? 'Cluster' : 'Namespaced',
    versions: names(),
    served: names('served'),
    storage: names('storage')[0],
    converter: converts ? serviceAt(crd, 'spec', 'conversion', 'webhook', 'clientConfig', 'service') : undefined,
    startsUnready: versions.some(defaultsToUnready),
  };
}

/** As `group/Kind`. Undefined for an object that is no CRD. */
export function kindDefinedBy(object: KubeObject): string | undefined {
  const definition = definitionOf(object);
  return definition && `${definition.group}/${definition.kind}`;
}

/** As `group/version/Kind`. */
export function servedApis({ group, kind, served }: Definition): string[] {
  return served.map((version) => `${group}/${version}/${kind}`);
}

/** Where a version of a CRD keeps the status that a new object starts with. */
export const STATUS_DEFAULT = ['schema', 'openAPIV3Schema', 'properties', 'status', 'default'];

function defaultsToUnready(version: unknown): boolean {
  const status = objectAt(version, ...STATUS_DEFAULT);
  const ready = conditionIn({ status }, 'Ready');
  return (
    (typeof status.observedGeneration === 'number' && status.observedGeneration !== 1) ||
    (!!ready && textAt(ready, 'status') !== 'True')
  );
}

export const groupDefinedBy = (crd: KubeObject | undefined): string | undefined => textAt(crd, 'spec', 'group');
