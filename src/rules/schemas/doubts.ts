// Why the API server may take an object that does not fit its schema as we read it.

import type { KubeObject } from '../../kube/object.ts';
import { apiOf, refOf } from '../../kube/object.ts';
import { SCHEMA_RELEASE } from '../../kube/schema/built-in/index.ts';
import type { Violation } from '../../kube/schema/violation.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Applied, Defined } from '../../model/inventory.ts';
import { needsKind } from '../../model/links.ts';
import { isDeclared } from '../../model/preinstalled.ts';
import type { Doubt } from '../../model/types.ts';
import { chartsOf } from '../../model/units.ts';
import type { Json } from '../../repo/json.ts';
import { listAt, textsAt, valueAt } from '../../repo/json.ts';
import { doubtFromGuess } from '../doubts.ts';

const PLATFORM_NAMESPACE = /^(kube-|openshift)/;

const isValidation = ({ type }: Violation): boolean =>
  type === 'null' || type === 'missing' || type === 'invalid' || type === 'rule';

/** Some operators register their webhooks, or fill in the rules, when they start. */
function registersWebhooks({ kind, rules, webhooks }: KubeObject): boolean {
  if (kind === 'MutatingWebhookConfiguration') return listAt(webhooks).some((each) => !valueAt(each, 'rules'));
  const creates = (rule: Json): boolean =>
    textsAt(rule, 'resources').includes('mutatingwebhookconfigurations') &&
    textsAt(rule, 'verbs').some((verb) => verb === 'create' || verb === '*');
  return kind === 'ClusterRole' && listAt(rules).some(creates);
}

export class SchemaDoubts {
  #registrars?: readonly Applied[];

  constructor(private readonly model: ClusterModel) {}

  /** Another unit writes the object whole, so this copy only adds to it. */
  isPatch({ manifest }: Applied): boolean {
    return this.model.inventory.hasCopies(manifest);
  }

  about(violation: Violation, applied: Applied, crd: Defined | undefined, isPartial: boolean): Doubt | undefined {
    const { step, manifest } = applied;
    const isRenderedEmpty =
      violation.isRenderedEmpty || valueAt(manifest.inspection?.fields, ...violation.path) === null;
    // What nothing is known to apply may be a base, or get its values from elsewhere.
    const guess = !step.unit.manifest && doubtFromGuess(this.model, 'start');
    return (
      step.doubt ||
      guess ||
      (violation.isPlaceholder && 'the value looks like a placeholder, which something may replace') ||
      (isRenderedEmpty &&
        'the chart renders it empty, and what a null value does to a chart depends on the version of the tool') ||
      (violation.isVersionBound && this.#aboutRelease()) ||
      (crd && this.#aboutCrd(applied, crd)) ||
      (isValidation(violation) && violation.path[1] !== 'name' && this.#aboutMutation(violation, applied, !!crd)) ||
      (isValidation(violation) && isPartial && this.#aboutExisting(applied)) ||
      undefined
    );
  }

  #aboutRelease(): string | undefined {
    const { kubernetes } = this.model;
    if (/\d+\.\d+/.exec(kubernetes ?? '')?.[0] === SCHEMA_RELEASE) return undefined;
    return kubernetes
      ? `coldstart has the schemas of Kubernetes ${SCHEMA_RELEASE}, and ${kubernetes} may differ`
      : `another Kubernetes than ${SCHEMA_RELEASE} may accept it; \`kubernetes = "${SCHEMA_RELEASE}"\` in coldstart.toml settles that`;
  }

  #aboutCrd({ manifest }: Applied, crd: Defined): string | undefined {
    const link = needsKind(apiOf(manifest.object), { manifests: [manifest] });
    const charts = chartsOf([crd.step.unit]).map(({ name }) => name);
    const [other] = this.model.blindSpots.likelyFor(link, charts);
    if (other) return `${other.spot.what} may provide another version of its CRD`;
    const isPreinstalled = isDeclared(this.model.preinstalled, { type: 'kind', target: refOf(manifest.object) });
    return crd.step.doubt ?? (isPreinstalled ? 'the cluster has a CRD for it beforehand, which may differ' : undefined);
  }

  #aboutMutation({ type }: Violation, { manifest: { object } }: Applied, isCustom: boolean): string | undefined {
    const mutator = this.model.admission.mutatorOf(object);
    if (mutator) return `${mutator} may change the object first`;
    // Webhooks are mostly there to fill in Pods and their operator's own kinds.
    if (!(isCustom ? type !== 'invalid' : object.kind === 'Pod')) return undefined;
    this.#registrars ??= this.model.inventory.all.filter(({ manifest }) => registersWebhooks(manifest.object));
    const source = this.#hidden() ?? (this.#registrars[0] && 'an operator');
    return source && `${source} may provide a webhook that fills it in`;
  }

  /** An apply that only adds to an object need not be complete. */
  #aboutExisting({ manifest }: Applied): string | undefined {
    const { namespace } = this.model.inventory.refOf(manifest);
    const source = !namespace || PLATFORM_NAMESPACE.test(namespace) ? 'the platform' : this.#hidden();
    return source && `${source} may have created the object, so that this only adds to it`;
  }

  /** Something on the cluster that we cannot look into. */
  #hidden(): string | undefined {
    const { unseen, units, preinstalled } = this.model;
    const outlined = chartsOf(units).find(({ from }) => from === 'catalogue');
    const isPrepared =
      doubtFromGuess(this.model, 'start') || preinstalled.charts.length + preinstalled.objects.length > 0;
    return (
      unseen[0]?.what ??
      (outlined && `chart ${outlined.name}`) ??
      (isPrepared ? 'what is installed beforehand' : undefined)
    );
  }
}
