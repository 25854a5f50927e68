import { type KubeObject, namespaceOf, type ObjectRef, type ObjectType } from '../kube/object.ts';
import { type FieldPath, type Json, type JsonObject, objectAt, textAt, withValue } from '../repo/json.ts';
import type { CrdTable } from './crd.ts';
import { standIn } from './objects.ts';
import type { FindPitfall, Operator, Reconciliation } from './types.ts';

/** All that we know of one operator. Each is a file in operators/. */
export interface OperatorEntry {
  readonly charts?: readonly ChartEntry[];
  readonly controllers?: readonly ControllerEntry[];
  /** By `group/Kind`. */
  readonly resources?: Readonly<Record<string, ResourceEntry>>;
  /** By the driver's name in a Pod's `csi` volume. */
  readonly csiDrivers?: Readonly<Record<string, CsiDriver>>;
  readonly addressProvider?: AddressProvider;
  /** Asked of every workload. */
  readonly workloadPitfall?: FindPitfall;
  /** Objects of the API groups in these domains only configure something, so a deleted one loses no data. */
  readonly statelessDomains?: readonly string[];
  /** The fields of a spec that have a volume or database start from a backup or a copy. They count in any kind. */
  readonly restoringFields?: readonly FieldPath[];
  /** By `group/Kind`: deleting one of these deletes data, but it is no volume or database of its own. */
  readonly dataContainers?: RegExp;
  /** The resource that it made an object on a cluster for, where it leaves no owner reference. */
  readonly madeFor?: (object: KubeObject) => ObjectRef | undefined;
  /** Adds to the essence of any object the settings that its controllers' `startsWith` reads. */
  readonly keepSettings?: (object: KubeObject, essence: KubeObject) => KubeObject;
}

/** It mounts a volume only once some object is there. */
export interface CsiDriver {
  /** The volume attribute that names that object. */
  readonly nameAttribute: string;
  /** The further attributes that `typeOf` reads. */
  readonly reads?: readonly string[];
  typeOf(attributes: JsonObject): (ObjectType & { readonly isClusterWide?: boolean }) | undefined;
  /** The object's controller has to make it ready. */
  readonly awaitsReady?: boolean;
  /** What the cluster prints while it is missing. */
  errorFor(target: ObjectRef): string;
}

/** It gives LoadBalancer Services their addresses from pools. */
export interface AddressProvider {
  /** As a sentence names it, and one of its pools. */
  readonly name: string;
  readonly pool: string;
  /** By `group/Kind`. With `isPool`, only some objects of these kinds are pools. */
  readonly poolKinds: readonly string[];
  isPool?(object: KubeObject): boolean;
  /** An object of one of these kinds shows that it is meant to hand out addresses. So does a controller with `addresses`. */
  readonly signs?: readonly string[];
  /** Fits its values of `loadBalancerClass`, and the names of unseen things that may hold a pool. */
  readonly words: RegExp;
  needsNoPool?(service: KubeObject): boolean;
  /** What it prints when it has no pool. */
  readonly symptom?: RegExp;
}

/** A listed controller is taken to create no CRD but its `crds` and those that its resources create. */
export interface ControllerEntry extends Pick<Operator, 'name' | 'groups' | 'addresses'> {
  /** As `folder/name`, without the registry. */
  readonly images: readonly string[];
  /** The names of workloads that run the same image in another role, and reconcile nothing. */
  readonly helpers?: RegExp;
  /** What any recent version registers: one kind too many hides a fault, one too few would invent one. */
  readonly crds?: CrdTable;
  readonly webhooks?: RunTimeWebhooks;
  /** Further objects that it creates once it runs. */
  readonly objects?: (workload: KubeObject) => KubeObject[];
  readonly startsWith?: (container: Json, beside: readonly KubeObject[]) => Operator['startsWith'];
}

export interface RunTimeWebhooks {
  readonly service: string;
  readonly configurations: readonly {
    readonly type: 'Mutating' | 'Validating';
    readonly name: string;
    readonly webhook: string;
    readonly group: string;
    readonly resources: string[];
  }[];
}

