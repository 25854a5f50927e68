import { groupBy } from '../../base/collections.ts';
import { isCrd } from '../../kube/crd.ts';
import {
  groupKind,
  type KubeObject,
  type Manifest,
  namespaceOf,
  type ObjectType,
  originOf,
  refOf,
} from '../../kube/object.ts';
import { after } from '../../model/links.ts';
import type { StepDraft, Unit } from '../../model/types.ts';
import { compareKinds } from '../../render/kustomize/sort.ts';
import { doubtsAboutRelease } from '../../render/old-releases.ts';
import { textAt } from '../../repo/json.ts';
import { noVersionDefect } from '../../rules/missing-kind.ts';
import { noTargetNamespaceDefect } from '../../rules/missing-namespace.ts';
import { addApplySteps } from '../apply-steps.ts';
import { invalidObjectDefects } from './flaws.ts';
import { isSkippedBy } from './markers.ts';
import { type FluxContext, healthLink, waitLinks } from './waits.ts';

const TITLES = [
  'applies its CRDs and Namespaces',
  'applies its classes',
  'applies its early kinds',
  'applies its objects',
];
const AWAITED_STAGES = 2;

/** Flux goes by the kind's name alone, so a custom resource can be one. */
export const isClass = ({ kind }: ObjectType): boolean => kind.endsWith('Class');

/** What needs such an object is not reported as well, so it stays among those that are applied. */
const isDropped = ({ object }: Manifest): boolean => /^[\d.]*$/.test(object.apiVersion);
const DROPPED =
  'Flux leaves out an object whose apiVersion is missing or a number, and reports nothing. Only what needs the object fails.';

function stageOf(object: KubeObject, early: readonly string[]): number {
  const type = groupKind(object);
  if (isCrd(object) || type === 'Namespace' || type === 'rbac.authorization.k8s.io/ClusterRole') return 0;
  if (isClass(object)) return 1;
  return early.includes(type) ? 2 : 3;
}

/**
 * Flux applies in stages. Each is dry-run whole before any of it is written, and stays applied when a later one
 * fails. Returns the last step.
 */
export function addStages(
  context: FluxContext,
  owner: Manifest,
  manifests: readonly Manifest[],
  previous: StepDraft,
  early: readonly string[],
): StepDraft {
  const { cluster, flux } = context;
  const { unit } = previous;
  refuseMissingNamespaces(context, unit, manifests);
  // An early Flux had a dry run only where `validation` asked for one.
  const mayLackDryRun =
    owner.object.apiVersion === 'kustomize.toolkit.fluxcd.io/v1beta1' &&
    (textAt(owner.object, 'spec', 'validation') ?? 'none') === 'none';
  if (mayLackDryRun && flux.runsKubectl) {
    cluster.defects.push(...manifests.flatMap((manifest) => invalidObjectDefects(unit, manifest, flux)));
    // It had Kustomize sort them by kind.
    const sorted = manifests.toSorted((left, right) =>
      compareKinds({ kind: left.object.kind }, { kind: right.object.kind }),
    );
    return addApplySteps(cluster, previous, sorted);
  }
  const dropped = manifests.filter(isDropped);
  if (dropped[0]) cluster.defects.push({ ...noVersionDefect(unit, dropped[0], dropped), cause: DROPPED });
  const stages = groupBy(manifests, ({ object }) => stageOf(object, early));
  const mayApplyRest = mayLackDryRun ? doubtAboutDryRun(context) : undefined;
  let last = previous;
  for (const [stage, title] of TITLES.entries()) {
    const members = stages.get(stage);
    if (!members) continue;
    const applies = members.filter(({ object }) => !isSkippedBy(unit.manifest?.object, object));
    const looksUp = applies.filter((each) => !isDropped(each));
    last = cluster.step(unit, title, [after(last)], { applies, looksUp, mayApplyRest });
    cluster.defects.push(...applies.flatMap((manifest) => invalidObjectDefects(unit, manifest, flux)));
    if (stage >= AWAITED_STAGES) continue;
    // These stages are always awaited, even for an object that was skipped.
    const waits = members.flatMap((manifest) => {
      const origin = originOf(manifest, 'kind');
      return isSkippedBy(unit.manifest?.object, manifest.object)
        ? [healthLink(context, owner, refOf(manifest.object), origin, [manifest])]
        : waitLinks(context, owner, [manifest], origin);
    });
    if (waits.length > 0) last = cluster.step(unit, 'waits for that stage', [after(last), ...waits]);
  }
  return last;
}

function doubtAboutDryRun({ workspace, cluster, flux }: FluxContext): string | undefined {
  if (cluster.settings.version || flux.releases.length === 1) return undefined;
  const { doubt, doubtIfInUse } = doubtsAboutRelease(workspace, 'Flux', 18);
  const why = doubt ?? doubtIfInUse;
  return why && `${why}; \`version\` in coldstart.toml settles that`;
}

function refuseMissingNamespaces(
  { workspace, cluster, declaredRoot }: FluxContext,
  unit: Unit,
  manifests: readonly Manifest[],
): void {
  cluster.later.push((inventory) => {
    const homeless = manifests.filter(
      ({ object }) =>
        !namespaceOf(object) &&
        !isSkippedBy(unit.manifest?.object, object) &&
        inventory.scopeOf(object) === 'Namespaced',
    );
    const [first] = homeless;
    if (!first) return;
    const { kind, metadata } = first.object;
    // Whoever made a root that we only guessed may have given it a targetNamespace.
    const isImplied = !unit.parent && !declaredRoot && unit.manifest?.generated;
    const guess = isImplied && cluster.guesses.find(({ affects }) => affects === 'start');
    // Until 0.18, which brought v1beta2, Flux applied with kubectl.
    const isOld = /\/v1(alpha|beta)1$/.test(unit.manifest?.object.apiVersion ?? '');
    const ofRelease = isOld ? doubtsAboutRelease(workspace, 'Flux', 18) : {};
    cluster.defects.push({
      ...noTargetNamespaceDefect(unit, first, homeless),
      ...(guess ? { doubt: guess } : ofRelease),
      cause: 'Unlike kubectl, Flux gives an object no default namespace.',
      clusterError: `${kind}/${metadata.name} namespace not specified: the server could not find the requested resource`,
    });
  });
}
