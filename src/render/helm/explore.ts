// Finds out, in few runs of helm, how a release depends on the APIs that the cluster serves.

import { remember } from '../../base/collections.ts';
import { isBuiltIn, isBuiltInGroup } from '../../kube/built-in.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { JsonObject } from '../../repo/json.ts';
import { isWithin } from '../../repo/tree.ts';
import type { Rendered } from './facts.ts';
import type { Trial } from './helm.ts';
import { DEFAULT_KUBE_VERSION, type Helm, type HelmOutput, type Printed } from './helm.ts';
import { FAILED_LOOKUP, type Questions } from './questions.ts';

export interface Explored {
  readonly objects: readonly Printed[];
  readonly gated: readonly { readonly capability: string; readonly objects: readonly Printed[] }[];
  readonly requires: Rendered['requires'];
  readonly doubt?: string;
  /** Renders the same release with other values. */
  readonly withValues: (values: JsonObject) => Promise<HelmOutput>;
}

export interface Rejected {
  readonly error: string;
  /** Why the real release may get past it. */
  readonly excuse?: string;
}

/**
 * What helm printed with no custom API served, by a release's questions and values. A first pass renders that, and
 * the next one compares with it. Only the objects' identities are kept, since their content can be megabytes.
 */
const bareOutcomes = new WeakMap<Questions, Map<JsonObject, HelmOutput>>();

export class Explorer {
  readonly #outcomes = new Map<string, Promise<HelmOutput>>();

  constructor(
    private readonly helm: Helm,
    private readonly questions: Questions,
    private readonly values: JsonObject,
    private readonly kubeVersion: string | undefined,
  ) {}