/** One kind of custom resource. */
export interface ResourceEntry {
  /** Deleting one deletes data. */
  readonly holdsData?: boolean;
  /**
   * The first Argo CD (301 is 3.1) whose bundled health check reads Progressing until the controller writes a status.
   * https://github.com/argoproj/argo-cd/tree/master/resource_customizations
   */
  readonly argoHealthSince?: number;
  /** It only holds settings, and no controller creates anything for it. */
  readonly createsNothing?: boolean;
  /** The field that names its class, and the names of the classes that platforms and controllers create. */
  readonly class?: { readonly kind: string; readonly path: FieldPath; readonly madeAtRunTime: RegExp };
  readonly sealedWith?: SealingKey;
  /** What must outlive the cluster for it to work again. */
  readonly keptOutside?: string;
  /** Objects of the `group/Kind` in `users` read secrets through it. `backend` is absent if those lie in the cluster. */
  readonly secretStore?: { readonly users: string; backend(store: KubeObject): { name?: string } | undefined };
  /** It takes backups and restores none. `of` is the field that names its one subject, and that subject's kind. */
  readonly backup?: {
    readonly of?: { readonly kind: string; readonly path: FieldPath };
    readonly isClusterWide?: boolean;
  };
  /** The names of the claims in its namespace that it fills from a backup. */
  readonly restores?: (resource: KubeObject) => string[];
  /** The Helm release that its controller installs for one on a cluster. */
  readonly release?: (resource: KubeObject) => { readonly namespace: string; readonly name: string };
  readonly pitfall?: FindPitfall;
  /** The fields that `reconcile`, `class` and `pitfall` read. `*` is each item of a list or map, of which `**` keeps the keys alone. */
  readonly reads?: readonly string[] | ((resource: KubeObject) => string[]);
  readonly reconcile?: (resource: KubeObject) => Partial<Reconciliation>;
}

/** The Secret with the private key that opens a resource. */
export interface SealingKey {
  readonly name: string;
  readonly label: string;
  /** Whose key it is, as a sentence names that. */
  readonly owner: string;
  /** What the controller prints without it. */
  readonly symptom: RegExp;
}

/** What a maintainer writes about a chart. Value paths are written with dots. */
export interface ChartEntry {
  readonly name: string;
  /** The name of its file in data/charts, where two charts share a `name`. */
  readonly id?: string;
  readonly aliases?: readonly string[];
  /** Where the chart's own source is. */
  readonly source: string;
  /** A word of the address that serves it, where that has neither its name nor the owner of `source`. */
  readonly publisher?: string;
  /** The name is too common: the chart's URL must match this. */
  readonly onlyFrom?: RegExp;
  /** URLs that serve a namesake, in place of the usual ones. */
  readonly notFrom?: RegExp;
  /**
   * Boolean values whose effect is recorded. `a|b` is on when either is. `a&b` is `a`, which renders only with `b`
   * set alike. A leading `!` marks one that takes objects away when true.
   */
  readonly switches?: readonly string[];
  /** Text values that the chart copies into objects, each with what it uses when the value is empty. */
  readonly follows?: Readonly<Record<string, string>>;
  /** Values whose effect is not recorded: anything but their default casts doubt. */
  readonly doubtful?: readonly string[];
  /** Defaults that the chart's own values file does not show, such as a subchart's. */
  readonly defaults?: JsonObject;
  /** The key under which the values file keeps the defaults. */
  readonly defaultsUnder?: string;
  /** Values without which the chart does not render. */
  readonly given?: JsonObject;
  /** The chart's full name, where it does not follow the convention of `helm create`. */
  readonly fullname?: (conventional: string, name: string, release: CatalogRelease) => string;
  /** It ships no CRD, so a rendering without one is not a broken copy. */
  readonly withoutCrds?: boolean;
  readonly networkPlugin?: boolean;
  /** Named first among the charts that provide a kind. */
  readonly preferred?: boolean;
  /** Objects to leave out, by `group/Kind`. */
  readonly ignores?: RegExp;
  /** Its custom resources and classes, where the values list them and no switch can. */
  readonly fromValues?: (release: CatalogRelease) => KubeObject[];
  /** Values that only `fromValues` reads, and that add no other object. */
  readonly settings?: readonly string[];
  /** Adjusts a recorded object to the values. */
  readonly adjust?: (object: KubeObject, release: CatalogRelease) => KubeObject;
  readonly requires?: (release: CatalogRelease) => { api: string; message: string } | undefined;
}