  async explore(served: readonly string[]): Promise<Explored | Rejected> {
    const first = await this.#run(served);
    if (served.length === 0 && this.questions.asks.length > 0)
      remember(bareOutcomes, this.questions, () => new Map()).set(this.values, identitiesIn(first));
    if ('objects' in first) return this.#dependencies(served, first.objects);

    // It may insist on an API that nothing in the cluster provides.
    const absent = this.questions.asks.filter((ask) => ask.includes('/') && !served.includes(ask));
    const all = [...served, ...absent];
    const generous = await this.#run(all);
    if ('error' in generous) return { error: generous.error, excuse: await this.#excuse(generous.error, all) };
    const fails = (outcome: HelmOutput): boolean => 'error' in outcome;
    const needed = [...served, ...(await this.#culprits(all, absent, fails)).map(({ capability }) => capability)];
    const second = await this.#run(needed);
    if ('objects' in second) return this.#dependencies(needed, second.objects);
    return { error: first.error, excuse: `it renders once one of ${absent.join(', ')} is served` };
  }

  async #dependencies(served: readonly string[], objects: readonly Printed[]): Promise<Explored> {
    const matters = (outcome: HelmOutput): boolean =>
      'error' in outcome || leftOut(objects, outcome.objects).length > 0;
    const culprits = await this.#culprits(served, served, matters);
    const gated = culprits.flatMap(({ capability, outcome }) =>
      'objects' in outcome ? [{ capability, objects: leftOut(objects, outcome.objects) }] : [],
    );
    const requires = culprits.flatMap(({ capability, outcome }) => {
      if ('objects' in outcome) return [];
      if (!outcome.error.includes(FAILED_LOOKUP)) {
        const kind = objects.find(({ object }) => object.apiVersion === capability)?.object.kind;
        return [{ capability, kind, message: outcome.error }];
      }
      const kind = this.questions.lookups.get(capability);
      const cause = `${capability}, Kind=${kind ?? ''}: the server could not find the requested resource`;
      return [
        { capability, kind, message: `error calling lookup: unable to get apiresource from unstructured: ${cause}` },
      ];
    });
    const old = objects.find(
      ({ object }) => isBuiltInGroup(object.apiVersion) && /alpha|beta/.test(object.apiVersion) && !isBuiltIn(object),
    );
    const doubt =
      old && this.questions.computed
        ? `it may choose ${old.object.apiVersion} only because helm claims it offline`
        : undefined;
    const withValues = (values: JsonObject): Promise<HelmOutput> =>
      this.helm.template({ ...this.#trial(served), values });
    return { objects, gated, requires, doubt, withValues };
  }

  /** The suspects whose absence alone matters. Most charts have none, which one run shows; else it halves the list. */
  async #culprits(
    served: readonly string[],
    suspects: readonly string[],
    matters: (outcome: HelmOutput) => boolean,
  ): Promise<{ capability: string; outcome: HelmOutput }[]> {
    const [capability] = suspects;
    if (capability === undefined) return [];
    const rest = served.filter((each) => !suspects.some((suspect) => isWithin(each, suspect)));
    const bare = rest.length === 0 ? bareOutcomes.get(this.questions)?.get(this.values) : undefined;
    const outcome = bare ?? (await this.#run(rest));
    if (!matters(outcome)) return [];
    if (suspects.length === 1) return [{ capability, outcome }];
    const half = suspects.length >> 1;
    const early = await this.#culprits(served, suspects.slice(0, half), matters);
    return [...early, ...(await this.#culprits(served, suspects.slice(half), matters))];
  }

  async #excuse(error: string, served: readonly string[]): Promise<string | undefined> {
    if (isOpaque(this.values)) return 'some of its values are not known';
    if (/function "\w+" not defined|larger than the maximum/.test(error))
      return 'another version of helm may accept it';
    if (/invalid kube version/.test(error)) return 'helm does not understand the Kubernetes version';
    if (!this.kubeVersion && /kube(rnetes)? ?version|kubernetes.*\d\.\d+/i.test(error))
      return `Kubernetes ${DEFAULT_KUBE_VERSION} was only assumed`;
    if (this.questions.computed && /\bAPI|CRD|CustomResourceDefinition|\/v\d/.test(error))
      return 'it may be asking for an API that comes later';
    if (!this.questions.usesLookup) return undefined;
    const probe = await this.helm.template({ values: this.values, served, failingLookups: 'all' });
    return 'error' in probe && probe.error.includes(FAILED_LOOKUP) ? 'it reads the cluster with lookup' : undefined;
  }

  #trial(served: readonly string[]): Trial {
    const failingLookups = [...this.questions.lookups.keys()].filter(
      (api) => !served.some((each) => isWithin(each, api)),
    );
    return { values: this.values, served, failingLookups };
  }

  #run(served: readonly string[]): Promise<HelmOutput> {
    return remember(this.#outcomes, served.toSorted().join(), () => this.helm.template(this.#trial(served)));
  }
}

function identitiesIn(outcome: HelmOutput): HelmOutput {
  if ('error' in outcome) return outcome;
  const objects = outcome.objects.map(({ object: { apiVersion, kind, metadata }, ...printed }) => ({
    ...printed,
    object: { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } },
  }));
  // A copy, or each name would keep alive the whole output that it was cut from.
  return { objects: structuredClone(objects) };
}

/** Names can be random, and versions can fall back to older ones, so only a template with fewer of a kind has lost any. */
function leftOut(all: readonly Printed[], fewer: readonly Printed[]): Printed[] {
  const slot = ({ source, object }: Printed): string => `${source} ${object.kind}`;
  const identity = ({ object }: Printed): string =>
    `${object.kind} ${object.metadata.namespace} ${object.metadata.name}`;
  const surplus = new Map<string, number>();
  for (const each of all) surplus.set(slot(each), (surplus.get(slot(each)) ?? 0) + 1);
  for (const each of fewer) surplus.set(slot(each), (surplus.get(slot(each)) ?? 0) - 1);
  const kept = new Set(fewer.map(identity));
  return all.filter((each) => (surplus.get(slot(each)) ?? 0) > 0 && !kept.has(identity(each)));
}