export interface CatalogRelease {
  readonly name: string;
  readonly namespace: string;
  readonly fullname: string;
  /** The user's value, else the recorded default. */
  value(path: string): Json | undefined;
  isOn(path: string): boolean;
}

/** What scripts/catalog/main.ts records of a chart. */
export interface Recording {
  /** Oldest first. */
  readonly versions: readonly string[];
  readonly facts: readonly DatedFact[];
}

/** In any text, `{path}` stands for a value; `{release}`, `{namespace}` and `{fullname}` for those of the release. */
export interface RecordedFact {
  /** Switches that must all be on; with a leading `!`, off. */
  readonly when?: readonly string[];
  readonly defaults?: JsonObject;
  readonly inCrdsFolder?: boolean;
  /** The chart leaves the object out while this API is not served. */
  readonly gate?: string;
  readonly object?: KubeObject;
  /** CRDs of one group, as rows (see crd.ts), and the other fields that they share. */
  readonly crds?: { readonly group: string; readonly rows: readonly string[]; readonly shared?: JsonObject };
  /** Sets or removes a field of the objects with this kind, and this name if given. */
  readonly edit?: { readonly kind: string; readonly name?: string; readonly path: FieldPath; readonly value?: Json };
}

export interface DatedFact extends RecordedFact {
  /** The first and last recorded version for which it holds. */
  readonly from: string;
  readonly to: string;
}

type Use = Reconciliation['uses'][number];

export function controller(name: string, image: string, ...groups: string[]): ControllerEntry {
  return { name, images: [image], groups };
}

/** The values are empty: only the keys are known, and only where `keys` is given. */
export function secretStandIn(
  name: string | undefined,
  namespace: string | undefined,
  keys?: readonly string[],
): KubeObject[] {
  const data = keys && { data: Object.fromEntries(keys.map((key) => [key, ''])) };
  return name ? [standIn('v1', 'Secret', name, namespace, data)] : [];
}

export function useObject(
  resource: KubeObject,
  path: FieldPath,
  apiVersion: string,
  kind: string,
  namespace?: string,
): Use[] {
  const name = textAt(resource, ...path);
  return name ? [{ apiVersion, kind, namespace, name, path }] : [];
}

export const useSecret = (resource: KubeObject, path: FieldPath, namespace = namespaceOf(resource)): Use[] =>
  useObject(resource, path, 'v1', 'Secret', namespace);

export const keysAt = (root: unknown, ...path: FieldPath): string[] => Object.keys(objectAt(root, ...path));

/** The Service of a chart that makes a LoadBalancer by default, from the values at `path` or in its `spec`. */
export function loadBalancerAt({ value, namespace }: CatalogRelease, path: string, name: string): KubeObject[] {
  const setting = (field: string): Json | undefined => value(`${path}.spec.${field}`) ?? value(`${path}.${field}`);
  const isOff = [`${path}.enabled`, `${path}.external.enabled`].some((each) => value(each) === false);
  if (isOff || (setting('type') ?? 'LoadBalancer') !== 'LoadBalancer') return [];
  const fields = ['externalIPs', 'loadBalancerClass', 'loadBalancerIP'].filter(setting);
  const spec = { type: 'LoadBalancer', ...Object.fromEntries(fields.map((field) => [field, setting(field)])) };
  const service = standIn('v1', 'Service', name, namespace, { spec });
  // Whether the real chart quotes these is not recorded, so no finding may rest on their type.
  const annotations = Object.entries(objectAt(value(`${path}.annotations`))).map(([key, text]) => [key, String(text)]);
  return [withValue(service, ['metadata', 'annotations'], Object.fromEntries(annotations))];
}

/** Writes one Secret, named by a field or after the resource. */
export const writesSecret = (field?: string): ResourceEntry => ({
  reads: field ? [field] : [],
  reconcile: (resource) => ({
    creates: secretStandIn(
      field ? textAt(resource, ...field.split('.')) : resource.metadata.name,
      namespaceOf(resource),
    ),
  }),
});

export const installsPackage: ResourceEntry = { reconcile: () => ({ installsUnknownKinds: true }) };

export const createsNamespace: ResourceEntry = {
  reconcile: ({ metadata }) => ({ creates: [standIn('v1', 'Namespace', metadata.name)] }),
};
